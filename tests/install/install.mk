## `make installcheck`: the installed library, as a user's build sees it. It honours DESTDIR.

install_checks = tests/install/archive.sh tests/install/cmake.sh tests/install/readme.sh
if UNI20_SHARED
install_checks += tests/install/shared.sh
endif

EXTRA_DIST += \
	tests/install/CMakeLists.txt \
	tests/install/archive.sh \
	tests/install/cmake.sh \
	tests/install/common.sh \
	tests/install/copy.c \
	tests/install/declared.py \
	tests/install/gemm.c \
	tests/install/kernel.cu \
	tests/install/lease.c \
	tests/install/readme.sh \
	tests/install/save.c \
	tests/install/scale.cpp \
	tests/install/shared.sh \
	tests/install/unload.c

installcheck-local:
	export CC='$(CC)' LDFLAGS='$(LDFLAGS)' MAKE='$(MAKE)' PYTHON='$(PYTHON)' NVCC='$(NVCC)' \
	  NVCCFLAGS='$(CUDA_GENCODE) $(NVCCFLAGS)' CUDA_LIBRARY_PATH='$(CUDA_LIBRARY_PATH)' \
	  DESTDIR='$(DESTDIR)' PKGCONFIGDIR='$(pkgconfigdir)' CMAKEDIR='$(cmakedir)' BINDIR='$(bindir)' \
	  HAS_SHARED=$(if $(filter uni20cuda-shared.pc,$(pkgconfig_DATA)),yes,no); \
	for script in $(install_checks); do $(SHELL) $(srcdir)/$$script || exit; done

include tests/release/release.mk
