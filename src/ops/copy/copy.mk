## Copies, fills, transfers and printing.

libuni20cuda_a_SOURCES += \
	src/ops/copy/copy.c \
	src/ops/copy/copy_across.c \
	src/ops/copy/copy_across.h \
	src/ops/copy/fill.c \
	src/ops/copy/fill.h \
	src/ops/copy/identity.c \
	src/ops/copy/print.c \
	src/ops/copy/transfer.c \
	src/ops/copy/transfer.h
