/* Scenarios for fills, copies and transfers. */
#include "sweep.h"

static const double new_value = 100;

static uni20_tensor as_it_is(uni20_tensor x)
{
    return x;
}

/* Not dense in any order of its axes. */
static uni20_tensor repeated_row(uni20_tensor x)
{
    return uni20_broadcast(uni20_select(x, 0, 0), 2, x.extents);
}

typedef uni20_tensor view_of(uni20_tensor);

SCENARIO(uni20_fill, strided)
{
    subject *x = busy_subject(HOME);
    x->if_written = new_value;
    ATTEMPT(uni20_fill(main_stream(), uni20_reverse(x->tensor, 0), &new_value));
}

SCENARIO(uni20_fill, dense)
{
    subject *x = busy_subject(HOME);
    x->if_written = new_value;
    ATTEMPT(uni20_fill(main_stream(), x->tensor, new_value));
}

static void attempt_copy(side to, view_of *dst, side from, view_of *src)
{
    subject *y = busy_subject(to), *x = busy_subject(from);
    y->if_written = x->value;
    ATTEMPT(uni20_copy(main_stream(), dst(y->tensor), src(x->tensor)));
}

SCENARIO(uni20_copy, dense)
{
    attempt_copy(HOME, as_it_is, HOME, as_it_is);
}

SCENARIO(uni20_copy, strided)
{
    attempt_copy(HOME, as_it_is, HOME, uni20_transpose);
}

SCENARIO(uni20_copy, staged)
{
    subject *x = busy_subject(HOME);
    ATTEMPT(uni20_copy(main_stream(), x->tensor, uni20_transpose(x->tensor)));
}

SCENARIO_IF(needs_peer, uni20_copy, dense_from_a_peer)
{
    attempt_copy(HOME, as_it_is, PEER, as_it_is);
}

SCENARIO_IF(needs_peer, uni20_copy, packed_on_a_peer)
{
    attempt_copy(HOME, as_it_is, PEER, repeated_row);
}

SCENARIO_IF(needs_peer, uni20_copy, unpacked_on_a_peer)
{
    attempt_copy(PEER, uni20_transpose, HOME, as_it_is);
}

SCENARIO_IF(needs_cuda, uni20_copy, from_the_host_device)
{
    attempt_copy(HOME, uni20_transpose, FOREIGN, as_it_is);
}

SCENARIO_IF(needs_cuda, uni20_copy, to_the_host_device)
{
    attempt_copy(FOREIGN, as_it_is, HOME, uni20_transpose);
}

/* Without a completion to wait for, the caller may reuse the array at once, even after an error. */
static void check_array_is_free(const double *array, uni20_completion *done)
{
    if (!done || uni20_completion_wait(done, UNI20_FOREVER) == UNI20_OK)
        host_reuses(array);
}

static void attempt_upload(view_of *view, bool async)
{
    static double pageable[SUBJECT_SIZE];
    double *array = async ? pinned_array() : pageable;
    for (int i = 0; i < SUBJECT_SIZE; ++i)
        array[i] = new_value;
    subject *x = busy_subject(HOME);
    x->if_written = new_value;
    uni20_completion **done = completion_slot();
    uni20_status status =
        async ? ATTEMPT(uni20_upload_async(main_stream(), view(x->tensor), array, done))
              : ATTEMPT(uni20_upload(main_stream(), view(x->tensor), array));
    CHECK_EQ(*done != NULL, async && status == UNI20_OK);
    check_array_is_free(array, *done);
}

static void attempt_download(view_of *view, bool async)
{
    static double pageable[SUBJECT_SIZE];
    double *array = async ? pinned_array() : pageable;
    array[SUBJECT_SIZE - 1] = 0;
    subject *x = busy_subject(HOME);
    uni20_completion **done = completion_slot();
    uni20_status status =
        async ? ATTEMPT(uni20_download_async(main_stream(), array, view(x->tensor), done))
              : ATTEMPT(uni20_download(main_stream(), array, view(x->tensor)));
    CHECK_EQ(*done != NULL, async && status == UNI20_OK);
    check_array_is_free(array, *done);
    if (status == UNI20_OK && !the_platform.is_fake)
        CHECK(array[SUBJECT_SIZE - 1] == x->value);
}

#define TRANSFER_SCENARIOS(call, attempt, async)                                                   \
    SCENARIO(call, dense)                                                                          \
    {                                                                                              \
        attempt(as_it_is, async);                                                                  \
    }                                                                                              \
    SCENARIO(call, staged)                                                                         \
    {                                                                                              \
        attempt(uni20_transpose, async);                                                           \
    }

TRANSFER_SCENARIOS(uni20_upload, attempt_upload, false)
TRANSFER_SCENARIOS(uni20_upload_async, attempt_upload, true)
TRANSFER_SCENARIOS(uni20_download, attempt_download, false)
TRANSFER_SCENARIOS(uni20_download_async, attempt_download, true)

SCENARIO(uni20_print, staged)
{
    char text[4096];
    FILE *file = fmemopen(text, sizeof text, "w");
    subject *x = busy_subject(HOME);
    uni20_status status = ATTEMPT(uni20_print(main_stream(), file, uni20_transpose(x->tensor)));
    CHECK_OUTPUT(status, ftell(file));
    fclose(file);
}
