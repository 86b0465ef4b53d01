/* Calls of a formula on random views and scalars. */
#include "formula.h"

enum {
    TRIALS = 40,
    SMALL = 2000,
    LARGE = 50000, /* many tiles */
    MAX_VIEWS = MAX_TENSORS + MAX_SCALARS
};

/* The tensors and then the device scalars of one call. */
typedef struct trial {
    arguments given;
    uni20_tensor sources[MAX_SCALARS];
    struct {
        uni20_tensor *view;
        arena **home;
        int64_t storage;
    } views[MAX_VIEWS];
    int count;
} trial;

static void add_view(trial *to, rng *random, uni20_tensor *view, arena **home, uni20_dtype dtype,
                     const shape *of)
{
    *view = random_layout(&to->views[to->count].storage, random, dtype, of, to->count > 0);
    to->views[to->count].view = view;
    to->views[to->count++].home = home;
}

static shape broadcastable_to(rng *random, const shape *to)
{
    if (!rng_one_in(random, 3))
        return *to;
    const int missing = (int)rng_between(random, 0, to->rank);
    shape made = shape_of(to->rank - missing, to->extents + missing);
    for (int axis = 0; axis < made.rank; ++axis)
        if (rng_one_in(random, 3))
            made.extents[axis] = 1;
    return made;
}

static void add_tensors(trial *to, rng *random, const formula *of, uni20_dtype output,
                        uni20_dtype input, int64_t most)
{
    const shape whole = random_shape(random, most);
    for (int k = 0; k <= of->inputs; ++k) {
        const uni20_dtype dtype = k ? input : output;
        const shape own = k ? broadcastable_to(random, &whole) : whole;
        add_view(to, random, &to->given.tensors[k], &to->given.tensor_homes[k],
                 of->real >> k & 1 ? uni20_dtype_real(dtype) : dtype, &own);
    }
}

/* Exact in every dtype, and sometimes zero. */
static double random_part(rng *random)
{
    return (double)rng_between(random, -4, 4) / 4;
}

static void add_scalar(trial *to, rng *random, int k, uni20_dtype dtype)
{
    const double re = random_part(random);
    const double im =
        uni20_dtype_is_complex(dtype) && rng_one_in(random, 2) ? random_part(random) : 0;
    to->given.scalars[k] = uni20_host_scalar(re, im);
    if (rng_one_in(random, 2))
        return;
    add_view(to, random, &to->sources[k], &to->given.scalar_homes[k],
             rng_one_in(random, 3) ? uni20_dtype_real(dtype) : dtype, &(shape){0});
    to->given.scalars[k] = rng_one_in(random, 2)
                               ? uni20_device_scalar(&to->sources[k])
                               : uni20_device_scalar_times(&to->sources[k], re, im);
}

/* Random layouts seldom agree, and operands that do take other paths: dense ones, or in place. */
static void align_some_with_output(trial *in, rng *random, const formula *of)
{
    const uni20_tensor *out = &in->given.tensors[0];
    const bool all = rng_one_in(random, 4);
    for (int k = 1; k <= of->inputs; ++k) {
        if (!all && !rng_one_in(random, 5))
            continue;
        uni20_tensor *input = &in->given.tensors[k], like = *out;
        like.dtype = input->dtype;
        like.conjugate = input->conjugate;
        *input = like;
        in->views[k].storage = in->views[0].storage;
    }
}

static void run_apart(trial *call, rng *random, uni20_stream *stream, const formula *of)
{
    arena arenas[MAX_VIEWS];
    const int count = call->count;
    for (int k = 0; k < count; ++k) {
        uni20_tensor *view = call->views[k].view;
        arenas[k] = arena_create(random, stream, view->dtype, call->views[k].storage);
        view->buffer = arenas[k].whole.buffer;
        *call->views[k].home = &arenas[k];
    }
    check_call(stream, of, &call->given);
    for (int k = 0; k < count; ++k)
        arena_destroy(&arenas[k]);
}

static void run_together(trial *call, rng *random, uni20_stream *stream, const formula *of)
{
    int64_t storage = 0;
    uni20_dtype widest = UNI20_F32;
    for (int k = 0; k < call->count; ++k) {
        storage = call->views[k].storage > storage ? call->views[k].storage : storage;
        widest = call->views[k].view->dtype > widest ? call->views[k].view->dtype : widest;
    }
    arena shared = arena_create(random, stream, widest, storage);
    for (int k = 0; k < call->count; ++k) {
        call->views[k].view->buffer = shared.whole.buffer;
        *call->views[k].home = &shared;
    }
    check_call(stream, of, &call->given);
    arena_destroy(&shared);
}

void try_dtypes(rng *random, const formula *of, uni20_dtype output, uni20_dtype input,
                placement where)
{
    uni20_stream *stream = test_stream();
    for (int i = 0; i < TRIALS && !tap_failed(); ++i) {
        trial call = {0};
        add_tensors(&call, random, of, output, input, i % 10 == 9 ? LARGE : SMALL);
        align_some_with_output(&call, random, of);
        for (int k = 0; k < of->scalars; ++k)
            add_scalar(&call, random, k,
                       of->real_scalars >> k & 1 ? uni20_dtype_real(input) : input);
        (where == APART ? run_apart : run_together)(&call, random, stream, of);
    }
}

void try_every_dtype(const formula *of, placement where)
{
    rng random = rng_start();
    for (uni20_dtype dtype = UNI20_F32; dtype <= (of->real_only ? UNI20_F64 : UNI20_C128); ++dtype)
        try_dtypes(&random, of, dtype, dtype, where);
}
