#include "ops/map/map_host.h"

#include "plan/tile_shape.h"

enum {
    TILE_BYTES = 8192, /* of one operand: a few such tiles fit in a first-level cache */
    SHORT_LINE = 8     /* below this, the call costs more than the elements */
};

/* A position in a box, and each operand's address there. */
typedef struct cursor {
    int64_t indices[UNI20_MAX_RANK];
    char **data;
} cursor;

/* Moves by `steps` through a box of `limits`. At its end, returns to the start and gives false. */
static bool advance(cursor *at, const uni20__loop *loop, const int *steps, const int64_t *limits)
{
    for (int a = 0; a < loop->rank; ++a) {
        const bool fits = at->indices[a] + steps[a] < limits[a];
        const int64_t move = fits ? steps[a] : -at->indices[a];
        at->indices[a] += move;
        for (int k = 0; k < loop->operands; ++k)
            at->data[k] += move * loop->axes[a].strides[k];
        if (fits)
            return true;
    }
    return false;
}

/* The output's fastest axis, unless that is short and another is longer. */
static int pick_line_axis(const uni20__tile_shape *shape, int rank)
{
    int best = 0;
    for (int a = 1; a < rank && shape->lengths[best] < SHORT_LINE; ++a)
        if (shape->lengths[a] > shape->lengths[best])
            best = a;
    return best;
}

static void run_tiles(const uni20__map_work *work, uni20__map_line *line)
{
    const uni20__loop *loop = &work->loop;
    uni20__tile_shape shape;
    uni20__tile_shape_choose(&shape, loop, TILE_BYTES / uni20__loop_widest(loop));
    const int along = pick_line_axis(&shape, loop->rank);
    line->axis = loop->axes[along];

    int64_t extents[UNI20_MAX_RANK], lengths[UNI20_MAX_RANK];
    int line_steps[UNI20_MAX_RANK];
    for (int a = 0; a < loop->rank; ++a) {
        extents[a] = loop->axes[a].extent;
        line_steps[a] = a == along ? shape.lengths[a] : 1;
    }
    cursor tile = {.data = line->arguments.data};
    cursor within = tile;
    do {
        for (int a = 0; a < loop->rank; ++a) {
            const int64_t left = extents[a] - tile.indices[a];
            lengths[a] = left < shape.lengths[a] ? left : shape.lengths[a];
            if (a == along)
                line->axis.extent = lengths[a];
        }
        do
            work->routine(line);
        while (advance(&within, loop, line_steps, lengths));
    } while (advance(&tile, loop, shape.lengths, extents));
}

static void run(const void *params)
{
    const uni20__map_work *work = params;
    uni20__map_line line = {.arguments = work->arguments, .axis = work->loop.axes[0]};
    if (work->loop.rank == 1)
        work->routine(&line);
    else
        run_tiles(work, &line);
}

uni20__launch uni20__map_host_launch(const uni20__map_work *work)
{
    const size_t axes_size = (size_t)work->loop.rank * sizeof *work->loop.axes;
    return (uni20__launch){.routine = run,
                           .params = work,
                           .params_size = offsetof(uni20__map_work, loop.axes) + axes_size};
}
