/* Allocating, describing and destroying buffers. */
#include <string.h>

#include "tests/support/support.h"

static void check_create_fails(int64_t size, int64_t element_size, uni20_status status,
                               const char *part)
{
    uni20_stream *stream = test_stream();
    uni20_buffer buffer = {12345};
    uni20_device_counters before = test_counters();
    CHECK_FAILS(uni20_buffer_create(&buffer, stream, size, element_size), status, part);
    uni20_device_counters after = test_counters();
    CHECK_EQ(buffer.id, 12345);
    CHECK_EQ(after.buffers_live, before.buffers_live);
    CHECK_EQ(after.bytes_live, before.bytes_live);
    CHECK_EQ(after.bytes_peak, before.bytes_peak);
}

static void check_layout(uni20_stream *stream, int64_t size, int64_t element_size)
{
    uni20_buffer buffer = UNI20_EMPTY;
    CHECK_OK(uni20_buffer_create(&buffer, stream, size, element_size));
    test_own_buffer(buffer);
    uni20_buffer_properties properties = test_properties(buffer);
    CHECK_PTR(properties.device, test_device());
    CHECK_EQ(properties.size, size);
    CHECK_EQ(properties.element_size, element_size);
    CHECK_EQ(properties.size_bytes, size * element_size);
    CHECK_EQ(properties.whole.id, buffer.id);
    CHECK(!properties.read_only);

    uni20_access access;
    CHECK_OK(uni20_acquire_buffer_write_access_async(&access, buffer, stream));
    CHECK_EQ((uintptr_t)uni20_access_data(&access) % 256, 0);
    CHECK_EQ(uni20_access_size(&access), size);
    CHECK_EQ(uni20_access_size_bytes(&access), size * element_size);
    work_set(stream, &access, 1);
    CHECK_OK(uni20_release(&access));
}

TEST(a_buffer_holds_any_number_of_elements_of_any_size_and_is_aligned)
{
    const int64_t sizes[] = {0, 1, 63, 4097}, element_sizes[] = {1, 3, 16, 1000};
    uni20_stream *stream = test_stream();
    for (int i = 0; i < COUNT_OF(sizes); ++i)
        for (int j = 0; j < COUNT_OF(element_sizes); ++j)
            check_layout(stream, sizes[i], element_sizes[j]);
}

TEST(live_buffers_share_no_memory)
{
    rng random = rng_start();
    uni20_buffer buffers[64];
    for (int i = 0; i < COUNT_OF(buffers); ++i)
        buffers[i] = test_buffer(rng_between(&random, 1, 5000), (uint32_t)i);
    for (int round = 0; round < 200; ++round) {
        int64_t i = rng_between(&random, 0, COUNT_OF(buffers) - 1);
        CHECK_OK(uni20_buffer_destroy(&buffers[i]));
        buffers[i] = test_buffer(rng_between(&random, 1, 5000), (uint32_t)i);
    }
    for (int i = 0; i < COUNT_OF(buffers); ++i)
        CHECK(buffer_holds(buffers[i], (uint32_t)i));
}

TEST(the_counters_follow_buffers_and_their_bytes)
{
    uni20_buffer small = test_buffer(100, 0), large = test_buffer(1000, 0);
    CHECK_EQ(test_counters().buffers_live, 2);
    CHECK_EQ(test_counters().bytes_live, 4400);
    CHECK_OK(uni20_buffer_destroy(&large));
    CHECK_EQ(test_counters().buffers_live, 1);
    CHECK_EQ(test_counters().bytes_live, 400);
    CHECK_OK(uni20_buffer_destroy(&small));
    CHECK_EQ(test_counters().bytes_live, 0);
    CHECK_EQ(test_counters().bytes_peak, 4400);
}

TEST(a_negative_size_is_refused)
{
    check_create_fails(-1, 4, UNI20_ERROR_NEGATIVE_EXTENT, "-1");
    check_create_fails(INT64_MIN, 4, UNI20_ERROR_NEGATIVE_EXTENT, "-9223372036854775808");
}

TEST(an_element_size_below_one_is_refused)
{
    check_create_fails(4, 0, UNI20_ERROR_INVALID_ARGUMENT, "element_size");
    check_create_fails(4, -8, UNI20_ERROR_INVALID_ARGUMENT, "-8");
}

TEST(a_size_that_overflows_is_refused)
{
    check_create_fails(INT64_MAX, 2, UNI20_ERROR_OVERFLOW, "9223372036854775807");
    check_create_fails(INT64_C(1) << 60, 8, UNI20_ERROR_OVERFLOW, "1152921504606846976");
    check_create_fails(INT64_C(1) << 32, INT64_C(1) << 32, UNI20_ERROR_OVERFLOW, "4294967296");
}

TEST(running_out_of_memory_leaves_the_device_usable)
{
    uni20_buffer before = test_buffer(TEST_WORDS, 1);
    check_create_fails(INT64_C(1) << 50, 1, UNI20_ERROR_OUT_OF_MEMORY, "1125899906842624");
    check_create_fails(INT64_MAX, 1, UNI20_ERROR_OUT_OF_MEMORY, "9223372036854775807");
    CHECK(buffer_holds(before, 1));
    CHECK(buffer_holds(test_buffer(TEST_WORDS, 2), 2));
}

TEST(destroy_nulls_the_handle_and_ignores_a_null_one)
{
    uni20_buffer buffer = test_buffer(TEST_WORDS, 0);
    CHECK_OK(uni20_buffer_destroy(&buffer));
    CHECK_EQ(buffer.id, 0);
    CHECK_OK(uni20_buffer_destroy(&buffer));
}

static void check_stale(uni20_buffer stale, uni20_stream *stream)
{
    uni20_buffer copy = stale, part;
    uni20_buffer_properties properties = {.struct_size = sizeof properties};
    uni20_access access;
    CHECK_FAILS(uni20_buffer_destroy(&copy), UNI20_ERROR_STALE, "destroyed");
    CHECK_EQ(copy.id, stale.id);
    CHECK_STATUS(uni20_buffer_get_properties(&properties, stale), UNI20_ERROR_STALE);
    CHECK_STATUS(uni20_buffer_set_name(stale, "name"), UNI20_ERROR_STALE);
    CHECK_STATUS(uni20_buffer_partition(&part, stale, 1, NULL, &(int64_t){1}), UNI20_ERROR_STALE);
    CHECK_STATUS(uni20_acquire_buffer_read_access_async(&access, stale, stream), UNI20_ERROR_STALE);
    CHECK_STATUS(uni20_acquire_buffer_write_access_sync(&access, stale), UNI20_ERROR_STALE);
}

TEST(a_destroyed_buffers_handle_stays_stale_while_others_come_and_go)
{
    uni20_stream *stream = test_stream();
    uni20_buffer buffer = test_buffer(TEST_WORDS, 0), stale = buffer;
    for (int i = 0; i < 100; ++i) {
        CHECK_OK(uni20_buffer_destroy(&buffer));
        check_stale(stale, stream);
        buffer = test_buffer(TEST_WORDS, 7);
        check_stale(stale, stream);
    }
    CHECK(buffer_holds(buffer, 7));
}

TEST(a_handle_that_was_never_given_out_is_stale)
{
    uni20_stream *stream = test_stream();
    check_stale((uni20_buffer){UINT64_MAX}, stream);
    check_stale((uni20_buffer){UINT64_C(0x5a5a5a5a5a5a5a5a)}, stream);
}

TEST(a_conflict_names_the_buffer)
{
    uni20_buffer buffer = test_buffer(TEST_WORDS, 0);
    uni20_access held, refused;
    char name[] = "psi";
    CHECK_OK(uni20_buffer_set_name(buffer, name));
    name[0] = 'x';
    CHECK_OK(uni20_acquire_buffer_read_access_sync(&held, buffer));
    CHECK_FAILS(uni20_acquire_buffer_write_access_sync(&refused, buffer), UNI20_ERROR_BUSY, "psi");
    CHECK_OK(uni20_buffer_set_name(buffer, NULL));
    CHECK_STATUS(uni20_acquire_buffer_write_access_sync(&refused, buffer), UNI20_ERROR_BUSY);
    CHECK(!strstr(uni20_last_error(), "psi"));
    CHECK_OK(uni20_release(&held));
}

TEST(null_arguments_and_an_unset_struct_size_are_refused)
{
    uni20_buffer buffer = test_buffer(1, 0), null = UNI20_EMPTY;
    uni20_buffer_properties properties = {0};
    CHECK_FAILS(uni20_buffer_get_properties(&properties, buffer), UNI20_ERROR_INVALID_ARGUMENT,
                "struct_size");
    properties.struct_size = sizeof properties;
    CHECK_NULL(uni20_buffer_create(NULL, test_stream(), 1, 1), "buffer");
    CHECK_NULL(uni20_buffer_create(&null, NULL, 1, 1), "stream");
    CHECK_NULL(uni20_buffer_destroy(NULL), "buffer");
    CHECK_NULL(uni20_buffer_get_properties(NULL, buffer), "properties");
    CHECK_NULL(uni20_buffer_get_properties(&properties, null), "buffer");
    CHECK_NULL(uni20_buffer_set_name(null, "name"), "buffer");
}
