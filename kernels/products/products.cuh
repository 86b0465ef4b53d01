/* The kernel of a list of products. src/linalg/products/tiles.h explains its table. */
#ifndef UNI20_KERNELS_PRODUCTS_PRODUCTS_CUH
#define UNI20_KERNELS_PRODUCTS_PRODUCTS_CUH

#include "kernels/products/tile.cuh"

namespace uni20::products
{

constexpr unsigned terms_at_once = 16;

/* `side` is 0 for a, and 1 for b. */
template <class T>
__device__ Factor<T> factor_of(const uni20__products_params &params,
                               const uni20__products_matrix &matrix, int side, int64_t line,
                               bool conjugate)
{
    const T *start = reinterpret_cast<const T *>(uni20__products_start(&params, 1 + side, &matrix));
    return {start + line * matrix.strides[side], matrix.strides[side], matrix.strides[!side],
            conjugate};
}

/* Thread i brings term `first + i` of the tile into shared memory. */
template <class S, class T>
__device__ void stage_terms(Term<T> *terms, const uni20__products_params &params,
                            const uni20__products_tile &tile, uint32_t first)
{
    if (threadIdx.x < terms_at_once && first + threadIdx.x < tile.term_count) {
        const uni20__products_job &job = params.terms[tile.first_term + first + threadIdx.x];
        terms[threadIdx.x] = {
            factor_of<T>(params, job.a, 0, int64_t{tile.row} * S::rows, job.conjugate_a),
            factor_of<T>(params, job.b, 1, int64_t{tile.column} * S::columns, job.conjugate_b),
            job.k};
    }
}

/* `Rule` has the arithmetic that the host loop shares, on the public element type `Rule::C`. */
template <class Rule, class S, int Blocks>
__global__ void __launch_bounds__(S::threads, Blocks)
    multiply(const __grid_constant__ uni20__products_params params)
{
    using T = typename S::T;
    using C = typename Rule::C;
    extern __shared__ double2 stages[];
    __shared__ Term<T> terms[terms_at_once];
    __shared__ uni20__products_job output;

    const uni20__products_tile place = params.tiles[blockIdx.x];
    if (threadIdx.x == S::threads - 1)
        output = params.terms[place.first_term];
    stage_terms<S>(terms, params, place, 0);
    __syncthreads();
    const int64_t top = int64_t{place.row} * S::rows, left = int64_t{place.column} * S::columns;
    const int rows = clipped(output.m - top, S::rows),
              columns = clipped(output.n - left, S::columns);

    typename Tile<S>::Room totals;
    Tile<S> tile(reinterpret_cast<T *>(stages), totals, rows, columns);
    for (uint32_t first = 0; output.k > 0 && first < place.term_count; first += terms_at_once) {
        if (first > 0) {
            __syncthreads();
            stage_terms<S>(terms, params, params.tiles[blockIdx.x], first);
            __syncthreads();
        }
        tile.add(terms, min(place.term_count - first, terms_at_once));
    }

    const C alpha = Rule::alpha(params, output), beta = Rule::beta(params, output);
    C *c = reinterpret_cast<C *>(uni20__products_start(&params, 0, &output.c));
    const int64_t *strides = output.c.strides;
    tile.store(c + top * strides[0] + left * strides[1], strides[0], strides[1],
               Rule::reads_c(beta),
               [&](T sum, C old) { return Rule::result(alpha, sum, beta, old); });
}

} // namespace uni20::products

#endif
