/* The kernels of a reduction over axes, for a plan from sum_axes_plan.h. `Rule` is as in
 * reduce.cuh. */
#ifndef UNI20_KERNELS_SUM_AXES_CUH
#define UNI20_KERNELS_SUM_AXES_CUH

#include "ops/reduce/reduce_params.h"
#include "ops/reduce/sum_axes_plan.h"

namespace uni20
{

/* The bits of the thread's index that a mask selects, moved together. */
__device__ inline int gather_bits(unsigned mask)
{
    int gathered = 0;
    for (int bit = UNI20__SUM_THREAD_BITS - 1; bit >= 0; --bit)
        if (mask >> bit & 1)
            gathered = 2 * gathered + (threadIdx.x >> bit & 1);
    return gathered;
}

/* As the next, for terms on one axis, which need no decoding. It takes two turns at once while both
 * are whole, and gives the first term that is left. */
template <class Rule>
__device__ int64_t take_line(uni20__total &total, const uni20__sum_pass &pass, const char *from,
                             int64_t first, int lanes, int64_t step)
{
    using T = typename Rule::Type;
    const int64_t stride = pass.axes[pass.kept_rank].from;
    const int64_t end = pass.terms - step - (UNI20__SUM_BATCH - 1) * lanes;
    UNI20__ROLLED
    for (; first < end; first += 2 * step) {
        T values[2 * UNI20__SUM_BATCH];
        const char *at = from + first * stride;
        for (int r = 0; r < UNI20__SUM_BATCH; ++r, at += lanes * stride) {
            values[r] = *reinterpret_cast<const T *>(at);
            values[UNI20__SUM_BATCH + r] = *reinterpret_cast<const T *>(at + step * stride);
        }
        for (const T &value : values)
            Rule::take(&total, value, value, &pass.conjugate);
    }
    return first;
}

/* Adds the terms `first`, `first + lanes`, ... of each turn, and the splits take turns. */
template <class Rule>
__device__ void take_terms(uni20__total &total, const uni20__sum_pass &pass, const char *from,
                           int64_t first, int lanes)
{
    using T = typename Rule::Type;
    const int64_t step = int64_t{pass.splits} * lanes * UNI20__SUM_BATCH;
    const int last = pass.rank - 1;
    /* Wider elements keep the memory busy without it. */
    if (sizeof(T) == sizeof(float) && last == pass.kept_rank)
        first = take_line<Rule>(total, pass, from, first, lanes, step);
    UNI20__ROLLED
    for (; first < pass.terms; first += step) {
        /* As uni20__sum_locate(), but for a batch at once, so that its loads start together. */
        uint64_t numbers[UNI20__SUM_BATCH], offsets[UNI20__SUM_BATCH] = {};
        for (int r = 0; r < UNI20__SUM_BATCH; ++r)
            numbers[r] = first + r * lanes;
        UNI20__ROLLED
        for (int a = pass.kept_rank; a < last; ++a)
            for (int r = 0; r < UNI20__SUM_BATCH; ++r)
                offsets[r] +=
                    static_cast<int64_t>(uni20__take_index64(&numbers[r], &pass.axes[a].extent)) *
                    pass.axes[a].from;
        T values[UNI20__SUM_BATCH] = {};
        for (int r = 0; r < UNI20__SUM_BATCH; ++r)
            if (first + r * lanes < pass.terms)
                values[r] = *reinterpret_cast<const T *>(from + offsets[r] +
                                                         numbers[r] * pass.axes[last].from);
        for (int r = 0; r < UNI20__SUM_BATCH; ++r)
            Rule::take(&total, values[r], values[r], &pass.conjugate);
    }
}

/* Loads up to N elements of a term's run, from element `start` on. The others stay zero. */
template <class T, int N>
__device__ void load_run(T (&values)[N], const uni20__sum_pass &pass, const char *term, int start)
{
#pragma unroll
    for (int r = 0; r < N; ++r)
        if (start + r < pass.run_length)
            values[r] = *reinterpret_cast<const T *>(term + pass.run[start + r]);
}

/* Adds the runs of every `step`-th term from `first` on. */
template <class Rule>
__device__ void take_runs(uni20__total &total, const uni20__sum_pass &pass, const char *from,
                          int64_t first, int64_t step)
{
    using T = typename Rule::Type;
    constexpr int batch = UNI20__SUM_RUN_BATCH(sizeof(T));
    UNI20__ROLLED
    for (; first < pass.terms; first += step) {
        const char *term =
            from + uni20__sum_locate(pass.axes, pass.kept_rank, pass.rank, first).from;
        UNI20__ROLLED
        for (int start = 0; start < pass.run_length; start += batch) {
            T values[batch] = {};
            load_run(values, pass, term, start);
#pragma unroll
            for (int r = 0; r < batch; ++r)
                Rule::take(&total, values[r], values[r], &pass.conjugate);
        }
    }
}

/* Joins the totals of the threads that share an output, into the one that has its first term. */
template <class Rule> __device__ void join_terms(uni20__total &total, unsigned term_bits)
{
    constexpr unsigned warp = 1U << UNI20__SUM_WARP_BITS;
    __shared__ double parts[Rule::parts][UNI20__SUM_THREADS];
    uni20__total other{};
    UNI20__ROLLED
    for (unsigned bits = term_bits % warp; bits; bits &= bits - 1) {
        for (int i = 0; i < Rule::parts; ++i)
            other.parts[i] = __shfl_xor_sync(~0U, total.parts[i], bits & -bits);
        Rule::join(&total, other);
    }
    const unsigned warps = term_bits & -warp;
    if (!warps)
        return;
    for (int i = 0; i < Rule::parts; ++i)
        parts[i][threadIdx.x] = total.parts[i];
    __syncthreads();
    UNI20__ROLLED
    for (unsigned bits = warps; bits && !(threadIdx.x & term_bits); bits = (bits - 1) & warps) {
        for (int i = 0; i < Rule::parts; ++i)
            other.parts[i] = parts[i][threadIdx.x | bits];
        Rule::join(&total, other);
    }
    __syncthreads();
}

/* The rule whose elements are the totals that a split pass leaves. */
template <class Rule> struct Totals : Rule {
    struct Type {
        double values[Rule::parts];
    };

    static __device__ void take(uni20__total *total, Type element, Type, const bool *)
    {
        uni20__total other{};
        for (int i = 0; i < Rule::parts; ++i)
            other.parts[i] = element.values[i];
        Rule::join(total, other);
    }
};

template <class Rule, bool has_run>
__global__ void __launch_bounds__(UNI20__SUM_THREADS)
    sum_axes(const __grid_constant__ uni20__sum_pass pass)
{
    const int lanes = 1 << __popc(pass.term_bits), lane = gather_bits(pass.term_bits);
    const int member = gather_bits(~pass.term_bits);
    const unsigned across = gridDim.x / pass.splits, split = blockIdx.x / across;
    for (int64_t start = int64_t{blockIdx.x % across} * pass.group; start < pass.outputs;
         start += int64_t{across} * pass.group) {
        const bool exists = start + member < pass.outputs;
        const uni20__sum_offsets at =
            uni20__sum_locate(pass.axes, 0, pass.kept_rank, start + member);
        uni20__total total{};
        if (exists) {
            if constexpr (has_run)
                take_runs<Rule>(total, pass, pass.from + at.from, int64_t{split} * lanes + lane,
                                int64_t{pass.splits} * lanes);
            else
                take_terms<Rule>(total, pass, pass.from + at.from,
                                 int64_t{split} * lanes * UNI20__SUM_BATCH + lane, lanes);
        }
        join_terms<Rule>(total, pass.term_bits);
        if (!exists || lane != 0)
            continue;
        char *to = pass.to + at.to + split * pass.split_stride;
        if (pass.splits == 1)
            Rule::finish(to, total);
        else
            for (int i = 0; i < Rule::parts; ++i)
                reinterpret_cast<double *>(to)[i] = total.parts[i];
    }
}

/* One short sum has too few loads to keep the memory busy, so a thread takes several. */
template <class Rule>
__global__ void __launch_bounds__(UNI20__SUM_THREADS)
    sum_short(const __grid_constant__ uni20__sum_pass pass)
{
    using T = typename Rule::Type;
    constexpr int batch = UNI20__SUM_SHORT_BATCH(sizeof(T));
    UNI20__ROLLED
    for (int64_t first = int64_t{blockIdx.x} * pass.group + threadIdx.x; first < pass.outputs;
         first += int64_t{gridDim.x} * pass.group) {
        T values[batch][UNI20__SUM_SHORT_RUN] = {};
        uni20__sum_offsets at[batch];
#pragma unroll
        for (int k = 0; k < batch; ++k)
            at[k] = uni20__sum_locate(pass.axes, 0, pass.kept_rank, first + k * UNI20__SUM_THREADS);
#pragma unroll
        for (int k = 0; k < batch; ++k)
            if (first + k * UNI20__SUM_THREADS < pass.outputs)
                load_run(values[k], pass, pass.from + at[k].from, 0);
#pragma unroll
        for (int k = 0; k < batch; ++k) {
            uni20__total total{};
#pragma unroll
            for (int r = 0; r < UNI20__SUM_SHORT_RUN; ++r)
                if (r < pass.run_length)
                    Rule::take(&total, values[k][r], values[k][r], &pass.conjugate);
            if (first + k * UNI20__SUM_THREADS < pass.outputs)
                Rule::finish(pass.to + at[k].to, total);
        }
    }
}

} // namespace uni20

#endif
