/* The kernels of a plan of pairs. src/ragged/pairs/params.h explains its table. */
#ifndef UNI20_KERNELS_PAIRS_CUH
#define UNI20_KERNELS_PAIRS_CUH

#include "kernels/reduce/reduce.cuh"
#include "ragged/pairs/params.h"

namespace uni20
{

/* One element of each list, as the views give it. Bit k of `Reads` says whether list k's is read.
 */
template <class T> struct Pair {
    T values[UNI20__PAIR_LISTS];
};

template <class T> __device__ T flipped(T value, unsigned flips)
{
    uni20__map_flip(&value, sizeof value, flips);
    return value;
}

/* A thread loads all its elements before it stores one, so that the loads overlap. */
template <class T, unsigned Reads, class Visitor>
__device__ void visit_chunk(const uni20__pair_params &params, uint32_t chunk, Visitor visitor)
{
    const uni20__pair_table &table = params.table;
    const int64_t first = int64_t{chunk} * UNI20__PAIR_CHUNK + threadIdx.x;
    const uint32_t low = table.chunk_blocks[chunk], high = table.chunk_blocks[chunk + 1];
    struct {
        Pair<T> pair;
        char *address;
        uint32_t number;
        uint8_t flips[UNI20__PAIR_LISTS];
    } share[UNI20__PAIR_SHARE] = {};
    uint32_t index = low;
#pragma unroll
    for (int r = 0; r < UNI20__PAIR_SHARE; ++r) {
        const int64_t position = first + r * UNI20__TILE_THREADS;
        if (position >= table.elements)
            continue;
        index = uni20__pair_find(&table, index, high, position);
        const uni20__pair_block block = table.blocks[index];
        int64_t offsets[UNI20__PAIR_LISTS];
        uni20__pair_locate(offsets, &table, &block,
                           static_cast<uint32_t>(position - table.starts[index]));
        share[r].address = params.arguments.data[0] + offsets[0];
        share[r].number = block.number;
        for (int k = 0; k < UNI20__PAIR_LISTS; ++k) {
            share[r].flips[k] = block.flips[k];
            if (Reads >> k & 1)
                share[r].pair.values[k] =
                    *reinterpret_cast<const T *>(params.arguments.data[k] + offsets[k]);
        }
    }
#pragma unroll
    for (int r = 0; r < UNI20__PAIR_SHARE; ++r) {
        for (int k = 0; k < UNI20__PAIR_LISTS; ++k)
            share[r].pair.values[k] = flipped(share[r].pair.values[k], share[r].flips[k]);
        if (first + r * UNI20__TILE_THREADS < table.elements)
            visitor(share[r].number)(share[r].address, share[r].pair);
    }
}

template <class T, unsigned Reads, class Visitor>
__device__ void visit_tile(const uni20__pair_params &params, uint32_t number, Visitor visitor)
{
    extern __shared__ __align__(UNI20__VECTOR_BYTES) char shared[];
    /* The walks read the plan for every element, so it moves close by in one step. */
    __shared__ uni20__pair_tiling tiling;
    const uni20__pair_tiling *stored = &params.table.tilings[params.table.tile_owners[number]];
    static_assert(sizeof tiling <= UNI20__TILE_THREADS * sizeof(uint4), "one word a thread");
    if (threadIdx.x < sizeof tiling / sizeof(uint4))
        reinterpret_cast<uint4 *>(&tiling)[threadIdx.x] =
            reinterpret_cast<const uint4 *>(stored)[threadIdx.x];
    __syncthreads();

    const uni20__pair_block block = tiling.block;
    const Tile<UNI20__PAIR_LISTS> tile(tiling.grid, tiling.walks, number - tiling.first_tile);
#pragma unroll
    for (int k = 0; k < UNI20__PAIR_LISTS; ++k)
        if (Reads >> k & 1)
            tile.template stage<T>(k, params.arguments.data[k] + block.offsets[k], shared);
    const auto visit = visitor(block.number);
    finish_copies();
    tile.walk(0, params.arguments.data[0] + block.offsets[0], [&](Element element) {
        Pair<T> pair{};
        for (int k = 0; k < UNI20__PAIR_LISTS; ++k)
            if (Reads >> k & 1)
                pair.values[k] =
                    flipped(tile.template staged<T>(k, shared, element), block.flips[k]);
        if (element.exists)
            visit(element.address, pair);
    });
}

/* `visitor(number)` gives what to call, with the first list's address and the pair, for the
 * elements of the block of that number. Chunks come first, since they take the longest. */
template <class T, unsigned Reads, class Visitor>
__device__ void visit_item(const uni20__pair_params &params, uint32_t item, Visitor visitor)
{
    if (item < params.table.chunks)
        visit_chunk<T, Reads>(params, item, visitor);
    else
        visit_tile<T, Reads>(params, item - params.table.chunks, visitor);
}

/* `Function` takes its scalars from the arguments, and maps a Pair to the first list's element. */
template <class Function, class T, unsigned Reads>
__global__ void __launch_bounds__(UNI20__TILE_THREADS)
    pair_map(const __grid_constant__ uni20__pair_params params)
{
    visit_item<T, Reads>(params, blockIdx.x, [&](uint32_t number) {
        const Function function(uni20__pair_arguments(&params, number));
        return [function](char *address, Pair<T> pair) {
            *reinterpret_cast<T *>(address) = function(pair);
        };
    });
}

template <class Rule>
__global__ void __launch_bounds__(UNI20__REDUCE_THREADS)
    pair_reduce(const __grid_constant__ uni20__pair_params params)
{
    using T = typename Rule::Type;
    uni20__total total{};
    const auto take = [&total](char *, Pair<T> pair) {
        const bool plain[UNI20__PAIR_LISTS] = {};
        Rule::take(&total, pair.values[0], pair.values[1], plain);
    };
    for (uint32_t item = blockIdx.x; item < params.table.chunks + params.table.tiles;
         item += gridDim.x) {
        visit_item<T, (1U << Rule::inputs) - 1>(params, item, [&](uint32_t) { return take; });
        __syncthreads();
    }
    deliver<Rule>(total, params.reduce);
}

} // namespace uni20

#endif
