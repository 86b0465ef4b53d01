#include "einsum.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/faults/wrap.h"
#include "tests/support/ranges.h"

static _Thread_local struct {
    uni20__contraction_method method;
    reshaper *reshape;
    void *context;
    uni20__contraction_choice last;
} forced;

void force_method(uni20__contraction_method method, reshaper *reshape, void *context)
{
    forced.method = method;
    forced.reshape = reshape;
    forced.context = context;
}

const uni20__contraction_choice *last_choice(void)
{
    return &forced.last;
}

WRAP(void, uni20__contraction_choose)(uni20__contraction_choice *choice, uni20__contraction *work)
{
    if (forced.method != UNI20__NOTHING)
        uni20__contraction_offer(choice, work, forced.method);
    uni20__gather_problem problem;
    if (forced.method == UNI20__NOTHING || !isfinite(choice->cost))
        REAL(uni20__contraction_choose)(choice, work);
    else if (forced.reshape && uni20__gather_pose(&problem, work, choice))
        forced.reshape(&choice->shape, &problem, forced.context);
    forced.last = *choice;
}

void draw_shape(uni20__gather_shape *made, const uni20__gather_problem *problem, void *context)
{
    rng *random = context;
    int cores = 0;
    while (problem->cores[cores].rows > 0)
        ++cores;
    made->core = (uint8_t)rng_between(random, 0, cores - 1);
    made->stages = (uint8_t)rng_between(random, 2, UNI20__GATHER_STAGES);
    made->warps = rng_one_in(random, 2) ? 4 : 8;
    made->waves = (uint8_t)rng_between(random, 0, 2);
    const int count = problem->key.count;
    for (int a = 0; a < count; ++a) {
        const int64_t extent = problem->key.axes[a].extent;
        const int64_t most = rng_one_in(random, 3) ? 8 : 600;
        made->box[a] = (uint16_t)(extent <= most && rng_one_in(random, 3)
                                      ? extent
                                      : rng_between(random, 1, extent < most ? extent : most));
    }
    uni20__gather_geometry geometry;
    while (!uni20__gather_measure(&geometry, problem, made)) {
        uint16_t *extent = &made->box[rng_between(random, 0, count - 1)];
        *extent -= *extent / 2;
    }
}

/* A sum, and that of its terms' magnitudes, which bounds the rounding errors. */
typedef struct total {
    number value;
    long double scale;
} total;

static number scalar_value(const einsum *call, int index)
{
    const uni20_scalar *scalar = &call->scalars[index];
    number value = number_of(scalar->re, scalar->im);
    if (scalar->on_device) {
        number *element = mirror_numbers(call->scalar_homes[index], scalar->tensor);
        value *= *element;
        free(element);
    }
    return value;
}

/* An odometer over the labels that are in use, with each operand's row-major place. */
typedef struct odometer {
    int count;
    int64_t extents[LETTERS], index[LETTERS], steps[LETTERS][OPERANDS], at[OPERANDS];
} odometer;

static bool odometer_start(odometer *made, const einsum *call)
{
    int slots[LETTERS] = {0};
    bool any = true;
    *made = (odometer){0};
    for (int k = 0; k < OPERANDS; ++k) {
        int64_t step = 1;
        for (int axis = call->views[k].rank; axis-- > 0;) {
            int *slot = &slots[call->labels[k][axis] - 'a'];
            *slot = *slot ? *slot : ++made->count;
            made->extents[*slot - 1] = call->views[k].extents[axis];
            made->steps[*slot - 1][k] += step;
            step *= call->views[k].extents[axis];
        }
        any &= step > 0;
    }
    return any;
}

static bool odometer_next(odometer *of)
{
    for (int i = 0; i < of->count; ++i) {
        const bool carries = ++of->index[i] == of->extents[i];
        for (int k = 0; k < OPERANDS; ++k)
            of->at[k] += (carries ? 1 - of->extents[i] : 1) * of->steps[i][k];
        if (!carries)
            return true;
        of->index[i] = 0;
    }
    return false;
}

static total *plain_einsum(const einsum *call)
{
    const int64_t size = view_size(&call->views[C]);
    total *totals = test_allocate((size_t)size * sizeof *totals);
    number *values[OPERANDS];
    for (int k = 0; k < OPERANDS; ++k)
        values[k] = mirror_numbers(call->homes[k], &call->views[k]);
    odometer loop;
    for (bool more = odometer_start(&loop, call); more; more = odometer_next(&loop)) {
        const number x = values[A][loop.at[A]], y = values[B][loop.at[B]];
        totals[loop.at[C]].value += x * y;
        totals[loop.at[C]].scale += magnitude_of(x) * magnitude_of(y);
    }
    const number alpha = scalar_value(call, 0), beta = scalar_value(call, 1);
    for (int64_t i = 0; i < size; ++i) {
        const number old = beta == 0 ? 0 : beta * values[C][i];
        totals[i] = (total){alpha * totals[i].value + old,
                            magnitude_of(alpha) * totals[i].scale + magnitude_of(old)};
    }
    for (int k = 0; k < OPERANDS; ++k)
        free(values[k]);
    return totals;
}

static void check_values(uni20_stream *stream, const einsum *call, const total *want)
{
    const uni20_tensor *c = &call->views[C];
    void *array = test_allocate(view_bytes(c));
    CHECK_OK(uni20_download(stream, array, *c));
    for (int64_t i = 0, size = view_size(c); i < size; ++i) {
        const number got = element_get(array, c->dtype, i);
        if (!(magnitude_of(got - want[i].value) <= 16 * epsilon_of(c->dtype) * want[i].scale)) {
            FAIL("element %" PRId64 " is %Lg%+Lgi, not %Lg%+Lgi", i, creall(got), cimagl(got),
                 creall(want[i].value), cimagl(want[i].value));
            break;
        }
    }
    mirror_write(call->homes[C], c, array);
    free(array);
    for (int k = 0; k < OPERANDS; ++k)
        CHECK(arena_matches(call->homes[k]));
}

static struct {
    effort seen;
    uintptr_t c_begin, c_bytes;
} watch;

enum {
    LEAST_WORKSPACE = 4 << 20
};

static void note_touch(const void *start, size_t bytes, bool write)
{
    if (!write || bytes >= LEAST_WORKSPACE)
        return;
    ++watch.seen.launches;
    if ((uintptr_t)start - watch.c_begin >= watch.c_bytes && bytes != UNI20__SCRATCH_BYTES)
        watch.seen.packed_bytes += (int64_t)bytes;
}

static void start_watching(const arena *c)
{
    uni20_access access;
    CHECK_OK(uni20_acquire_read_access_sync(&access, c->whole));
    watch.c_begin = (uintptr_t)access.span.data;
    CHECK_OK(uni20_release(&access));
    watch.c_bytes = view_bytes(&c->whole);
    watch.seen = (effort){0};
    watch_ranges(note_touch);
}

static uni20_status call_with_arrays(uni20_stream *stream, const einsum *call)
{
    int labels[OPERANDS][UNI20_MAX_RANK];
    for (int k = 0; k < OPERANDS; ++k)
        for (int axis = 0; axis < call->views[k].rank; ++axis)
            labels[k][axis] = 1000003 * (call->labels[k][axis] - 'd');
    return uni20_contract_arrays(stream, call->views[C], call->scalars[0], call->views[A],
                                 call->views[B], call->scalars[1], labels[C], labels[A], labels[B]);
}

effort check_einsum(uni20_stream *stream, const einsum *call)
{
    char text[sizeof call->labels + sizeof ",->"];
    (void)snprintf(text, sizeof text, "%s,%s->%s", call->labels[A], call->labels[B],
                   call->labels[C]);
    total *want = plain_einsum(call);
    start_watching(call->homes[C]);
    CHECK_OK(call->as_arrays
                 ? call_with_arrays(stream, call)
                 : uni20_contract(stream, call->views[C], call->scalars[0], call->views[A],
                                  call->views[B], call->scalars[1], text));
    watch_ranges(NULL);
    check_values(stream, call, want);
    free(want);
    if (tap_failed()) {
        tap_note("in %s", text);
        for (int k = 0; k < OPERANDS; ++k)
            view_note(k == C ? "c" : k == A ? "a" : "b", &call->views[k]);
    }
    return watch.seen;
}

uni20_tensor dense_view(arena *made, rng *random, uni20_stream *stream, uni20_dtype dtype,
                        const shape *of)
{
    *made = arena_create(random, stream, dtype, shape_size(of));
    return uni20_reshape(made->whole, of->rank, of->extents, UNI20_ROW_MAJOR);
}

effort check_dense(uni20_stream *stream, uni20_dtype dtype, const char *text, const char *extents)
{
    static const int order[] = {A, B, C};
    rng random = {1};
    arena arenas[OPERANDS];
    einsum call = {.scalars = {{.re = 1}}};
    for (int i = 0; i < OPERANDS; ++i) {
        const int k = order[i];
        shape of = {0};
        for (; *text >= 'a' && *text <= 'z'; ++text) {
            call.labels[k][of.rank] = *text;
            of.extents[of.rank++] = strtoll(strchr(extents, *text) + 2, NULL, 10);
        }
        call.homes[k] = &arenas[k];
        call.views[k] = dense_view(&arenas[k], &random, stream,
                                   *text == '\'' ? uni20_dtype_real(dtype) : dtype, &of);
        if (*text == '*')
            call.views[k] = uni20_conj(call.views[k]);
        text += strspn(text, "*'");
        text += *text == ',' ? 1 : strspn(text, "->");
    }
    const effort seen = check_einsum(stream, &call);
    for (int k = 0; k < OPERANDS; ++k)
        arena_destroy(&arenas[k]);
    return seen;
}
