/* For tests that call CUDA themselves. */
#ifndef TESTS_SUPPORT_CUDA_CHECKS_H
#define TESTS_SUPPORT_CUDA_CHECKS_H

#include <cuda_runtime_api.h>

#include "tap.h"

#define CHECK_CUDA(call) tap_check_string(TAP_AT(#call), cudaGetErrorName(call), "cudaSuccess")

#endif
