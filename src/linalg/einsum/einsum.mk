## Contractions of any number of operands.

libuni20cuda_a_SOURCES += \
	src/linalg/einsum/einsum.c \
	src/linalg/einsum/network.h \
	src/linalg/einsum/network_layout.c \
	src/linalg/einsum/network_order.c \
	src/linalg/einsum/network_plan.c \
	src/linalg/einsum/network_plan.h \
	src/linalg/einsum/network_run.c
