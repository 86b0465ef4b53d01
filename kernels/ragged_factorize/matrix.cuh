/* A matrix in shared memory, and how a CUDA block's threads share the work on it.
 *
 * Sums run over a team alone, so a result does not depend on how many teams the block has. */
#ifndef UNI20_KERNELS_SMALL_MATRIX_CUH
#define UNI20_KERNELS_SMALL_MATRIX_CUH

#include "kernels/common/number.cuh"
#include "linalg/ragged_factorize/small.h"

namespace uni20::small
{

constexpr int team_size = UNI20__SMALL_TEAM, warp_size = 32;
constexpr unsigned whole_warp = 0xffffffffu;

__device__ inline int lane()
{
    return threadIdx.x % team_size;
}

/* Calls work(i) for each i below `count`, on one thread each. */
template <class F> __device__ void for_threads(int count, F work)
{
    for (int i = threadIdx.x; i < count; i += blockDim.x)
        work(i);
}

/* The same for work(i, j), over a matrix's indices. */
template <class F> __device__ void for_elements(int rows, int columns, F work)
{
    for_threads(rows * columns, [&](int at) { work(at % rows, at / rows); });
}

/* Calls work(i, true) for each i from `begin` to `end`, on one team each. A warp stays together for
 * its shuffles, so a team with nothing to do gets work(begin, false), and must touch no element. */
template <class F> __device__ void for_teams(int begin, int end, F work)
{
    constexpr int teams_a_warp = warp_size / team_size;
    const int team = threadIdx.x / team_size, place = team % teams_a_warp;
    for (int i = begin + team; i - place < end; i += blockDim.x / team_size)
        work(i < end ? i : begin, i < end);
}

/* Each of the team's threads gets the same bits. */
template <class R> __device__ R team_sum(R x)
{
#pragma unroll
    for (int step = team_size / 2; step > 0; step /= 2)
        x += __shfl_xor_sync(whole_warp, x, step);
    return x;
}

template <class R, bool C> __device__ Number<R, C> team_sum(Number<R, C> x)
{
    return x.map([](R part) { return team_sum(part); });
}

/* Dense and column-major. */
template <class T> struct Matrix {
    T *data;
    int rows, columns;

    __device__ T *column(int j) const
    {
        return data + j * rows;
    }
    __device__ T &operator()(int i, int j) const
    {
        return column(j)[i];
    }
};

/* A task's input, and where its results go. */
struct Job {
    const uni20__factor_params &list;
    const uni20__factor_task &task;
    int rows, columns;

    template <class T> __device__ T input(int i, int j) const
    {
        const T x =
            reinterpret_cast<const T *>(task.a.data)[i * task.a.strides[0] + j * task.a.strides[1]];
        return task.conjugate ? x.conj() : x;
    }
    template <class T> __device__ Matrix<T> factor(int which) const
    {
        return {reinterpret_cast<T *>(uni20__task_factor(&list, &task, which)),
                which ? columns : rows, task.width};
    }
    template <class R> __device__ R *values() const
    {
        return reinterpret_cast<R *>(uni20__task_values(&list, &task));
    }
};

/* The layout that uni20__small_elements() counts. */
template <class T> struct Workspace {
    Matrix<T> a, square;
    Real<T> *reals; /* room for an element a column */
    int *pivots, *order;
    Real<T> *warp_values;

    __device__ Workspace(const Job &job, bool has_square)
    {
        extern __shared__ __align__(16) char shared[];
        const int n = job.columns;
        a = {reinterpret_cast<T *>(shared), job.rows, n};
        square = {a.column(n), has_square ? n : 0, n};
        T *vectors = square.column(n);
        reals = reinterpret_cast<Real<T> *>(vectors);
        pivots = reinterpret_cast<int *>(vectors + n);
        order = reinterpret_cast<int *>(vectors + 2 * n);
        warp_values = reinterpret_cast<Real<T> *>(vectors + 3 * n);
    }
};

template <class R> __device__ R block_max(R x, R *warp_values)
{
    for (int step = warp_size / 2; step > 0; step /= 2)
        x = fmax(x, __shfl_xor_sync(whole_warp, x, step));
    if (threadIdx.x % warp_size == 0)
        warp_values[threadIdx.x / warp_size] = x;
    __syncthreads();
    for (unsigned warp = 0; warp < blockDim.x / warp_size; ++warp)
        x = fmax(x, warp_values[warp]);
    return x;
}

/* The matrix is its scaled form times 2^exponent. */
struct Scaling {
    int exponent;
    /* Some element is not zero, but so small that the methods' thresholds could hide it. A method
     * that then finds a zero among its values gives up, and leaves the matrix to cuSOLVER.
     */
    bool faint;
};

/* Sets `work.a` to source(i, j), scaled into the Range. False if an element is not finite. */
template <class T, class F>
__device__ bool load(Scaling &scaling, const Job &job, const Workspace<T> &work, F source)
{
    const Matrix<T> &a = work.a;
    Real<T> largest = 0;
    bool finite = true;
    for_elements(a.rows, a.columns, [&](int i, int j) {
        const T x = a(i, j) = source(i, j);
        finite &= x.is_finite();
        largest = fmax(largest, x.largest_part());
    });
    if (!__syncthreads_and(finite))
        return false;
    frexp(block_max(largest, work.warp_values), &scaling.exponent);
    scaling.exponent -= Range<Real<T>>::top;
    bool faint = false;
    for_threads(a.rows * a.columns, [&](int at) {
        const T x = a.data[at], y = a.data[at] = scaled(x, -scaling.exponent);
        faint |= x.largest_part() != 0 && y.largest_part() < Range<Real<T>>::faint;
    });
    scaling.faint = __syncthreads_or(faint) && job.list.watched;
    return true;
}

/* Sets `norms` to the square of each column's norm. */
template <class T> __device__ void measure_columns(Real<T> *norms, const Matrix<T> &a)
{
    for_teams(0, a.columns, [&](int j, bool active) {
        Real<T> sum = 0;
        for (int i = lane(); active && i < a.rows; i += team_size)
            sum += a(i, j).abs2();
        sum = team_sum(sum);
        if (active && lane() == 0)
            norms[j] = sum;
    });
    __syncthreads();
}

/* Sets `order` to the indices of the keys, which are not NaN, as they rise; equals stay in order.
 */
template <class F> __device__ void sort(int *order, int count, F key)
{
    for_threads(count, [&](int j) {
        const auto own = key(j);
        int place = 0;
        for (int i = 0; i < count; ++i)
            place += key(i) < own || (key(i) == own && i < j);
        order[place] = j;
    });
    __syncthreads();
}

/* Runs one job a CUDA block. `Method::run` gives every thread the same status. */
template <class Method>
__global__ void __launch_bounds__(UNI20__SMALL_MOST_THREADS, 1)
    factorize(const __grid_constant__ uni20__factor_params list)
{
    const int number = list.small_tasks[blockIdx.x];
    const uni20__factor_task &task = list.tasks[number];
    const uni20_status status = Method::run({list, task, task.rows, task.columns});
    if (threadIdx.x == 0)
        list.verdicts[number].status = status;
}

} // namespace uni20::small

#endif
