/* Tensors as text. */
#include <math.h>
#include <stdlib.h>

#include <uni20/uni20.h>

#include "tests/support/support.h"
#include "tests/support/views.h"

static void check_text(uni20_stream *stream, uni20_tensor x, const char *want)
{
    char *text = NULL;
    size_t length = 0;
    FILE *file = open_memstream(&text, &length);
    CHECK_OK(uni20_print(stream, file, x));
    CHECK_EQ(fclose(file), 0);
    CHECK_STR(text, want);
    free(text);
}

TEST(values_are_nested_by_axis)
{
    uni20_stream *s = test_stream();
    check_text(s, counting_tensor(s, UNI20_F32, 0, NULL), "f32 ()\n0\n");
    check_text(s, counting_tensor(s, UNI20_F64, EXTENTS(2, 0)), "f64 (2, 0)\n[]\n");
    check_text(s, counting_tensor(s, UNI20_F64, EXTENTS(8)), "f64 (8)\n[0, 1, 2, 3, 4, 5, 6, 7]\n");
    check_text(s, counting_tensor(s, UNI20_F32, EXTENTS(2, 2, 1)),
               "f32 (2, 2, 1)\n[[[0],\n  [1]],\n [[2],\n  [3]]]\n");
    check_text(s, counting_tensor(s, UNI20_C64, EXTENTS(2)), "c64 (2)\n[0+1i, 2+3i]\n");
    check_text(s, uni20_adjoint(counting_tensor(s, UNI20_C128, EXTENTS(2, 2))),
               "c128 (2, 2)\n[[0-1i, 4-5i],\n [2-3i, 6-7i]]\n");
}

TEST(numbers_read_back_as_themselves)
{
    uni20_stream *s = test_stream();
    const uni20_tensor x = counting_tensor(s, UNI20_F32, EXTENTS(4));
    const uni20_tensor y = counting_tensor(s, UNI20_F64, EXTENTS(3));
    CHECK_OK(uni20_upload(s, x, (float[]){0.1F, 1.0F / 3, -INFINITY, NAN}));
    CHECK_OK(uni20_upload(s, y, (double[]){0.1, 0.1 + 0.2, -1e-300}));
    check_text(s, x, "f32 (4)\n[0.1, 0.33333334, -inf, nan]\n");
    check_text(s, y, "f64 (3)\n[0.1, 0.30000000000000004, -1e-300]\n");
}

TEST(a_large_tensor_shows_the_ends_of_its_long_axes)
{
    uni20_stream *s = test_stream();
    const uni20_tensor x = counting_tensor(s, UNI20_F32, EXTENTS(1000, 2));
    check_text(s, uni20_transpose(uni20_reverse(x, 0)),
               "f32 (2, 1000)\n[[1998, 1996, 1994, ..., 4, 2, 0],\n"
               " [1999, 1997, 1995, ..., 5, 3, 1]]\n");
    check_text(s, uni20_broadcast(uni20_select(x, 0, 1), EXTENTS(1000000000000, 2)),
               "f32 (1000000000000, 2)\n[[2, 3],\n [2, 3],\n [2, 3],\n ...,\n"
               " [2, 3],\n [2, 3],\n [2, 3]]\n");
}

TEST(a_print_that_cannot_be_done_says_why)
{
    uni20_stream *s = test_stream();
    const uni20_tensor x = counting_tensor(s, UNI20_F32, EXTENTS(100));
    char text[8] = "";
    FILE *file = fmemopen(text, sizeof text, "w");
    uni20_access held;
    CHECK_FAILS(uni20_print(s, NULL, x), UNI20_ERROR_NULL_ARGUMENT, "file");
    CHECK_FAILS(uni20_print(NULL, file, x), UNI20_ERROR_NULL_ARGUMENT, "stream");
    CHECK_FAILS(uni20_print(s, file, uni20_imag(x)), UNI20_ERROR_DTYPE, "uni20_imag");
    CHECK_OK(uni20_acquire_write_access_sync(&held, x));
    CHECK_FAILS(uni20_print(s, file, x), UNI20_ERROR_BUSY, "tensor");
    CHECK_OK(uni20_release(&held));
    CHECK_EQ(ftell(file), 0);
    CHECK_FAILS(uni20_print(s, file, x), UNI20_ERROR_IO, "file cannot be written");
    (void)fclose(file);
}
