#include "values.h"

#include <stdlib.h>

#include "tests/support/tap.h"

recipe recipe_of_kind(int kind, uint64_t seed)
{
    return (recipe){kind % 2 == 1, (uni20_dtype)(UNI20_F32 + kind / 2), seed};
}

bool is_single(uni20_dtype dtype)
{
    return uni20_dtype_real(dtype) == UNI20_F32;
}

int parts_of(uni20_dtype dtype)
{
    return uni20_dtype_is_complex(dtype) ? 2 : 1;
}

uni20_status fill_by(recipe how, uni20_stream *stream, uni20_tensor out)
{
    return how.normal ? uni20_random_normal(stream, out, how.seed)
                      : uni20_random_uniform(stream, out, how.seed);
}

double *numbers_of(uni20_stream *stream, uni20_tensor view)
{
    const size_t count = (size_t)(uni20_tensor_size(view) * parts_of(view.dtype));
    double *numbers = calloc(count + 1, sizeof *numbers);
    float *singles = calloc(count + 1, sizeof *singles);
    if (!numbers || !singles)
        tap_bail_out("out of memory");
    CHECK_OK(uni20_download(stream, is_single(view.dtype) ? (void *)singles : numbers, view));
    for (size_t i = 0; is_single(view.dtype) && i < count; ++i)
        numbers[i] = singles[i];
    free(singles);
    return numbers;
}

double *numbers_by(recipe how, uni20_stream *stream, int64_t count)
{
    const int64_t size = count / parts_of(how.dtype);
    uni20_tensor x = UNI20_EMPTY;
    CHECK_OK(uni20_tensor_create(&x, stream, how.dtype, 1, &size, UNI20_ROW_MAJOR));
    CHECK_OK(fill_by(how, stream, x));
    double *numbers = numbers_of(stream, x);
    CHECK_OK(uni20_tensor_destroy(&x));
    return numbers;
}
