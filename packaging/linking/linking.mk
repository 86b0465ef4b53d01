## How a user's build finds the library: pkg-config and CMake.

pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = uni20cuda.pc

cmakedir = $(libdir)/cmake/uni20cuda
cmake_DATA = uni20cuda-config.cmake uni20cuda-config-version.cmake
EXTRA_DIST += packaging/linking/uni20cuda-config.cmake.in
CLEANFILES += uni20cuda-config.cmake

uni20cuda-config.cmake: packaging/linking/uni20cuda-config.cmake.in Makefile
	$(AM_V_GEN)$(SHELL) ./config.status -q --file=$@.new:$< && \
	sed -i -e 's|[@]LIB_FROM_HERE@|$(call relative_path,$(libdir),$(cmakedir))|' \
	  -e 's|[@]BIN_FROM_HERE@|$(call relative_path,$(bindir),$(cmakedir))|' \
	  -e 's|[@]INCLUDE_FROM_HERE@|$(call relative_path,$(includedir),$(cmakedir))|' $@.new && \
	mv $@.new $@

include packaging/linking/shared.mk
