/* What configure chose. It has a file to itself, so that a test can link another list. */
#include "driver/cuda/cuda_gpu.h"

const int uni20__cuda_architectures[] = {UNI20__CUDA_ARCHS, 0};
