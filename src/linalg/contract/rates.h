/* How fast a device works, for the contractions' cost models. Times are in nanoseconds. */
#ifndef UNI20_LINALG_CONTRACT_RATES_H
#define UNI20_LINALG_CONTRACT_RATES_H

#include <math.h>

#include <uni20/device.h>
#include <uni20/dtype.h>

/* The properties that a plan depends on. All are zero for the host. */
typedef struct uni20__machine {
    int32_t processors, capability, shared_bytes;
    int32_t bandwidth; /* bytes for each multiprocessor and clock */
} uni20__machine;

/* The whole device's peak rates for one dtype. A term is one multiplication and addition. */
typedef struct uni20__rates {
    double bytes, terms;
    double tensor_terms; /* 0 where tensor cores are no faster */
} uni20__rates;

/* A device does not report its bandwidth. It is taken to be an H100's, or an H200's from 128 GiB
 * on. */
static inline uni20__machine uni20__machine_of(const uni20_device_properties *device)
{
    if (device->kind != UNI20_DEVICE_CUDA)
        return (uni20__machine){0};
    return (uni20__machine){device->processors, device->compute_capability,
                            (int32_t)device->shared_bytes, device->memory_bytes >> 37 ? 19 : 13};
}

static inline bool uni20__is_single(uni20_dtype dtype)
{
    return dtype == UNI20_F32 || dtype == UNI20_C64;
}

/* Only ratios decide, so every GPU is given an H100's clock.
 * GPUs for graphics, whose capabilities do not end in 0, have few units for double precision. */
static inline uni20__rates uni20__rates_of(const uni20__machine *machine, uni20_dtype dtype)
{
    const double parts = uni20_dtype_is_complex(dtype) ? 4 : 1;
    const bool single = uni20__is_single(dtype);
    if (machine->processors == 0)
        return (uni20__rates){.bytes = 10, .terms = (single ? 32 : 16) / parts};
    const int capability = machine->capability;
    const bool for_graphics = capability % 10 != 0 || capability >= 110;
    const double lanes = capability <= 80 ? 64 : 128, clocks = 1.755 * machine->processors;
    const bool tensor = !single && !for_graphics && capability >= 80;
    return (uni20__rates){.bytes = machine->bandwidth * clocks,
                          .terms = (single         ? lanes
                                    : for_graphics ? 2
                                                   : lanes / 2) *
                                   clocks / parts,
                          .tensor_terms = tensor ? lanes * clocks / parts : 0};
}

/* The time for several kinds of work that mostly overlap: a little more than the longest. */
static inline double uni20__smooth_max(const double *times, int count)
{
    double sum = 0;
    for (int i = 0; i < count; ++i)
        sum += times[i] * times[i] * times[i] * times[i];
    return sqrt(sqrt(sum));
}

#endif
