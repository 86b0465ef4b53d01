## The generator as a product: uni20cuda-gen, with the templates of an elementwise operation.

pkgdatadir = $(datadir)/uni20cuda
generatordir = $(pkgdatadir)/generator
dist_generator_DATA = \
	generator/__init__.py \
	generator/command.py \
	generator/dtypes.py \
	generator/expression.py \
	generator/names.py \
	generator/operation.py \
	generator/render.py \
	generator/spec.py

templatesdir = $(pkgdatadir)/templates/map
templates_DATA = \
	templates/map/_map.j2 \
	templates/map/custom.h.j2 \
	templates/map/map_host.c.j2 \
	templates/map/map_gpu.cu.j2

bin_SCRIPTS = uni20cuda-gen
EXTRA_DIST += generator/uni20cuda-gen.in
CLEANFILES += uni20cuda-gen

uni20cuda-gen: generator/uni20cuda-gen.in Makefile
	$(AM_V_GEN)python=$$($(PYTHON) -c 'import sys; print(sys.executable)') && \
	sed -e "s|[@]PYTHON@|$$python|" \
	  -e 's|[@]DATA_FROM_BIN@|$(call relative_path,$(pkgdatadir),$(bindir))|' $< >$@.new && \
	chmod +x $@.new && mv $@.new $@

## For a template that is given the public headers' declarations, as generator/headers.py reads them.
header_inputs = $(generator_inputs) $(uni20include_HEADERS) include/uni20/config.h $(generated_headers)
generate_from_headers = $(generate) -I include -I $(srcdir)/include

## A spec in the source tree, as a user's build would treat it: dir/x.op gives dir/x.h and so on.
%.h %.c %_kernels.cu: %.op $(generator_inputs) $(addprefix $(srcdir)/,$(templates_DATA))
	$(AM_V_GEN)PYTHONPATH=$(srcdir) $(PYTHON) -B -m generator.command $< -o $(@D)
