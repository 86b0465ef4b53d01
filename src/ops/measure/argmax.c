/* The position of the largest magnitude. Each block finds its own peak, and the calling thread the
 * highest of those. */
#include <uni20/measure.h>

#include <uni20/config.h>

#include "ops/measure/argmax.h"
#include "ops/measure/search.h"

enum {
    MOST_BLOCKS = 1024
};

static uni20_status find(uni20__op *op, int64_t *index, const uni20__placed *x)
{
    uni20__argmax params;
    uni20__rows_init(&params.rows, x);
    const int64_t wanted =
        uni20__op_on_gpu(op) ? uni20__divide_up(params.rows.count, UNI20__ROW_WARPS) : 1;
    const unsigned blocks = wanted < MOST_BLOCKS ? (unsigned)wanted : MOST_BLOCKS;
    const int64_t bytes = (int64_t)(blocks * sizeof *params.peaks);
    uni20__own_view *memory = NULL;
    uni20_status status = uni20__op_memory(op, &memory, bytes);
    uni20__op_reads(op, x);
    if (status || (status = uni20__op_lease(op)))
        return status;

    params.peaks = (uni20__peak *)memory->placed.data;
    const int instance = (int)x->view->dtype - UNI20_F32;
    const uni20__launch launch = {
#if UNI20_WITH_CUDA
        .kernel = uni20__argmax_kernels[instance],
#endif
        .routine = uni20__argmax_routines[instance],
        .params = &params,
        .params_size = sizeof params,
        .blocks = blocks,
    };
    uni20__peak peaks[MOST_BLOCKS], highest = uni20__no_peak();
    status = uni20__search_launch(op, launch, &params.rows, memory);
    if ((status = uni20__search_download(op, status, peaks, memory, bytes)))
        return status;
    for (unsigned block = 0; block < blocks; ++block)
        highest = uni20__higher_peak(highest, peaks[block]);
    *index = highest.index;
    return UNI20_OK;
}

uni20_status uni20_argmax_abs(uni20_stream *stream, int64_t *index, uni20_tensor x)
{
    uni20__op op;
    uni20__placed placed;
    int64_t found = 0;
    uni20_status status = uni20__op_begin(&op, __func__, stream);
    if (!status && !(status = uni20__search_check(&placed, &op, &x, index, 1, "index")))
        status = find(&op, &found, &placed);
    if (!(status = uni20__op_end(&op, status)))
        *index = found;
    return status;
}
