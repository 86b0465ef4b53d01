/* Scenarios for making and destroying buffers and tensors. */
#include "core/device/device.h"
#include "sweep.h"

enum {
    PARTS = 4,
    /* More than a new ledger has room for. */
    READERS = 5
};

static const int64_t extents[] = {SUBJECT_EXTENT, SUBJECT_EXTENT};
static const int64_t strides[] = {1, SUBJECT_EXTENT};

static void attempt_create(void)
{
    uni20_stream *stream = main_stream();
    uni20_buffer *buffer = &blank_subject()->plain;
    uni20_status status = ATTEMPT(uni20_buffer_create(buffer, stream, SUBJECT_BYTES, 1));
    CHECK_OUTPUT(status, buffer->id);
}

SCENARIO(uni20_buffer_create, plain)
{
    attempt_create();
}

SCENARIO(uni20_buffer_create, poisoned)
{
    device_of(HOME)->poison = true;
    attempt_create();
}

SCENARIO(uni20_buffer_create, beside_a_destroyed_one)
{
    CHECK_OK(uni20_tensor_destroy(&busy_subject(HOME)->tensor));
    attempt_create();
}

SCENARIO(uni20_buffer_create, from_a_destroyed_one)
{
    subject *x = busy_subject(HOME);
    lease_and_work(main_stream(), x->tensor.buffer, true);
    CHECK_OK(uni20_tensor_destroy(&x->tensor));
    attempt_create();
}

static void count_deletion(void *deletions)
{
    ++*(int *)deletions;
}

SCENARIO(uni20_buffer_wrap, with_a_deleter)
{
    static int deletions, wraps;
    CHECK_EQ(deletions, wraps); /* as the last trial left them */
    void *memory = pinned_array();
    uni20_wrap_options options = {sizeof options, count_deletion, &deletions, NULL, 0, false};
    uni20_buffer *buffer = &blank_subject()->plain;
    uni20_status status =
        ATTEMPT(uni20_buffer_wrap(buffer, device_of(HOME), memory, SUBJECT_BYTES, 1, &options));
    CHECK_OUTPUT(status, buffer->id);
    CHECK_EQ(deletions, wraps);
    wraps += status == UNI20_OK;
}

/* A wrap that fails must leave the earlier one's work for the next to inherit. */
static void attempt_wrap_after_readers(side where)
{
    void *memory = pinned_array();
    uni20_buffer old = UNI20_EMPTY;
    CHECK_OK(uni20_buffer_wrap(&old, device_of(where), memory, SUBJECT_BYTES, 1, NULL));
    for (int i = 0; i < READERS; ++i)
        lease_and_work(new_stream(where), old, false);
    CHECK_OK(uni20_buffer_destroy(&old));
    uni20_buffer *buffer = &blank_subject()->plain;
    uni20_status status =
        ATTEMPT(uni20_buffer_wrap(buffer, device_of(HOME), memory, SUBJECT_BYTES, 1, NULL));
    CHECK_OUTPUT(status, buffer->id);
    if (status != UNI20_OK && status != UNI20_ERROR_DEVICE_FAILED)
        CHECK_OK(uni20_buffer_wrap(buffer, device_of(HOME), memory, SUBJECT_BYTES, 1, NULL));
}

SCENARIO(uni20_buffer_wrap, inheriting_a_long_ledger)
{
    attempt_wrap_after_readers(HOME);
}

SCENARIO_IF(needs_cuda, uni20_buffer_wrap, after_the_other_kind)
{
    attempt_wrap_after_readers(FOREIGN);
}

SCENARIO(uni20_buffer_partition, in_four)
{
    subject *x = busy_buffer(HOME);
    const int64_t sizes[PARTS] = {1, 2, 3, 4};
    uni20_buffer parts[PARTS] = {0};
    uni20_status status = ATTEMPT(uni20_buffer_partition(parts, x->plain, PARTS, NULL, sizes));
    CHECK_OUTPUT(status, parts[0].id | parts[PARTS - 1].id);
    if (status != UNI20_OK)
        CHECK_OK(uni20_buffer_partition(parts, x->plain, PARTS, NULL, sizes));
    lease_and_work(main_stream(), parts[1], true);
}

SCENARIO(uni20_buffer_destroy, with_work_left)
{
    subject *x = busy_buffer(HOME);
    x->tensor = (uni20_tensor){0};
    ATTEMPT(uni20_buffer_destroy(&x->plain), .never_fails = true);
    CHECK(!x->plain.id);
}

SCENARIO(uni20_buffer_get_properties, of_a_busy_one)
{
    uni20_buffer_properties found = {.struct_size = sizeof found};
    subject *x = busy_buffer(HOME);
    ATTEMPT(uni20_buffer_get_properties(&found, x->plain), .never_fails = true);
}

SCENARIO(uni20_buffer_set_name, of_a_busy_one)
{
    subject *x = busy_buffer(HOME);
    ATTEMPT(uni20_buffer_set_name(x->plain, "psi"), .never_fails = true);
}

SCENARIO(uni20_tensor_create, dense)
{
    uni20_stream *stream = main_stream();
    uni20_tensor *x = &blank_subject()->tensor;
    uni20_status status =
        ATTEMPT(uni20_tensor_create(x, stream, UNI20_F64, 2, extents, UNI20_ROW_MAJOR));
    CHECK_OUTPUT(status, x->rank);
}

SCENARIO(uni20_tensor_create_strided, by_columns)
{
    uni20_stream *stream = main_stream();
    uni20_tensor *x = &blank_subject()->tensor;
    uni20_status status =
        ATTEMPT(uni20_tensor_create_strided(x, stream, UNI20_F64, 2, extents, strides));
    CHECK_OUTPUT(status, x->rank);
}

SCENARIO(uni20_tensor_wrap, pinned_memory)
{
    void *memory = pinned_array();
    uni20_tensor *x = &blank_subject()->tensor;
    uni20_status status = ATTEMPT(
        uni20_tensor_wrap(x, device_of(HOME), memory, UNI20_F64, 2, extents, strides, NULL));
    CHECK_OUTPUT(status, x->rank);
}

SCENARIO(uni20_tensor_destroy, once_its_work_is_over)
{
    subject *x = busy_subject(HOME);
    lease_and_work(main_stream(), x->tensor.buffer, true);
    CHECK_OK(uni20_stream_synchronize(main_stream()));
    ATTEMPT(uni20_tensor_destroy(&x->tensor), .never_fails = true);
    CHECK(!x->tensor.buffer.id);
}

SCENARIO(uni20_tensor_check, of_a_busy_one)
{
    subject *x = busy_subject(HOME);
    ATTEMPT(uni20_tensor_check(x->tensor), .never_fails = true);
}

SCENARIO(uni20_dense_strides, of_a_matrix)
{
    int64_t found[2];
    ATTEMPT(uni20_dense_strides(found, 2, extents, UNI20_ROW_MAJOR), .never_fails = true);
}
