/* What an export describes, how it orders its consumer, and what is refused. */
#include <stdlib.h>
#include <string.h>

#include "parcel.h"
#include "tests/support/support.h"
#include "tests/support/views.h"

static uni20_tensor words(uint32_t value)
{
    return uni20_view(test_buffer(TEST_WORDS, value), UNI20_F32, 0, EXTENTS(TEST_WORDS), INT64S(1));
}

/* Finds each element as a consumer would, from the DLTensor alone. */
static bool consumer_sees(const DLTensor *seen, const char *want, int64_t count)
{
    const size_t size = seen->dtype.bits / 8;
    for (int64_t n = 0; n < count; ++n) {
        const char *address = (const char *)seen->data + seen->byte_offset;
        int64_t rest = n;
        for (int axis = seen->ndim - 1; axis >= 0; rest /= seen->shape[axis--])
            address += rest % seen->shape[axis] * seen->strides[axis] * (int64_t)size;
        char element[sizeof(uni20_c128)];
        memory_peek(element, address, size);
        if (memcmp(element, want + (size_t)n * size, size) != 0)
            return false;
    }
    return true;
}

static void check_description(const DLTensor *seen, const uni20_tensor *view)
{
    const DLDevice device = parcel_describe(test_device(), NULL, 0, NULL, NULL).device;
    CHECK_EQ(seen->device.device_type, device.device_type);
    CHECK_EQ(seen->device.device_id, device.device_id);
    CHECK_EQ(seen->dtype.code, view->dtype >= UNI20_C64 ? kDLComplex : kDLFloat);
    CHECK_EQ(seen->dtype.bits, 8 * uni20_dtype_size(view->dtype));
    CHECK_EQ(seen->dtype.lanes, 1);
    CHECK_EQ(seen->data == NULL, view_size(view) == 0);
    CHECK_EQ(seen->ndim, view->rank);
    for (int axis = 0; axis < view->rank; ++axis) {
        CHECK_EQ(seen->shape[axis], view->extents[axis]);
        if (view->extents[axis] == 1 || view_size(view) == 0)
            CHECK(seen->strides[axis] > 0 && seen->strides[axis] < INT32_MAX);
    }
}

TEST_FORMS(NULL, a_consumer_finds_the_elements_of_any_view)
{
    rng random = rng_start();
    uni20_stream *stream = test_stream();
    for (int trial = 0; trial < 200 && !tap_failed(); ++trial) {
        const shape of = random_shape(&random, 100);
        const bool write = trial % 2;
        arena memory;
        uni20_tensor view =
            random_view(&memory, &random, stream, random_dtype(&random), &of, !write);
        view.conjugate = false;
        parcel lent;
        if (CHECK_OK(parcel_export(&lent, form, view, NULL, write))) {
            char *want = mirror_read(&memory, &view);
            check_description(lent.tensor, &view);
            CHECK(consumer_sees(lent.tensor, want, view_size(&view)));
            free(want);
        }
        if (tap_failed())
            view_note("view", &view);
        parcel_delete(lent);
        arena_destroy(&memory);
    }
}

TEST_FORMS(needs_gates, the_consumer_waits_for_our_writer_and_the_host_does_not)
{
    uni20_stream *ours = test_stream(), *consumer = test_stream();
    const uni20_tensor x = words(0);
    gate *shut = gate_shut(ours);
    leased_set(ours, x.buffer, 5);
    parcel lent;
    CHECK_OK(parcel_export(&lent, form, x, consumer, false));
    CHECK(stream_is_held(consumer));
    gate_open(shut);
    CHECK_OK(uni20_stream_synchronize(consumer));
    CHECK(memory_holds(lent.tensor->data, TEST_WORDS, 5));
    parcel_delete(lent);
}

TEST_FORMS(needs_gates, only_a_writing_consumer_waits_for_our_readers)
{
    uni20_stream *ours = test_stream(), *consumer = test_stream();
    const uni20_tensor x = words(0);
    gate_shut(ours);
    leased_read(ours, x.buffer);
    for (int write = 0; write < 2; ++write) {
        parcel lent;
        CHECK_OK(parcel_export(&lent, form, x, consumer, write));
        CHECK(write ? stream_is_held(consumer) : stream_finishes(consumer));
        parcel_delete(lent);
    }
}

TEST_FORMS(needs_gates, without_a_consumers_stream_the_host_waits)
{
    uni20_stream *ours = test_stream();
    const uni20_tensor x = words(0);
    gate *shut = gate_shut(ours);
    leased_set(ours, x.buffer, 5);
    gate_open_soon(shut);
    parcel lent;
    CHECK_OK(parcel_export(&lent, form, x, NULL, false));
    CHECK(gate_is_open(shut) && memory_holds(lent.tensor->data, TEST_WORDS, 5));
    parcel_delete(lent);
}

TEST_FORMS(needs_gates, our_later_work_waits_for_what_the_consumer_enqueued_before_the_deleter)
{
    uni20_stream *ours = test_stream(), *consumer = test_stream();
    const uni20_tensor x = words(0);
    parcel lent;
    CHECK_OK(parcel_export(&lent, form, x, consumer, true));
    gate *before = gate_shut(consumer);
    work_set_memory(consumer, lent.tensor->data, TEST_WORDS, 7);
    parcel_delete(lent);
    gate_shut(consumer);
    leased_add(ours, x.buffer, 1);
    CHECK(stream_is_held(ours));
    gate_open(before);
    CHECK(buffer_holds(x.buffer, 8));
}

static void check_refused(dlpack_form form, uni20_tensor view, uni20_stream *consumer, bool write,
                          uni20_status want, const char *part)
{
    parcel lent;
    CHECK_FAILS(parcel_export(&lent, form, view, consumer, write), want, part);
    CHECK_PTR(lent.tensor, NULL);
    parcel_delete(lent);
}

TEST_FORMS(NULL, the_lease_lasts_until_the_deleter_and_a_conflict_names_the_export)
{
    uni20_stream *stream = test_stream();
    const uni20_tensor x = words(0);
    parcel first, second;
    CHECK_OK(parcel_export(&first, form, x, stream, false));
    CHECK_OK(parcel_export(&second, form, x, NULL, false));
    parcel_delete(first);
    CHECK_FAILS(uni20_fill(stream, x, &(float){0}), UNI20_ERROR_BUSY,
                "a DLPack export holds a read lease");
    check_refused(form, x, stream, true, UNI20_ERROR_BUSY, "cannot be written");
    parcel_delete(second);
    CHECK_OK(parcel_export(&first, form, x, stream, true));
    check_refused(form, x, stream, false, UNI20_ERROR_BUSY, "export holds a write lease");
    parcel_delete(first);
    CHECK_OK(uni20_fill(stream, x, &(float){0}));
}

TEST_FORMS(NULL, a_conjugated_view_is_refused_with_advice_that_works)
{
    uni20_stream *stream = test_stream();
    const uni20_tensor x = uni20_adjoint(counting_tensor(stream, UNI20_C64, EXTENTS(2, 3)));
    for (int write = 0; write < 2; ++write)
        check_refused(form, x, stream, write, UNI20_ERROR_NEEDS_COPY, "export uni20_conj() of it");
    parcel lent;
    CHECK_OK(parcel_export(&lent, form, uni20_conj(x), stream, true));
    parcel_delete(lent);
}

TEST_FORMS(NULL, what_cannot_be_written_is_lent_for_reading_only)
{
    const uni20_tensor x = words(0);
    const uni20_tensor views[] = {uni20_read_only(x), uni20_broadcast(x, EXTENTS(2, TEST_WORDS))};
    check_refused(form, views[0], NULL, true, UNI20_ERROR_READ_ONLY, "read-only");
    check_refused(form, views[1], NULL, true, UNI20_ERROR_OVERLAP, "overlaps itself");
    for (int i = 0; i < COUNT_OF(views); ++i) {
        parcel lent;
        CHECK_OK(parcel_export(&lent, form, views[i], NULL, false));
        parcel_delete(lent);
    }
}

TEST_FORMS(NULL, a_consumer_must_be_one_real_queue)
{
    const uni20_tensor x = words(0);
    uni20_stream *stream = NULL;
    uni20_graph *graph = NULL;
    CHECK_OK(uni20_stream_create_automatic(&stream, test_device()));
    check_refused(form, x, stream, false, UNI20_ERROR_INVALID_ARGUMENT, "consumer's own stream");
    CHECK_OK(uni20_stream_destroy(stream));
    CHECK_OK(uni20_graph_begin(&graph, &stream, test_device()));
    check_refused(form, x, stream, false, UNI20_ERROR_CAPTURING, "an export cannot be recorded");
    CHECK_OK(uni20_graph_destroy(graph));
    if (test_on_gpu())
        check_refused(form, x, test_other_host_stream(), false, UNI20_ERROR_WRONG_DEVICE, "host");
}

TEST_FORMS(NULL, bad_arguments_are_refused)
{
    uni20_tensor x = words(0);
    CHECK_NULL(form == VERSIONED ? uni20_dlpack_export_read_versioned(NULL, x, NULL)
                                 : uni20_dlpack_export_read(NULL, x, NULL),
               "managed");
    check_refused(form, (uni20_tensor){0}, NULL, false, UNI20_ERROR_NULL_ARGUMENT, "no buffer");
    check_refused(form, uni20_reverse(x, 3), NULL, false, UNI20_ERROR_OUT_OF_BOUNDS, "invalid");
    uni20_buffer storage = x.buffer;
    CHECK_OK(uni20_buffer_destroy(&storage));
    check_refused(form, x, NULL, false, UNI20_ERROR_STALE, "stale");
}

#if UNI20_WITH_DLPACK_VERSIONED
TEST(the_versioned_form_has_the_headers_version_and_is_read_only_under_a_read_lease)
{
    const uni20_tensor x = words(0);
    for (int write = 0; write < 2; ++write) {
        parcel lent;
        CHECK_OK(parcel_export(&lent, VERSIONED, x, NULL, write));
        CHECK_EQ(lent.versioned->version.major, DLPACK_MAJOR_VERSION);
        CHECK_EQ(lent.versioned->version.minor, DLPACK_MINOR_VERSION);
        CHECK_EQ(lent.versioned->flags, write ? 0 : DLPACK_FLAG_BITMASK_READ_ONLY);
        parcel_delete(lent);
    }
}
#endif
