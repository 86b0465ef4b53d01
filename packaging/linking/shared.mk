## The shared library: the whole archive, with only the public API in view.

shared_link = libuni20cuda.so
shared_soname = $(shared_link).$(UNI20_VERSION_MAJOR)
shared_file = $(shared_link).$(PACKAGE_VERSION)

EXTRA_DIST += packaging/linking/exports.map
CLEANFILES += $(shared_link) $(shared_soname) $(shared_file)

.PHONY: install-shared uninstall-shared

if UNI20_SHARED
pkgconfig_DATA += uni20cuda-shared.pc
all-local: $(shared_link)

## nodelete: streams' threads and the handlers for fork and exit may outlive a dlclose.
## symbolic: the library calls itself, even in a process that holds another copy of it.
$(shared_file): libuni20cuda.a packaging/linking/exports.map
	$(AM_V_CCLD)$(CC) -shared -Wl,-soname,$(shared_soname) \
	  -Wl,--version-script,$(srcdir)/packaging/linking/exports.map -Wl,-z,defs,-z,nodelete,-Bsymbolic-functions \
	  $(CFLAGS) $(LDFLAGS) -o $@ -Wl,--whole-archive $< -Wl,--no-whole-archive $(UNI20_LIBS) $(LIBS)

$(shared_soname): $(shared_file)
	$(AM_V_at)ln -sf $< $@

$(shared_link): $(shared_soname)
	$(AM_V_at)ln -sf $< $@

install-exec-local: install-shared
install-shared: $(shared_file)
	$(MKDIR_P) '$(DESTDIR)$(libdir)'
	$(INSTALL_PROGRAM_ENV) $(INSTALL_PROGRAM) $< '$(DESTDIR)$(libdir)/$(shared_file)'
	ln -sf $(shared_file) '$(DESTDIR)$(libdir)/$(shared_soname)'
	ln -sf $(shared_soname) '$(DESTDIR)$(libdir)/$(shared_link)'

uninstall-local: uninstall-shared
uninstall-shared:
	rm -f $(foreach name,$(shared_link) $(shared_soname) $(shared_file),'$(DESTDIR)$(libdir)/$(name)')
endif
