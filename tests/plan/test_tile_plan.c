/* The GPU's tile plans, carried out on the host a thread at a time, so that no GPU is needed. */
#include <stdlib.h>
#include <string.h>

#include "tests/support/random.h"
#include "tests/support/tap.h"
#include <uni20/kernel/tile.h>

enum {
    MOST_AXES = 14,
    MOST_ELEMENTS = 60000,
    SHARED_BYTES = 47 * 1024
};

/* The views have no memory: the tests compare offsets from `base`. */
typedef struct problem {
    int rank, operands;
    int64_t size;
    int64_t extents[MOST_AXES];
    int64_t strides[UNI20__MAX_OPERANDS][MOST_AXES];
    uni20__loop_operand views[UNI20__MAX_OPERANDS];
} problem;

/* The offset in each operand of one element. */
typedef struct visit {
    int64_t offsets[UNI20__MAX_OPERANDS];
} visit;

static _Alignas(16) char base[16];

static void draw_strides(problem *p, int operand, rng *random)
{
    int order[MOST_AXES] = {0};
    for (int a = 0; a < p->rank; ++a) {
        const int other = (int)rng_between(random, 0, a);
        order[a] = order[other];
        order[other] = a;
    }
    int64_t stride = 1;
    for (int i = 0; i < p->rank; ++i) {
        stride += rng_one_in(random, 6) ? rng_between(random, 1, 3) : 0;
        const bool broadcast = operand > 0 && rng_one_in(random, 10);
        p->strides[operand][order[i]] = broadcast ? 0 : rng_one_in(random, 6) ? -stride : stride;
        stride *= p->extents[order[i]];
    }
}

static void draw_problem(problem *p, rng *random)
{
    static const int64_t limits[] = {2, 3, 6, 20, 70, 300, 5000};
    p->operands = (int)rng_between(random, 1, UNI20__MAX_OPERANDS);
    p->rank = (int)rng_between(random, 0, rng_one_in(random, 3) ? MOST_AXES : 4);
    p->size = 1;
    for (int a = 0; a < p->rank; ++a) {
        const int64_t limit = limits[rng_between(random, 0, p->rank > 6 ? 2 : 6)];
        const int64_t extent = rng_between(random, 1 + limit / 3, limit);
        p->extents[a] = p->size * extent <= MOST_ELEMENTS ? extent : 1;
        p->size *= p->extents[a];
    }
    const int element_size = 4 << rng_between(random, 0, 2);
    for (int k = 0; k < p->operands; ++k) {
        draw_strides(p, k, random);
        const int size = rng_one_in(random, 5) ? 4 << rng_between(random, 0, 2) : element_size;
        p->views[k] = (uni20__loop_operand){base, p->strides[k], size};
    }
}

/* The shared memory of one block, and the elements that it has written. */
typedef struct block {
    const uni20__loop *loop;
    const uni20__tile_plan *plan;
    int64_t offsets[UNI20__MAX_OPERANDS];
    uint32_t bias;
    int64_t staged[SHARED_BYTES / 4]; /* the offset that each word was loaded from */
    visit *visits;
    int64_t count, capacity;
} block;

static int64_t *staged_at(block *b, int operand, uint32_t place, uint32_t serial)
{
    if (b->plan->walks[operand].serial)
        place = serial;
    const uint32_t size = (uint32_t)b->loop->element_sizes[operand];
    const uint32_t start = b->plan->walks[operand].buffer + place * size;
    if (start + size > b->plan->shared_bytes)
        tap_bail_out("place %u of operand %d lies outside shared memory", place, operand);
    return &b->staged[start / 4];
}

static void move(block *b, int operand, uni20__tile_slot slot, uint32_t serial)
{
    const int64_t offset = (intptr_t)b->loop->data[operand] - (intptr_t)base + slot.offset;
    if (operand > 0) {
        *staged_at(b, operand, slot.place, serial) = offset;
    } else if (b->count++ < b->capacity) {
        visit *v = &b->visits[b->count - 1];
        v->offsets[0] = offset;
        for (int k = 1; k < b->loop->operands; ++k)
            v->offsets[k] = *staged_at(b, k, slot.place, serial);
    }
}

/* Gives the number of elements moved. */
static int64_t walk(block *b, int operand)
{
    const uni20__tile_walk *w = &b->plan->walks[operand];
    const uni20__tile_slot first = {b->offsets[operand], 0, b->bias};
    int64_t moved = 0;
    for (uint32_t thread = 0; thread < b->plan->threads && thread < w->columns; ++thread) {
        const uni20__tile_slot top = uni20__tile_column(first, w, thread);
        for (uint32_t row = 0; row < w->rows; ++row) {
            const uni20__tile_slot slot = uni20__tile_advance(top, w->row_slots[row], 1);
            if ((slot.indices & b->plan->grid.guards) == 0) {
                move(b, operand, slot, row * w->columns + thread);
                ++moved;
            }
        }
    }
    return moved;
}

/* Loading no more elements than are written, an input loads none from outside its view. */
static void run_block(block *b, uint32_t number)
{
    b->bias =
        uni20__tile_locate(b->offsets, &b->plan->grid, b->plan->walks, b->loop->operands, number);
    memset(b->staged, 0x7f, 2 * (size_t)b->plan->shared_bytes);
    int64_t loaded = 0;
    for (int k = 1; k < b->loop->operands; ++k)
        loaded += walk(b, k);
    CHECK_EQ(loaded, walk(b, 0) * (b->loop->operands - 1));
}

static void visit_plainly(visit *visits, const problem *p)
{
    for (int64_t n = 0; n < p->size; ++n) {
        int64_t rest = n;
        for (int a = 0; a < p->rank; rest /= p->extents[a++])
            for (int k = 0; k < p->operands; ++k)
                visits[n].offsets[k] +=
                    rest % p->extents[a] * p->strides[k][a] * p->views[k].element_size;
    }
}

/* A total order, since no two visits write one element. */
static int by_output(const void *a, const void *b)
{
    const int64_t x = ((const visit *)a)->offsets[0], y = ((const visit *)b)->offsets[0];
    return (x > y) - (x < y);
}

static bool plan_fits(uni20__tile_plan *plan, uni20__loop *loop, const problem *p)
{
    uni20__loop_init(loop, p->rank, p->extents, p->views, p->operands);
    return CHECK(uni20__tile_plan_init(plan, loop)) && CHECK(plan->shared_bytes <= SHARED_BYTES) &&
           CHECK(plan->threads <= UNI20__TILE_THREADS);
}

static void check_against_a_plain_loop(const problem *p)
{
    static uni20__loop loop;
    static uni20__tile_plan plan;
    static block b;
    if (!plan_fits(&plan, &loop, p))
        return;
    const size_t size = (size_t)p->size;
    visit *got = calloc(2 * size, sizeof *got);
    if (!got)
        tap_bail_out("out of memory");
    visit *want = got + size;
    b = (block){.loop = &loop, .plan = &plan, .visits = got, .capacity = p->size};
    for (uint32_t number = 0; number < plan.grid.tiles; ++number)
        run_block(&b, number);
    visit_plainly(want, p);
    qsort(got, size, sizeof *got, by_output);
    qsort(want, size, sizeof *want, by_output);
    CHECK_EQ(b.count, p->size);
    CHECK(memcmp(got, want, size * sizeof *got) == 0);
    free(got);
}

static problem transposition(int64_t rows, int64_t columns)
{
    return (problem){.rank = 2,
                     .operands = 2,
                     .size = rows * columns,
                     .extents = {rows, columns},
                     .strides = {{columns, 1}, {1, rows}}};
}

static void view_as_floats(problem *p)
{
    for (int k = 0; k < p->operands; ++k)
        p->views[k] = (uni20__loop_operand){base, p->strides[k], sizeof(float)};
}

TEST(a_plan_visits_each_element_once_with_the_same_element_of_every_input)
{
    rng random = rng_start();
    for (int i = 0; i < 600 && !tap_failed(); ++i) {
        problem p;
        draw_problem(&p, &random);
        check_against_a_plain_loop(&p);
    }
}

TEST(the_largest_tiles_are_right_at_their_edges)
{
    for (int64_t rows = 1023; rows <= 1025; ++rows) {
        problem p = transposition(rows, 2050 - rows);
        view_as_floats(&p);
        check_against_a_plain_loop(&p);
    }
}

TEST(an_input_in_the_outputs_order_is_staged_serially_beside_a_transposed_one)
{
    static uni20__loop loop;
    static uni20__tile_plan plan;
    problem p = transposition(701, 503);
    p.operands = 3;
    memcpy(p.strides[2], p.strides[0], sizeof p.strides[2]);
    view_as_floats(&p);
    if (plan_fits(&plan, &loop, &p))
        CHECK(!plan.walks[1].serial && plan.walks[2].serial);
    check_against_a_plain_loop(&p);
}

TEST(a_vector_that_scales_rows_or_columns_is_marked_for_the_cache)
{
    static uni20__loop loop;
    static uni20__tile_plan plan;
    for (int axis = 0; axis < 2; ++axis) {
        problem p = {.rank = 2,
                     .operands = 3,
                     .size = 100 * 512,
                     .extents = {100, 512},
                     .strides = {{512, 1}, {512, 1}}};
        p.strides[2][axis] = 1;
        view_as_floats(&p);
        if (plan_fits(&plan, &loop, &p))
            CHECK(!plan.walks[1].repeats && plan.walks[2].repeats);
        check_against_a_plain_loop(&p);
    }
}

TEST(the_last_tile_of_two_to_the_forty_elements_ends_at_the_last_element)
{
    static uni20__loop loop;
    static uni20__tile_plan plan;
    static visit visits[UNI20__TILE_THREADS * UNI20__TILE_ROWS];
    static block b = {.loop = &loop, .plan = &plan, .visits = visits, .capacity = COUNT_OF(visits)};
    problem p = transposition((1 << 20) + 3, (1 << 20) + 5);
    view_as_floats(&p);
    if (!plan_fits(&plan, &loop, &p))
        return;
    run_block(&b, plan.grid.tiles - 1);
    qsort(visits, (size_t)b.count, sizeof *visits, by_output);
    CHECK_EQ(visits[b.count - 1].offsets[0], (p.size - 1) * 4);
    CHECK_EQ(visits[b.count - 1].offsets[1], (p.size - 1) * 4);
}

TEST(a_loop_of_more_tiles_than_a_launch_can_have_is_refused)
{
    static uni20__loop loop;
    static uni20__tile_plan plan;
    problem p = transposition(1 << 25, 1 << 25);
    view_as_floats(&p);
    uni20__loop_init(&loop, p.rank, p.extents, p.views, p.operands);
    CHECK(!uni20__tile_plan_init(&plan, &loop));
}

TEST(axes_merge_where_every_operand_allows_even_if_reversed)
{
    static char memory[2][2 * 3 * 4 * 8];
    const uni20__loop_operand views[] = {{memory[0] + 88, (int64_t[]){12, 0, -4, -1}, 8},
                                         {memory[1] + 176, (int64_t[]){1, 7, -8, -2}, 8}};
    uni20__loop loop;
    uni20__loop_init(&loop, 4, (int64_t[]){2, 1, 3, 4}, views, 2);
    CHECK_EQ(loop.rank, 2);
    CHECK_EQ(loop.axes[0].extent, 12);
    CHECK_EQ(loop.axes[0].strides[1], 16);
    CHECK_PTR(loop.data[0], memory[0]);
    CHECK_PTR(loop.data[1], memory[1]);
}
