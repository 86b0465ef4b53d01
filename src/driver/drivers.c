#include "driver/driver.h"

const uni20__driver *uni20__drivers[UNI20_DEVICE_CUDA + 1] = {
    [UNI20_DEVICE_HOST] = &uni20__host_driver,
    [UNI20_DEVICE_CUDA] = &uni20__cuda_driver,
};
