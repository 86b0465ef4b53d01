/* The kernel of a list of products. src/linalg/products/tiles.h explains its table. */
#ifndef UNI20_KERNELS_PRODUCTS_PRODUCTS_CUH
#define UNI20_KERNELS_PRODUCTS_PRODUCTS_CUH

#include "kernels/products/tile.cuh"

namespace uni20::products
{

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
template <class Rule, class S, class T>
__device__ void stage_terms(Term<T> *terms, const uni20__products_params &params,
                            const uni20__products_tile &tile, uint32_t first)
{
    if (threadIdx.x < terms_at_once && first + threadIdx.x < tile.term_count) {
        const uni20__products_term term = params.table.terms[tile.first_term + first + threadIdx.x];
        int64_t top, left;
        uni20__products_corner(&top, &left, tile.number, params.table.outputs[tile.output].m,
                               S::rows, S::columns);
        terms[threadIdx.x] = {factor_of<T>(params, term.a, 0, top, term.conjugate_a),
                              factor_of<T>(params, term.b, 1, left, term.conjugate_b), term.k,
                              term.coefficient != 0,
                              term.coefficient ? Rule::coefficient(params, term) : T{1}};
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
    __shared__ Uninitialized<Term<T>[terms_at_once]> terms_room;
    __shared__ uni20__products_output output;
    Term<T> *terms = terms_room.get();

    const uni20__products_tile place = params.table.tiles[blockIdx.x];
    if (threadIdx.x == S::threads - 1)
        output = params.table.outputs[place.output];
    stage_terms<Rule, S>(terms, params, place, 0);
    __syncthreads();
    int64_t top, left;
    uni20__products_corner(&top, &left, place.number, output.m, S::rows, S::columns);
    const int rows = clipped(output.m - top, S::rows),
              columns = clipped(output.n - left, S::columns);

    typename Tile<S>::Room totals;
    Tile<S> tile(reinterpret_cast<T *>(stages), totals, rows, columns);
    for (uint32_t first = 0; first < place.term_count; first += terms_at_once) {
        if (first > 0) {
            __syncthreads();
            stage_terms<Rule, S>(terms, params, params.table.tiles[blockIdx.x], first);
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
