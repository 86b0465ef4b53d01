## Block-sparse symmetric tensors.

libuni20cuda_a_SOURCES += \
	src/symmetric/apply.c \
	src/symmetric/cache.c \
	src/symmetric/cache.h \
	src/symmetric/call.c \
	src/symmetric/call.h \
	src/symmetric/charge.c \
	src/symmetric/charge.h \
	src/symmetric/contract.c \
	src/symmetric/contraction.h \
	src/symmetric/create.c \
	src/symmetric/dense.c \
	src/symmetric/factorize.c \
	src/symmetric/fuse.c \
	src/symmetric/inspect.c \
	src/symmetric/labels.c \
	src/symmetric/labels.h \
	src/symmetric/move.c \
	src/symmetric/object.c \
	src/symmetric/object.h \
	src/symmetric/permute.c \
	src/symmetric/product.c \
	src/symmetric/scale.c \
	src/symmetric/space.c \
	src/symmetric/space.h \
	src/symmetric/step.c \
	src/symmetric/step.h \
	src/symmetric/structure.c \
	src/symmetric/structure.h \
	src/symmetric/structure_build.c \
	src/symmetric/sym_einsum.c \
	src/symmetric/value.c
