#include "linalg/products/cut.h"

#include <inttypes.h>

#include <uni20/config.h>

enum {
    /* An output needs this many rows and columns to gain from large tiles. */
    LEAST_LARGE_EXTENT = 48,
    /* These two count for each multiprocessor. With fewer large tiles, small ones keep more of the
     * GPU busy. No more small outputs than that are not worth a launch of their own. */
    LEAST_LARGE_TILES = 1,
    MOST_STRAGGLERS = 4,
    STATIC_SHARED_BYTES = 2048,
    PLAIN_SHARED_BYTES = 48 * 1024
};

static const uni20__products_kernel host_tiles = {.rows = UNI20__SMALL_TILE_EDGE,
                                                  .columns = UNI20__SMALL_TILE_EDGE};

static int64_t count_tiles(const uni20__products_kernel *kernel, int64_t m, int64_t n)
{
    return m > 0 && n > 0 ? uni20__divide_up(m, kernel->rows) * uni20__divide_up(n, kernel->columns)
                          : 0;
}

int64_t uni20__products_most_tiles(int64_t m, int64_t n)
{
    return count_tiles(&host_tiles, m, n);
}

/* Leaves the large kernel NULL if the device has none. */
static void find_kernels(uni20__products_cut *cut, const uni20_device_properties *device,
                         uni20_dtype dtype)
{
    cut->small.kernel = &host_tiles;
#if UNI20_WITH_CUDA
    if (device->kind != UNI20_DEVICE_CUDA)
        return;
    const uni20__products_kernel *large = &uni20__products_large_kernels[dtype - UNI20_F32];
    cut->small.kernel = &uni20__products_small_kernels[dtype - UNI20_F32];
    if (large->address && large->shared_bytes + STATIC_SHARED_BYTES <= device->shared_bytes)
        cut->large.kernel = large;
#else
    (void)device;
    (void)dtype;
#endif
}

static int64_t shorter_side(const uni20__products_output *output)
{
    return output->m < output->n ? output->m : output->n;
}

/* Gives the shorter side from which an output gets large tiles. */
static int64_t choose_threshold(const uni20__products_kernel *large, int64_t processors,
                                const uni20__products_output *outputs, int64_t count)
{
    int64_t tiles = 0, stragglers = 0;
    for (int64_t i = 0; large && i < count; ++i) {
        if (shorter_side(&outputs[i]) >= LEAST_LARGE_EXTENT)
            tiles += count_tiles(large, outputs[i].m, outputs[i].n);
        else
            stragglers += count_tiles(large, outputs[i].m, outputs[i].n);
    }
    if (tiles < LEAST_LARGE_TILES * processors)
        return INT64_MAX;
    return stragglers <= MOST_STRAGGLERS * processors ? 0 : LEAST_LARGE_EXTENT;
}

static uni20_status append_tiles(struct uni20__products_part *part, uni20__ragged_table *table,
                                 const uni20__products_output *output)
{
    const int64_t count = count_tiles(part->kernel, output->m, output->n);
    if (count > INT32_MAX - part->count)
        return uni20__fail(UNI20_ERROR_OVERFLOW,
                           "the blocks of c make at least %" PRId64 " tiles: too many for a launch",
                           count + part->count);
    uni20__products_tile tile = {.first_term = output->first_term,
                                 .term_count = output->term_count};
    for (int64_t i = 0; i < count; ++i) {
        uni20__ragged_append(table, UNI20__PRODUCTS_TILES, &tile, sizeof tile);
        if ((int64_t)++tile.row * part->kernel->rows >= output->m) {
            tile.row = 0;
            ++tile.column;
        }
    }
    part->count += (uint32_t)count;
    return table->status;
}

static uni20__launch describe(uni20__launch launch, const struct uni20__products_part *part)
{
    launch.kernel = part->kernel->address;
    launch.blocks = part->count;
    launch.threads = part->kernel->threads;
    launch.shared_bytes = part->kernel->shared_bytes;
    return launch;
}

uni20_status uni20__products_cut_up(uni20__products_cut *cut, uni20__ragged_table *table,
                                    uni20_device *device, uni20_dtype dtype,
                                    const uni20__products_output *outputs, int64_t count)
{
    const uni20_device_properties *properties = uni20__device_properties(device);
    *cut = (uni20__products_cut){.first = table->arrays[UNI20__PRODUCTS_TILES].used /
                                          sizeof(uni20__products_tile)};
    find_kernels(cut, properties, dtype);
    const int64_t threshold =
        choose_threshold(cut->large.kernel, properties->processors, outputs, count);
    uni20_status status = UNI20_OK;
    for (int64_t i = 0; cut->large.kernel && i < count && !status; ++i)
        if (shorter_side(&outputs[i]) >= threshold)
            status = append_tiles(&cut->large, table, &outputs[i]);
    for (int64_t i = 0; i < count && !status; ++i)
        if (shorter_side(&outputs[i]) < threshold)
            status = append_tiles(&cut->small, table, &outputs[i]);
    if (status || cut->large.count == 0 ||
        cut->large.kernel->shared_bytes + STATIC_SHARED_BYTES <= PLAIN_SHARED_BYTES)
        return status;
    int resident;
    const uni20__launch launch = describe((uni20__launch){0}, &cut->large);
    return uni20__kernel_prepare(&resident, device, &launch);
}

uni20_status uni20__products_launch(const uni20__op *op, uni20_dtype dtype,
                                    const uni20__products_cut *cut, uni20__products_params params,
                                    uni20__launch launch)
{
    const struct uni20__products_part *parts[] = {&cut->large, &cut->small};
    size_t first = cut->first;
    const uni20__products_tile *tiles = params.tiles;
    launch.params = &params;
    launch.params_size = sizeof params;
    uni20_status status = UNI20_OK;
    for (int i = 0; i < 2 && !status; first += parts[i++]->count) {
        if (parts[i]->count == 0)
            continue;
        launch.routine = uni20__products_routines[dtype - UNI20_F32];
        params.tiles = tiles + first;
        params.count = parts[i]->count;
        launch = describe(launch, parts[i]);
        status = uni20__op_launch(op, &launch);
    }
    return status;
}
