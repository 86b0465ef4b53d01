## What all operations share.

libuni20cuda_a_SOURCES += \
	src/ops/common/operand.c \
	src/ops/common/operand.h \
	src/ops/common/scalar.c \
	src/ops/common/staging.c \
	src/ops/common/staging.h \
	src/ops/common/touch.c \
	src/ops/common/touch.h
