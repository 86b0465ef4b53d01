/* The kernels of a gathering contraction, which gather_params.h describes. `Rules` applies one
 * dtype's scalars.
 *
 * A block takes every gridDim.x-th tile, or one slice of one tile. The copies for its next steps
 * are under way while it multiplies, also from one tile to the next. */
#ifndef UNI20_KERNELS_CONTRACT_GATHER_CUH
#define UNI20_KERNELS_CONTRACT_GATHER_CUH

#include "kernels/contract/cores.cuh"
#include "kernels/products/panel.cuh"

namespace uni20::gather
{

struct alignas(16) Step {
    int64_t offsets[UNI20__GATHER_OPERANDS];
    uint32_t room;
    bool ends_run, follows_run, ends_tile;
};

/* A block's steps. The first warp works out 32 at a time, ahead of their use. */
struct Schedule {
    static constexpr unsigned half = 32, refill_at = 8;
    static_assert(refill_at + UNI20__GATHER_STAGES < half);
    Step steps[2 * half];

    static __device__ unsigned length(const uni20__gather &params)
    {
        return params.slices > 1
                   ? (params.chunks - 1 - blockIdx.x / params.tiles) / params.slices + 1
                   : ((params.tiles - 1 - blockIdx.x) / gridDim.x + 1) * params.chunks;
    }

    __device__ void fill(const uni20__gather &params, unsigned first, unsigned length)
    {
        const unsigned index = first + threadIdx.x;
        if (threadIdx.x >= half || index >= length)
            return;
        const unsigned slice = blockIdx.x / params.tiles;
        uint32_t round = index;
        const uint32_t done = uni20__take_index32(&round, &params.slice_chunks);
        const uint32_t chunk = slice + done * params.slices;
        const uni20__gather_corner corner = uni20__gather_corner_of(
            &params, blockIdx.x - slice * params.tiles + round * gridDim.x, chunk);
        const bool last = chunk + params.slices >= params.chunks;
        steps[index % (2 * half)] = {{corner.offsets[out] + slice * params.slice_bytes,
                                      corner.offsets[left], corner.offsets[right]},
                                     corner.room,
                                     last || (~done & params.run_mask) == 0,
                                     done > params.run_mask,
                                     last};
    }

    __device__ const Step &operator[](unsigned index) const
    {
        return steps[index % (2 * half)];
    }
};

template <int N> struct Count {
    static constexpr int value = N;
};

/* The largest elements need not pass through the first-level cache, of which the boxes leave
 * little. */
template <class T> __device__ void start_copy(T *to, const T *from, bool present)
{
#if __CUDA_ARCH__ >= 800
    if constexpr (sizeof(T) == 16)
        asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;"
                     :
                     : "r"(static_cast<unsigned>(__cvta_generic_to_shared(to))), "l"(from),
                       "r"(present ? 16 : 0));
    else
#endif
        products::start_copy(to, from, true, present);
}

/* Loads the parameters into the constant cache side by side. The loops that use them would miss it
 * one line after another. */
template <class Params> __device__ void touch(const Params &params)
{
    constexpr unsigned line = 64, lines = sizeof params / line, warps = 4;
    unsigned seen = 0;
#pragma unroll
    for (unsigned i = 0; i < lines; i += warps) {
        const unsigned own = min(i + threadIdx.x / 32 % warps, lines - 1);
        seen |= reinterpret_cast<const unsigned *>(&params)[own * (line / sizeof seen)];
    }
    if (seen == 0)
        __nanosleep(0);
}

struct alignas(16) Turn {
    int32_t offset, place, indices;
};

/* A thread's part in the walk over operand K's boxes. */
template <class T, int K> struct Walker {
    const uni20__gather &params;
    char *const shared;
    const uni20__spot own;
    const unsigned turns;

    /* A barrier must follow. */
    __device__ Walker(const uni20__gather &all, char *memory)
        : params(all), shared(memory),
          own(uni20__spot_of(all.walks[K].axes, all.walks[K].thread_axes, threadIdx.x)),
          turns(uni20__walk_turns(&all.walks[K], threadIdx.x))
    {
        const uni20__walk &walk = params.walks[K];
#pragma unroll 1
        for (unsigned turn = threadIdx.x; turn < walk.turns; turn += blockDim.x) {
            const uni20__spot spot =
                uni20__spot_of(walk.axes + walk.thread_axes, walk.turn_axes, turn);
            table()[turn] = {spot.of[UNI20__SPOT_OFFSET], spot.of[UNI20__SPOT_PLACE],
                             spot.of[UNI20__SPOT_INDICES]};
        }
    }

    __device__ Turn *table() const
    {
        return reinterpret_cast<Turn *>(shared + params.walks[K].table);
    }

    __device__ T *first(const Step &step) const
    {
        return reinterpret_cast<T *>(params.arguments.data[K] + step.offsets[K]) +
               own.of[UNI20__SPOT_OFFSET];
    }

    __device__ char *box(int stage) const
    {
        return shared + params.walks[K].start + stage * params.walks[K].stage_bytes;
    }

    /* Calls use(turn, prepare(turn)) for each turn. Several are prepared before the first is used,
     * since the compiler will not move a read past a write to shared memory. */
    template <class Prepare, class Use> __device__ void visit(Prepare prepare, Use use) const
    {
        constexpr int together = sizeof(T) > 8 && K == out ? 2 : 4;
        const Turn *next = table();
        unsigned left = turns;
        const auto visit_some = [&](auto most, unsigned count) {
            Turn turn[most.value];
            decltype(prepare(*next)) prepared[most.value];
#pragma unroll
            for (int i = 0; i < most.value; ++i)
                prepared[i] = prepare(turn[i] = next[i < count ? i : 0]);
#pragma unroll
            for (int i = 0; i < most.value; ++i)
                if (i < count)
                    use(turn[i], prepared[i]);
        };
#pragma unroll 1
        for (; left >= together; left -= together, next += together)
            visit_some(Count<together>{}, together);
        if (left > 0)
            visit_some(Count<together - 1>{}, left);
    }

    /* What lies beyond the tensor becomes zero. */
    __device__ void fetch(const Step &step, int stage) const
    {
        const T *from = first(step);
        char *to = box(stage) + own.of[UNI20__SPOT_PLACE];
        const uint32_t room = step.room - own.of[UNI20__SPOT_INDICES];
        const auto copy = [=](Turn turn, bool inside) {
            start_copy(reinterpret_cast<T *>(to + turn.place), from + turn.offset, inside);
        };
        if (step.room == params.room)
            visit([](Turn) { return true; }, copy);
        else
            visit([&](Turn turn) { return uni20__gather_inside(&params, room, turn.indices); },
                  copy);
    }
};

/* One element is skipped after each row of banks, so that strides of powers of two do not collide.
 */
template <class T> __device__ T &skewed(char *tile, unsigned place)
{
    return reinterpret_cast<T *>(tile)[place + place / (UNI20__BANK_BYTES / sizeof(T))];
}

template <class T> struct Scalars {
    T alpha, beta;
    bool reads, plain;
};

template <class Rules, class T>
__device__ void scatter(const Walker<T, out> &walker, const Step &step, const Scalars<T> &scalars)
{
    const uni20__gather &params = walker.params;
    T *const to = walker.first(step);
    char *const tile = walker.box(0);
    const int place = walker.own.of[UNI20__SPOT_PLACE];
    const uint32_t room = step.room - walker.own.of[UNI20__SPOT_INDICES];
    const auto inside = [&](Turn turn) {
        return uni20__gather_inside(&params, room, turn.indices);
    };
    const auto sum = [&](Turn turn) { return skewed<T>(tile, place + turn.place); };
    if (scalars.plain && step.room == params.room)
        return walker.visit(sum, [&](Turn turn, T value) { to[turn.offset] = value; });
    if (scalars.plain)
        return walker.visit(sum, [&](Turn turn, T value) {
            if (inside(turn))
                to[turn.offset] = value;
        });
    const T alpha = scalars.alpha, beta = scalars.beta;
    const bool reads = scalars.reads;
    walker.visit([&](Turn turn) { return reads && inside(turn) ? to[turn.offset] : T{0}; },
                 [&](Turn turn, T old) {
                     if (inside(turn))
                         to[turn.offset] =
                             Rules::result(params.arguments, alpha, sum(turn), beta, old);
                 });
}

/* Adds the groups' copies of the tile to the first, by halves. */
template <class T> __device__ void join_groups(const uni20__gather &params, char *tile)
{
    const unsigned size = params.layouts[out].strides[depth];
#pragma unroll 1
    for (unsigned groups = params.groups; groups > 1;) {
        const unsigned kept = (groups + 1) / 2;
#pragma unroll 2
        for (unsigned place = threadIdx.x; place < (groups - kept) * size; place += blockDim.x)
            skewed<T>(tile, place) =
                products::added(skewed<T>(tile, place), skewed<T>(tile, place + kept * size));
        groups = kept;
        __syncthreads();
    }
}

template <class Rules, class Core, int Registers>
__global__ void __maxnreg__(Registers) contract_boxes(const __grid_constant__ uni20__gather params)
{
    using T = typename Core::T;
    extern __shared__ __align__(16) char boxes[];
    __shared__ Schedule schedule;
    __shared__ products::Uninitialized<Scalars<T>> scalars;
    static_assert(sizeof schedule + sizeof scalars <= UNI20__GATHER_STATIC_BYTES);

    touch(params);
    const unsigned length = Schedule::length(params);
    schedule.fill(params, 0, length);
    const Walker<T, left> a(params, boxes);
    const Walker<T, right> b(params, boxes);
    const Walker<T, out> c(params, boxes);
    /* The terms that pad a box are never written again. */
    for (unsigned at = threadIdx.x * 16; at < params.stages_bytes; at += blockDim.x * 16)
        *reinterpret_cast<uint4 *>(boxes + at) = {};
    if (threadIdx.x == blockDim.x - 1) {
        const T alpha = Rules::scalar(params.arguments, 0),
                beta = Rules::scalar(params.arguments, 1);
        const bool reads = Rules::differs(beta, 0);
        scalars.get() = {alpha, beta, reads,
                         !reads && !Rules::differs(alpha, 1) && !params.arguments.flips[out]};
    }
    const unsigned unit = threadIdx.x / Core::threads;
    const uni20__spot places =
        Core::first_places(params, uni20__spot_of(params.unit_axes, UNI20__GATHER_KINDS, unit));
    Core core;
    __syncthreads();

    int stage = 0; /* the one to fill; the next is the one to multiply */
    for (int index = 1 - params.stages; index < int(length); ++index) {
        if (index >= 0) {
            if (params.stages == 2)
                products::await_copies<0>();
            else if (params.stages == 3)
                products::await_copies<1>();
            else
                products::await_copies<UNI20__GATHER_STAGES - 2>();
            __syncthreads();
        }
        if (const unsigned ahead = index + params.stages - 1; ahead < length) {
            if (ahead == 0 || params.walks[left].stage_bytes)
                a.fetch(schedule[ahead], stage);
            if (ahead == 0 || params.walks[right].stage_bytes)
                b.fetch(schedule[ahead], stage);
        }
        products::commit_copies();
        stage = stage + 1 == params.stages ? 0 : stage + 1;
        if (index < 0)
            continue;
        if (index % Schedule::half == Schedule::refill_at)
            schedule.fill(params, index - Schedule::refill_at + Schedule::half, length);
        if (unit < params.units)
            core.multiply(params, a.box(stage) + places.of[left], b.box(stage) + places.of[right]);

        const Step &step = schedule[index];
        if (!step.ends_run)
            continue;
        if (params.walks[out].start < params.stages_bytes)
            __syncthreads();
        char *const tile = c.box(0);
        if (unit < params.units && sizeof(Real<T>) == sizeof(float) && step.follows_run)
            core.drain(params.layouts[out], [&](int place, T sum) {
                T &total = skewed<T>(tile, places.of[out] + place);
                total = products::added(total, sum);
            });
        else if (unit < params.units)
            core.drain(params.layouts[out],
                       [&](int place, T sum) { skewed<T>(tile, places.of[out] + place) = sum; });
        if (!step.ends_tile)
            continue;
        __syncthreads();
        join_groups<T>(params, tile);
        scatter<Rules>(c, step, scalars.get());
    }
}

/* A team of threads adds an element's slices in double precision, always in the same order. */
template <class Rules, class T>
__global__ void __launch_bounds__(UNI20__GATHER_THREADS)
    join_slices(const __grid_constant__ uni20__gather_join params)
{
    using Wide = products::Wide<T>;
    __shared__ products::Uninitialized<Wide> totals[UNI20__GATHER_THREADS];
    const unsigned width = UNI20__GATHER_THREADS / params.team, member = threadIdx.x / width;
    uint32_t element = blockIdx.x * width + threadIdx.x % width;
    const bool inside = element < params.size;
    const T *slices = reinterpret_cast<const T *>(params.arguments.data[left]) + element;
    char *address = params.arguments.data[out];
#pragma unroll 1
    for (int a = 0; a < params.rank; ++a)
        address += uni20__take_index32(&element, &params.axes[a].extent) * params.axes[a].stride;
    const T alpha = Rules::scalar(params.arguments, 0), beta = Rules::scalar(params.arguments, 1);
    Wide total{0};
#pragma unroll 8
    for (unsigned slice = member; slice < (inside ? params.slices : 0); slice += params.team)
        total =
            products::added(total, products::converted<Wide>(slices[size_t{slice} * params.size]));
    for (unsigned half = params.team / 2; half > 0; half /= 2) {
        if (member >= half && member < 2 * half)
            totals[threadIdx.x].get() = total;
        __syncthreads();
        if (member < half)
            total = products::added(total, totals[threadIdx.x + half * width].get());
    }
    if (!inside || member > 0)
        return;
    T &result = *reinterpret_cast<T *>(address);
    result = Rules::result(params.arguments, alpha, products::converted<T>(total), beta,
                           Rules::differs(beta, 0) ? result : T{0});
}

} // namespace uni20::gather

#endif
