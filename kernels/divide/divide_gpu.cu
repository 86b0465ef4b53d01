/* The kernels of divide and conquer. */
#include "kernels/products/tile.cuh"
#include "linalg/divide/steps.h"

static __device__ team team_of(int lanes)
{
    const int lane = threadIdx.x % lanes;
    return {lane, lanes, lanes == 32 ? ~0U : ~(~0U << lanes) << (threadIdx.x % 32 - lane)};
}

template <bool singular>
static __global__ void __launch_bounds__(LARGE_PIECE *NARROW_TEAM, 2)
    divide_pieces(const __grid_constant__ divide_params p)
{
    extern __shared__ double piece_memory[];
    solve_piece(&p, singular, team_of(NARROW_TEAM), blockIdx.x, piece_memory);
}

template <bool singular, int lanes>
static __global__ void __launch_bounds__(STEP_THREADS, 3)
    divide_rows(const __grid_constant__ divide_params p)
{
    const unsigned row = blockIdx.x * (STEP_THREADS / lanes) + threadIdx.x / lanes;
    if (row / p.rows < p.pieces)
        take_step(&p, singular, team_of(lanes), row / p.rows, row % p.rows);
}

/* Takes the last digit, in base `base`, off a number. */
static __device__ int take_digit(unsigned &number, unsigned base)
{
    const int digit = number % base;
    number /= base;
    return digit;
}

static __global__ void __launch_bounds__(TILE_THREADS, 4)
    divide_products(const __grid_constant__ divide_params p)
{
    using namespace uni20::products;
    using T = uni20::Number<double, false>;
    using S = Shape<T, 2, 2, 2, 4, 16, 2>;
    static_assert(S::rows == TILE_SIDE && S::columns == TILE_SIDE && S::threads == TILE_THREADS);
    __shared__ __align__(16) T stages[S::shared_bytes / sizeof(T)];
    __shared__ Term<T> term;

    unsigned index = blockIdx.x;
    const int i = TILE_SIDE * take_digit(index, tiles_along(p.rows << (p.level - 1)));
    const int j = TILE_SIDE * take_digit(index, tiles_along(p.rows << p.level));
    const int half = take_digit(index, 2), side = take_digit(index, sides(p.singular));
    const divide_entry entry = entry_of(&p, index << p.level);
    const node m = node_above(&p, p.singular, &entry, index << p.level);
    const half_product x = product_of(&m, side, half);
    if (i >= x.rows || j >= m.size)
        return;
    if (threadIdx.x == 0)
        term = {{(const T *)x.a.data + i, 1, x.a.ld, false},
                {(const T *)x.b.data + j * x.b.ld, x.b.ld, 1, false},
                x.rows,
                false,
                {}};
    __syncthreads();
    Tile<S>::Room room;
    Tile<S> tile(stages, room, min(x.rows - i, TILE_SIDE), min(m.size - j, TILE_SIDE));
    tile.add(&term, 1);
    const matrix out = vectors_of(&m, side);
    tile.store(out.data + x.first + i + j * out.ld, 1, out.ld, false,
               [](T sum, double) { return sum.re; });
}

const void *const uni20__divide_products_kernel = (const void *)divide_products;
const void *const uni20__divide_pieces_kernels[2] = {(const void *)divide_pieces<false>,
                                                     (const void *)divide_pieces<true>};
const void *const uni20__divide_step_kernels[2][2] = {
    {(const void *)divide_rows<false, NARROW_TEAM>, (const void *)divide_rows<false, WIDE_TEAM>},
    {(const void *)divide_rows<true, NARROW_TEAM>, (const void *)divide_rows<true, WIDE_TEAM>}};
