/* Random fills. Neighbouring threads write neighbours in memory. */
#include "ops/random/random_params.h"

namespace
{

constexpr int threads = UNI20__RANDOM_THREADS;

template <class T> struct alignas(uni20__random_group) Lanes {
    static constexpr int count = sizeof(uni20__random_group) / sizeof(T);
    T values[count];
};

template <uni20__distribution distribution, uni20_dtype dtype, class T>
__device__ Lanes<T> draw(uint64_t number, uint64_t seed)
{
    const uni20__random_group group = uni20__random_group_at(number, seed, distribution, dtype);
    Lanes<T> lanes;
    memcpy(&lanes, &group, sizeof lanes);
    return lanes;
}

template <class Visit> __device__ void share_out(uint64_t count, Visit visit)
{
    for (uint64_t n = uint64_t{blockIdx.x} * threads + threadIdx.x; n < count;
         n += uint64_t{gridDim.x} * threads)
        visit(n);
}

template <uni20__distribution distribution, uni20_dtype dtype, class T>
__global__ void __launch_bounds__(threads) random_dense(const uni20__random_dense fill)
{
    constexpr int count = Lanes<T>::count;
    const uint64_t size = fill.size;
    share_out((size + count - 1) / count, [&](uint64_t number) {
        const Lanes<T> lanes = draw<distribution, dtype, T>(number, fill.seed);
        if (number < size / count) {
            reinterpret_cast<Lanes<T> *>(fill.data)[number] = lanes;
            return;
        }
        for (int i = 0; i < count; ++i)
            if (number * count + i < size)
                reinterpret_cast<T *>(fill.data)[number * count + i] = lanes.values[i];
    });
}

template <uni20__distribution distribution, uni20_dtype dtype, class T>
__global__ void __launch_bounds__(threads)
    random_strided(const __grid_constant__ uni20__random_strided fill)
{
    constexpr int count = Lanes<T>::count;
    share_out(fill.whole.size, [&](uint64_t n) {
        const uni20__random_spot spot = uni20__random_locate(&fill, n);
        const uint64_t index = spot.index;
        const Lanes<T> lanes = draw<distribution, dtype, T>(index / count, fill.whole.seed);
        /* Indexing by a variable would move the lanes out of registers. */
        T value = lanes.values[0];
        for (unsigned i = 1; i < count; ++i)
            value = index % count == i ? lanes.values[i] : value;
        *reinterpret_cast<T *>(fill.whole.data + spot.offset) = value;
    });
}

} // namespace

#define KERNELS(...)                                                                               \
    {                                                                                              \
        (const void *)random_dense<__VA_ARGS__>, (const void *)random_strided<__VA_ARGS__>         \
    }
#define EACH_DTYPE(distribution)                                                                   \
    {                                                                                              \
        KERNELS(distribution, UNI20_F32, float), KERNELS(distribution, UNI20_F64, double),         \
            KERNELS(distribution, UNI20_C64, uni20_c64),                                           \
            KERNELS(distribution, UNI20_C128, uni20_c128)                                          \
    }

const uni20__random_kernels uni20__kernels_of_random[UNI20__DISTRIBUTIONS][4] = {
    EACH_DTYPE(UNI20__UNIFORM), EACH_DTYPE(UNI20__NORMAL)};
