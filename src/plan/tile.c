#include <uni20/kernel/tile.h>

#include <string.h>

#include "plan/tile_layout.h"
#include "plan/tile_sweep.h"

enum {
    TILE_BYTES = 16384,   /* of one operand */
    STAGED_BYTES = 32768, /* of all staged operands, before padding */
    FEW_TILES = 256       /* below this, smaller tiles keep more multiprocessors busy */
};

/* What the tables are made from. */
typedef struct draft {
    const uni20__loop *loop;
    int capacity;
    uni20__tile_shape shape;
    uni20__tile_layout layout;
    uint32_t units[UNI20_MAX_RANK]; /* the lowest bit of each axis's field in a slot's indices */
} draft;

/* The bits that the numbers below `count` need. */
static void assign_fields(uni20__tile_grid *grid, draft *d)
{
    int bit = 0;
    grid->bias = 0;
    grid->guards = UNI20__TILE_SPARE_ROW;
    for (int a = 0; a < d->loop->rank; ++a) {
        const uint32_t length = (uint32_t)d->shape.lengths[a];
        d->units[a] = 0;
        if (length == 1)
            continue;
        const int width = length == 2 ? 1 : (int)uni20__bits_below(2 * length - 2);
        d->units[a] = UINT32_C(1) << bit;
        grid->bias += ((UINT32_C(1) << width) - length) << bit;
        grid->guards |= UINT32_C(1) << (bit + width);
        bit += width + 1;
    }
}

static void add_column_axis(uni20__tile_walk *walk, uni20__tile_slot step, uint32_t length)
{
    walk->column_divisors[walk->column_axes] = uni20__divisor32_of(length);
    walk->column_steps[walk->column_axes++] = step;
    walk->columns *= length;
}

static void add_row_axis(uni20__tile_walk *walk, uni20__tile_slot step, uint32_t length)
{
    for (uint32_t row = walk->rows; row < walk->rows * length; ++row)
        walk->row_slots[row] = uni20__tile_advance(walk->row_slots[row - walk->rows], step, 1);
    walk->rows *= length;
}

static uni20__tile_slot scale(uni20__tile_slot step, uint32_t times)
{
    return uni20__tile_advance((uni20__tile_slot){0}, step, times);
}

/* Gives the operand's fastest axes to the columns, and the others to the rows. The axis at which
 * the threads run out is shared between the two. Gives the rows before padding. */
static uint32_t plan_walk(uni20__tile_walk *walk, const draft *d, int operand)
{
    uint32_t room = UNI20__TILE_THREADS;
    walk->columns = walk->rows = 1;
    walk->column_axes = 0;
    walk->repeats = false;
    walk->row_slots[0] = (uni20__tile_slot){0};
    for (int i = 0; i < d->loop->rank; ++i) {
        const int axis = d->shape.orders[operand][i];
        const uint32_t length = (uint32_t)d->shape.lengths[axis];
        walk->repeats |= d->loop->axes[axis].strides[operand] == 0;
        if (length <= 1)
            continue;
        const uni20__tile_slot step = {d->loop->axes[axis].strides[operand],
                                       (uint32_t)d->layout.places[axis], d->units[axis]};
        const uint32_t across = length < room ? length : room;
        if (across > 1)
            add_column_axis(walk, step, across);
        if (across < length)
            add_row_axis(walk, scale(step, across), (length + across - 1) / across);
        room /= across;
    }
    const uint32_t rows = walk->rows;
    while (walk->rows % UNI20__TILE_ROW_BATCH != 0)
        walk->row_slots[walk->rows++] = (uni20__tile_slot){.indices = UNI20__TILE_SPARE_ROW};
    return rows;
}

static void add_grid_axis(uni20__tile_plan *plan, const draft *d, int axis, uint32_t count)
{
    const uni20__loop_axis *along = &d->loop->axes[axis];
    const int64_t length = d->shape.lengths[axis];

    plan->grid.axes[plan->grid.rank] = (uni20__tile_grid_axis){
        .count = uni20__divisor32_of(count),
        .trim = (uint32_t)(count * length - along->extent) * d->units[axis],
    };
    for (int k = 0; k < d->loop->operands; ++k)
        plan->walks[k].tile_steps[plan->grid.rank] = length * along->strides[k];
    plan->grid.tiles *= count;
    ++plan->grid.rank;
}

static bool plan_grid(uni20__tile_plan *plan, const draft *d)
{
    uint8_t sweep[UNI20_MAX_RANK];
    const int rank = uni20__tile_sweep(sweep, d->loop, &d->shape);
    plan->grid.tiles = 1;
    plan->grid.rank = 0;
    for (int i = 0; i < rank; ++i) {
        const int axis = sweep[i];
        const int64_t count = d->shape.counts[axis];
        if (count > INT32_MAX || count * plan->grid.tiles > INT32_MAX)
            return false;
        add_grid_axis(plan, d, axis, (uint32_t)count);
    }
    return true;
}

/* Whether an input has the output's order in a layout that is made for another input's. */
static bool follows_output(const draft *d, int operand)
{
    bool contested = false;
    for (int k = 1; k < d->loop->operands; ++k)
        contested |= d->shape.distinct[k];
    return contested &&
           memcmp(d->shape.orders[operand], d->shape.orders[0], (size_t)d->loop->rank) == 0;
}

/* `steps` is the rows times the columns of the output's walk. It may take no more room than
 * padding may. */
static void plan_buffers(uni20__tile_plan *plan, const draft *d, int steps)
{
    plan->walks[0].serial = false;
    plan->shared_bytes = plan->walks[0].buffer = 0;
    for (int k = 1; k < d->loop->operands; ++k) {
        const bool serial = steps <= d->capacity + d->capacity / 4 && follows_output(d, k);
        const int size = serial && steps > d->layout.size ? steps : d->layout.size;
        const int bytes = size * d->loop->element_sizes[k];
        plan->walks[k].serial = serial;
        plan->walks[k].buffer = plan->shared_bytes;
        plan->shared_bytes += (uint32_t)((bytes + UNI20__VECTOR_BYTES - 1) & -UNI20__VECTOR_BYTES);
    }
}

static int pick_capacity(const uni20__loop *loop)
{
    int staged = 0;
    for (int k = 1; k < loop->operands; ++k)
        staged += loop->element_sizes[k];
    int capacity = TILE_BYTES / uni20__loop_widest(loop);
    while (capacity * staged > STAGED_BYTES ||
           (capacity > UNI20__TILE_THREADS * UNI20__TILE_ROW_BATCH &&
            loop->size < (int64_t)capacity * FEW_TILES))
        capacity /= 2;
    return capacity;
}

bool uni20__tile_plan_init(uni20__tile_plan *plan, const uni20__loop *loop)
{
    draft d;
    d.loop = loop;
    d.capacity = pick_capacity(loop);
    uni20__tile_shape_choose(&d.shape, loop, d.capacity);
    uni20__tile_layout_init(&d.layout, loop, &d.shape);
    assign_fields(&plan->grid, &d);
    const uint32_t rows = plan_walk(&plan->walks[0], &d, 0);
    plan->threads = plan->walks[0].columns;
    for (int k = 1; k < loop->operands; ++k) {
        plan_walk(&plan->walks[k], &d, k);
        if (plan->walks[k].columns > plan->threads)
            plan->threads = plan->walks[k].columns;
    }
    plan_buffers(plan, &d, (int)(rows * plan->walks[0].columns));
    return plan_grid(plan, &d);
}
