## Lists of matrix products.

libuni20cuda_a_SOURCES += \
	kernels/products/mma.cuh \
	kernels/products/panel.cuh \
	kernels/products/products.cuh \
	kernels/products/tile.cuh \
	src/linalg/products/cut.c \
	src/linalg/products/cut.h \
	src/linalg/products/products.c \
	src/linalg/products/products.h \
	src/linalg/products/tiles.h

products_sources = generated/products/products_host.c
if UNI20_HAVE_CUDA
products_sources += generated/products/products_gpu.cu
endif
generated_sources += generated/products/products_rules.h $(products_sources)
nodist_libuni20cuda_a_SOURCES += $(products_sources)
