## The Python package. `make python-package` puts it in pysite/, with links to its sources, and
## setup.py makes wheels from that. Neither `make` nor `make check` needs any of this.

## An editable install leaves a capi.py among the sources.
python_sources = $(filter-out %/capi.py, \
	$(wildcard $(addprefix $(srcdir)/python/uni20/,*.py *.pyi py.typed */*.py)))
python_links = $(patsubst $(srcdir)/python/%,pysite/%,$(python_sources))
python_native = $(addprefix python/native/,arrays.c capsule.c module.c operator.c)
python_native_inputs = $(python_native) $(addprefix python/native/,exports.map native.h)
python_include = $(shell $(PYTHON) -c 'import sysconfig; print(sysconfig.get_path("include"))')

EXTRA_DIST += MANIFEST.in setup.py python/generate.py $(python_native_inputs) $(python_sources) \
	$(wildcard $(srcdir)/tests/python/*.py)

.PHONY: python-package check-python clean-python

python-package: $(python_links) pysite/uni20/capi.py pysite/uni20/_native.abi3.so

$(python_links): pysite/%: | $(srcdir)/python/%
	@$(MKDIR_P) $(@D)
	$(AM_V_at)ln -sf '$(abs_srcdir)/python/$*' $@

pysite/uni20/capi.py: python/generate.py templates/python/capi.py.j2 $(header_inputs)
	$(AM_V_GEN)PYTHONPATH=$(srcdir) $(PYTHON) -B $< $@ include $(srcdir)/include

## The linker's options are those of the shared library.
pysite/uni20/_native.abi3.so: $(python_native_inputs) libuni20cuda.a
	@$(MKDIR_P) $(@D)
	$(AM_V_CCLD)$(CC) -shared $(DEFS) -I. $(AM_CPPFLAGS) -isystem '$(python_include)' $(CPPFLAGS) \
	  $(AM_CFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $(addprefix $(srcdir)/,$(python_native)) \
	  -Wl,--version-script,$(srcdir)/python/native/exports.map -Wl,-z,nodelete,-Bsymbolic-functions \
	  -Wl,--whole-archive libuni20cuda.a -Wl,--no-whole-archive $(UNI20_LIBS) $(LIBS)

tidy: $(python_native:.c=.tidy)
$(python_native:.c=.tidy): AM_CPPFLAGS += -isystem '$(python_include)'

check-python: python-package
	PYTHONPATH=pysite $(PYTHON) -B -m pytest -q -p no:cacheprovider $(srcdir)/tests/python $(PYTEST_FLAGS)
	$(MAKE) $(AM_MAKEFLAGS) check check_PROGRAMS= check_LIBRARIES= TESTS=tests/linalg/test_einsum_peers.py

## That TAP test uses the package if it is there, so it must not be stale.
check_DATA = $(if $(wildcard pysite),python-package)

clean-local: clean-python
clean-python:
	rm -rf pysite
