/* The kernel of a plan of sums. src/ragged/sums/params.h explains its table. */
#ifndef UNI20_KERNELS_SUMS_CUH
#define UNI20_KERNELS_SUMS_CUH

#include "kernels/common/search.cuh"
#include "ragged/sums/params.h"

namespace uni20::sums
{

/* A thread's elements of a share. A thread beyond the output's end repeats the last element, so
 * that only its store needs a condition. */
template <int Count> class Elements
{
    const uni20__divisor32 *axes;
    uint32_t rank;
    uint32_t along[Count], across[Count], rest[Count]; /* axis 0, axis 1, and all the others */

  public:
    __device__ Elements(const uni20__sums_table &table, const uni20__sums_output &output,
                        uint32_t first)
        : axes(table.axes + output.first_axis), rank(output.rank)
    {
        const uni20__divisor32 length = axes[0], lines = axes[1];
#pragma unroll
        for (int i = 0; i < Count; ++i) {
            rest[i] = min(first + 32 * i, output.size - 1);
            along[i] = uni20__take_index32(&rest[i], &length);
            across[i] = uni20__take_index32(&rest[i], &lines);
            if (output.strip == 1)
                continue;
            static_assert(UNI20__SUMS_STRIP == 4, "the division below knows each width");
            const uint32_t line = across[i] / 4 * 4, width = min(lines.value - line, 4U);
            const uint32_t in_strip = across[i] % 4 * length.value + along[i];
            along[i] = width == 3 ? in_strip / 3 : in_strip >> width / 2;
            across[i] = line + in_strip - along[i] * width;
        }
    }

    __device__ void locate(char *(&addresses)[Count], char *start, const int64_t *strides) const
    {
        uint32_t left[Count];
#pragma unroll
        for (int i = 0; i < Count; ++i) {
            addresses[i] = start + along[i] * strides[0] + across[i] * strides[1];
            left[i] = rest[i];
        }
#pragma unroll 1
        for (uint32_t axis = 2; axis < rank; ++axis) {
            const uni20__divisor32 extent = axes[axis];
#pragma unroll
            for (int i = 0; i < Count; ++i)
                addresses[i] += uni20__take_index32(&left[i], &extent) * strides[axis];
        }
    }
};

/* `Rule` has the arithmetic that the host loop shares. */
template <class Rule>
__global__ void __launch_bounds__(UNI20__SUMS_THREADS)
    sum(const __grid_constant__ uni20__sums_params params)
{
    using T = typename Rule::T;
    using Wide = typename Rule::Wide;
    constexpr int count = UNI20__SUMS_REAL_SHARE / 32 * sizeof(double) / sizeof(Wide);
    const uni20__sums_table &table = params.table;
    const uint32_t share = blockIdx.x * (UNI20__SUMS_THREADS / 32) + threadIdx.x / 32;
    if (share >= table.shares)
        return;
    const uint32_t owner = warp_search(table.starts, table.output_count, share);
    const uni20__sums_output output = table.outputs[owner];
    const uint32_t first = (share - table.starts[owner]) * 32 * count + threadIdx.x % 32;
    const Elements<count> elements(table, output, first);
    const int64_t *strides = table.strides + output.first_stride;

    char *addresses[count];
    Wide sums[count], factor;
#pragma unroll
    for (int i = 0; i < count; ++i)
        sums[i] = Rule::start(&output);
#pragma unroll 1
    for (uint32_t t = 0; t < output.term_count; ++t) {
        const uni20__sums_term term = table.terms[output.first_term + t];
        elements.locate(addresses, params.arguments.data[UNI20__SUMS_X] + term.offset,
                        strides + (t + int64_t{1}) * output.rank);
        if (!Rule::factor(&factor, &params, &term))
            continue;
        T x[count];
#pragma unroll
        for (int i = 0; i < count; ++i)
            x[i] = Rule::read(addresses[i], table.real_x);
#pragma unroll
        for (int i = 0; i < count; ++i)
            sums[i] = Rule::add(sums[i], factor, x[i], table.conjugate_x);
    }

    const T alpha = Rule::scalar(&params.arguments, 0), beta = Rule::scalar(&params.arguments, 1);
    elements.locate(addresses, params.arguments.data[UNI20__SUMS_Y] + output.offset, strides);
    T old[count] = {};
#pragma unroll
    for (int i = 0; i < count; ++i)
        if (Rule::reads_y(beta) && first + 32 * i < output.size)
            old[i] = *reinterpret_cast<const T *>(addresses[i]);
#pragma unroll
    for (int i = 0; i < count; ++i)
        if (first + 32 * i < output.size)
            *reinterpret_cast<T *>(addresses[i]) = Rule::result(alpha, sums[i], beta, old[i]);
}

} // namespace uni20::sums

#endif
