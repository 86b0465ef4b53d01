## `make installcheck`: the installed library, as a user's build sees it.

EXTRA_DIST += tests/install/check.sh tests/install/copy.c tests/install/gemm.c tests/install/lease.c

installcheck-local:
	CC='$(CC)' LDFLAGS='$(LDFLAGS)' PKG_CONFIG_PATH='$(pkgconfigdir)' \
	  PATH='$(bindir)':"$$PATH" MAKE='$(MAKE)' NVCC='$(NVCC)' NVCCFLAGS='$(CUDA_GENCODE) $(NVCCFLAGS)' \
	  HAS_KERNELS=$(if $(CUDA_LIBS),yes,no) $(SHELL) $(srcdir)/tests/install/check.sh
