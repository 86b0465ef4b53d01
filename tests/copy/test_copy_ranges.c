/* The ranges that launches list. */
#include <uni20/uni20.h>

#include "tests/support/ranges.h"
#include "tests/support/support.h"
#include "tests/support/views.h"

typedef struct touch {
    const void *start;
    size_t bytes;
    bool write;
} touch;

static touch touches[4];
static int touch_count;

static void note_touch(const void *start, size_t bytes, bool write)
{
    if (CHECK(touch_count < COUNT_OF(touches)))
        touches[touch_count++] = (touch){start, bytes, write};
}

/* Gives the address of x. */
static const float *watch(uni20_tensor x)
{
    uni20_read_access_f32 access;
    CHECK_OK(uni20_acquire_read_access_sync(&access, x));
    const float *data = access.span.data;
    CHECK_OK(uni20_release(&access));
    touch_count = 0;
    watch_ranges(note_touch);
    return data;
}

static bool touched(int i, const void *start, size_t floats, bool write)
{
    return touches[i].start == start && touches[i].bytes == floats * sizeof(float) &&
           touches[i].write == write;
}

TEST(a_launch_reports_the_reach_of_each_operand)
{
    uni20_stream *stream = test_stream();
    const uni20_tensor x = counting_tensor(stream, UNI20_F32, EXTENTS(32));
    const float *data = watch(x);
    CHECK_OK(uni20_copy(stream, uni20_slice(x, 0, 1, 8, 3), uni20_slice(x, 0, 20, 15, -2)));
    CHECK_OK(uni20_fill(stream, uni20_slice(x, 0, 3, 3, 1), 1.0F));
    CHECK_OK(uni20_fill(stream, uni20_slice(x, 0, 8, 24, 1), 1.0F));
    CHECK_EQ(touch_count, 3);
    CHECK(touched(0, data + 1, 7, true));
    CHECK(touched(1, data + 16, 5, false));
    CHECK(touched(2, data + 8, 16, true));
}

TEST(a_staged_copy_reports_its_temporary_too)
{
    uni20_stream *stream = test_stream();
    const uni20_tensor x = counting_tensor(stream, UNI20_F32, EXTENTS(3, 3));
    const float *data = watch(x);
    CHECK_OK(uni20_copy(stream, x, uni20_transpose(x)));
    const void *temporary = touches[0].start;
    CHECK_EQ(touch_count, 4);
    CHECK(temporary != data && touched(0, temporary, 9, true));
    CHECK(touched(1, data, 9, false));
    CHECK(touched(2, data, 9, true));
    CHECK(touched(3, temporary, 9, false));
}
