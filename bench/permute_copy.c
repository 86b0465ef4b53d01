#include "bench/permute_copy.h"

#include "bench/permute_check.h"

void permute_copy_create(permute_copy *copy, uni20_stream *stream, const permute_case *c,
                         uni20_dtype dtype)
{
    copy->stream = stream;
    BENCH_OK(
        uni20_tensor_create(&copy->source, stream, dtype, c->rank, c->extents, UNI20_ROW_MAJOR));
    copy->view = uni20_conj(uni20_permute(copy->source, c->rank, c->axes));
    BENCH_OK(uni20_tensor_create(&copy->target, stream, dtype, c->rank, copy->view.extents,
                                 UNI20_ROW_MAJOR));
    uni20_access source;
    BENCH_OK(uni20_acquire_write_access_async(&source, copy->source, stream));
    permute_scramble(uni20_stream_native(stream), source.span.data,
                     source.span.mapping.size * uni20_dtype_size(dtype) / 4);
    BENCH_OK(uni20_release(&source));
}

void permute_copy_run(void *context)
{
    const permute_copy *copy = context;
    BENCH_OK(uni20_copy(copy->stream, copy->target, copy->view));
}

void permute_copy_finish(permute_copy *copy, const char *name)
{
    const uni20_dtype dtype = copy->target.dtype;
    uni20_access target, view;
    BENCH_OK(uni20_acquire_read_access_async(&target, copy->target, copy->stream));
    BENCH_OK(uni20_acquire_read_access_async(&view, copy->view, copy->stream));
    if (!permute_matches(uni20_stream_native(copy->stream), target.span.data, &view.span,
                         uni20_dtype_size(dtype)))
        bench_fail("%s, %s: the copy is wrong", name, uni20_dtype_name(dtype));
    BENCH_OK(uni20_release(&view));
    BENCH_OK(uni20_release(&target));
    BENCH_OK(uni20_tensor_destroy(&copy->target));
    BENCH_OK(uni20_tensor_destroy(&copy->source));
}
