## Tensors, views and operations.

libuni20cuda_a_SOURCES += \
	src/ops/copy/copy.c \
	src/ops/copy/copy_across.c \
	src/ops/copy/copy_across.h \
	src/ops/map/elementwise.c \
	src/ops/map/elementwise.h \
	src/ops/copy/fill.c \
	src/ops/copy/fill.h \
	src/ops/copy/identity.c \
	src/ops/common/operand.c \
	src/ops/common/operand.h \
	src/ops/copy/print.c \
	src/ops/common/scalar.c \
	src/ops/common/staging.c \
	src/ops/common/staging.h \
	src/ops/common/touch.c \
	src/ops/common/touch.h \
	src/ops/copy/transfer.c \
	src/ops/copy/transfer.h \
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
typed_sources = generated/typed/typed_access.c generated/typed/typed_fill.c generated/typed/typed_transfer.c

include/uni20/typed.h: templates/typed/typed.h.j2 $(generator_inputs)
	$(generate)

generated_headers += include/uni20/typed.h
generated_sources += $(typed_sources)
nodist_libuni20cuda_a_SOURCES += $(typed_sources)
