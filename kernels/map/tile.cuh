/* Moves through one tile of a plan from tile.h, and stages it in shared memory. */
#ifndef UNI20_KERNELS_TILE_CUH
#define UNI20_KERNELS_TILE_CUH

#include <uni20/kernel/tile.h>

namespace uni20
{

/* One step of a walk. At an edge it may not exist; visitors predicate on that, and do not branch,
 * so that the steps of a batch overlap. */
struct Element {
    char *address;
    uint32_t place;
    bool exists;
    uint32_t serial; /* its number in the walk */
};

/* Starts to copy an element to its place in a buffer in shared memory; before sm_80, through
 * registers. The cache fetches whole lines, since a neighbouring tile is about to want the rest.
 *
 * An element that `repeats` must stay in the first-level cache. Otherwise all the multiprocessors
 * would queue for the same few lines of the second. */
template <class T>
__device__ inline void start_copy(T *buffer, Element from, [[maybe_unused]] bool repeats)
{
#if __CUDA_ARCH__ >= 800
#define UNI20__COPY_ASYNC(cache)                                                                   \
    asm volatile("{ .reg .pred exists; setp.ne.u32 exists, %2, 0;"                                 \
                 "@exists cp.async." cache ".shared.global.L2::128B [%0], [%1], %3; }"             \
                 :                                                                                 \
                 : "r"(to), "l"(from.address), "r"(uint32_t{from.exists}), "n"(sizeof(T)))
    const auto to =
        static_cast<uint32_t>(__cvta_generic_to_shared(buffer) + from.place * sizeof(T));
    if constexpr (sizeof(T) < 16) /* only that size can bypass the first-level cache */
        UNI20__COPY_ASYNC("ca");
    else if (repeats)
        UNI20__COPY_ASYNC("ca");
    else
        UNI20__COPY_ASYNC("cg");
#undef UNI20__COPY_ASYNC
#else
    if (from.exists)
        buffer[from.place] = *reinterpret_cast<const T *>(from.address);
#endif
}

/* Returns once the copies of the whole block have landed. */
__device__ inline void finish_copies()
{
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_all;" ::: "memory");
#endif
    __syncthreads();
}

/* One tile of the first `Operands` operands of a plan. The whole block constructs it together,
 * and must pass a barrier before it constructs another.
 *
 * With `Serial`, operands whose walks are `serial` are staged in that faster way, and can then be
 * read only at the elements of operand 0's walk. */
template <int Operands, bool Serial = false> class Tile
{
  public:
    __device__ Tile(const uni20__tile_grid &grid, const uni20__tile_walk *walks, uint32_t number)
        : walks(walks), guards(grid.guards)
    {
        /* One thread does this for all: at a high rank it costs a warp more than its elements do.
         */
        __shared__ Origin found;
        if (threadIdx.x == 0) {
            origin.bias = uni20__tile_locate(origin.offsets, &grid, walks, Operands, number);
            found = origin;
        }
        __syncthreads();
        origin = found;
    }

    /* Calls visit(Element) for this thread's share of an operand, in the operand's memory order. */
    template <class Visit> __device__ void walk(int operand, char *data, Visit visit) const
    {
        const uni20__tile_walk &walk = walks[operand];
        if (threadIdx.x >= walk.columns)
            return;
        const uni20__tile_slot top =
            uni20__tile_column({origin.offsets[operand], 0, origin.bias}, &walk, threadIdx.x);
        UNI20__ROLLED
        for (uint32_t batch = 0; batch < walk.rows; batch += UNI20__TILE_ROW_BATCH) {
#pragma unroll
            for (int r = 0; r < UNI20__TILE_ROW_BATCH; ++r) {
                const uni20__tile_slot slot =
                    uni20__tile_advance(top, walk.row_slots[batch + r], 1);
                visit(Element{data + slot.offset, slot.place, (slot.indices & guards) == 0,
                              (batch + r) * walk.columns + threadIdx.x});
            }
        }
    }

    /* Starts to load an operand into its buffer; finish_copies() waits for it. Each `Stored`
     * element goes to the start of a place for a T. */
    template <class T, class Stored = T>
    __device__ void stage(int operand, char *data, char *shared) const
    {
        Stored *const buffer = reinterpret_cast<Stored *>(shared + walks[operand].buffer);
        const bool repeats = walks[operand].repeats;
        walk(operand, data, [&](Element element) {
            element.place = place_of(operand, element) * uint32_t{sizeof(T) / sizeof(Stored)};
            start_copy(buffer, element, repeats);
        });
    }

    /* A staged operand's value at an element of any walk. The tile's first element, which always
     * exists, stands in for one that does not. */
    template <class T> __device__ T staged(int operand, const char *shared, Element element) const
    {
        const T *buffer = reinterpret_cast<const T *>(shared + walks[operand].buffer);
        return buffer[element.exists ? place_of(operand, element) : 0];
    }

  private:
    struct Origin {
        int64_t offsets[Operands];
        uint32_t bias;
    };

    __device__ uint32_t place_of(int operand, Element element) const
    {
        return Serial && walks[operand].serial ? element.serial : element.place;
    }

    const uni20__tile_walk *walks;
    uint32_t guards;
    Origin origin;
};

} // namespace uni20

#endif
