## Tensors, views and operations.

libuni20cuda_a_SOURCES += \
	src/ops/copy.c \
	src/ops/copy_across.c \
	src/ops/copy_across.h \
	src/ops/elementwise.c \
	src/ops/elementwise.h \
	src/ops/fill.c \
	src/ops/fill.h \
	src/ops/identity.c \
	src/ops/operand.c \
	src/ops/operand.h \
	src/ops/print.c \
	src/ops/scalar.c \
	src/ops/staging.c \
	src/ops/staging.h \
	src/ops/touch.c \
	src/ops/touch.h \
	src/ops/transfer.c \
	src/ops/transfer.h \
	src/tensor/check.h \
	src/tensor/dtype.c \
	src/tensor/layout.h \
	src/tensor/lease.h \
	src/tensor/overlap.h \
	src/tensor/reshape.c \
	src/tensor/tensor.c \
	src/tensor/tensor.h \
	src/tensor/view.c \
	src/tensor/view.h

## The typed layer is three objects, so that a program that only leases links no kernel.
typed_sources = generated/typed_access.c generated/typed_fill.c generated/typed_transfer.c

generated_headers += include/uni20/typed.h
generated_sources += $(typed_sources)
nodist_libuni20cuda_a_SOURCES += $(typed_sources)
