# Builds the example against an installed libuni20cuda: copy this folder, and run make.

NVCC = nvcc
NVCCFLAGS = -O2 -arch=all-major
CFLAGS = -O2

objects = main.o fused.o
ifeq ($(shell pkg-config --variable=with_cuda uni20cuda),1)
objects += fused_kernels.o
endif

custom_op: $(objects)
	$(CC) $(LDFLAGS) -o $@ $^ $(shell pkg-config --libs uni20cuda)

%.h %.c %_kernels.cu: %.op
	uni20cuda-gen $<

main.o: fused.h

%.o: %.c
	$(CC) $(CFLAGS) $(shell pkg-config --cflags uni20cuda) -c $<

%.o: %.cu
	$(NVCC) $(NVCCFLAGS) $(shell pkg-config --variable=nvccflags uni20cuda) -c $<

.SECONDARY:
