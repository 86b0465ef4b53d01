/* Listing, opening, describing and closing devices. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/device/device.h"
#include "tests/support/process.h"
#include "tests/support/support.h"

static int count_of_kind(uni20_device_kind kind)
{
    int count = -1;
    CHECK_OK(uni20_device_count(&count, kind));
    return count;
}

static void check_opens(const char *name, const char *expected)
{
    uni20_device *device = NULL;
    CHECK_OK(uni20_device_open(&device, name));
    CHECK_STR(uni20_device_name(device), expected);
    CHECK_EQ(uni20_device_kind_of(device),
             expected[0] == 'h' ? UNI20_DEVICE_HOST : UNI20_DEVICE_CUDA);
    CHECK_OK(uni20_device_close(device));
}

static void check_refused(const char *name, uni20_status status, const char *part)
{
    uni20_device *device = test_device();
    CHECK_FAILS(uni20_device_open(&device, name), status, part);
    CHECK_PTR(device, test_device());
}

static void check_opens_the_gpu_or_nothing(const char *name)
{
    if (count_of_kind(UNI20_DEVICE_CUDA) > 0)
        check_opens(name, "cuda:0");
    else
        check_refused(name, UNI20_ERROR_NO_DEVICE, "uni20_device_open");
}

static void check_describes(uni20_device_kind kind, int ordinal)
{
    uni20_device_properties properties = {.struct_size = sizeof properties};
    CHECK_OK(uni20_device_describe(&properties, kind, ordinal));
    CHECK_EQ(properties.struct_size, sizeof properties);
    CHECK_EQ(properties.kind, kind);
    CHECK_EQ(properties.ordinal, ordinal);
    CHECK(properties.model[0] && memchr(properties.model, 0, sizeof properties.model));
    CHECK(properties.memory_bytes > 0 && properties.processors > 0 && properties.l2_bytes >= 0);
    CHECK_EQ(properties.compute_capability > 0, kind == UNI20_DEVICE_CUDA);
    CHECK_EQ(properties.shared_bytes > 0, kind == UNI20_DEVICE_CUDA);
}

TEST(every_listed_device_is_described_and_no_other)
{
    CHECK(count_of_kind(UNI20_DEVICE_HOST) >= 1);
    CHECK(count_of_kind(UNI20_DEVICE_CUDA) >= test_on_gpu());
    for (uni20_device_kind kind = UNI20_DEVICE_HOST; kind <= UNI20_DEVICE_CUDA; ++kind) {
        int count = count_of_kind(kind);
        for (int ordinal = 0; ordinal < count; ++ordinal)
            check_describes(kind, ordinal);
        uni20_device_properties properties = {.struct_size = sizeof properties};
        CHECK_STATUS(uni20_device_describe(&properties, kind, count), UNI20_ERROR_NO_DEVICE);
        CHECK_STATUS(uni20_device_describe(&properties, kind, -1), UNI20_ERROR_NO_DEVICE);
        CHECK_EQ(properties.kind, 0);
    }
}

TEST(an_open_device_has_the_properties_of_its_listing)
{
    uni20_device_properties open = {.struct_size = sizeof open}, listed = open;
    CHECK_OK(uni20_device_get_properties(&open, test_device()));
    CHECK_OK(uni20_device_describe(&listed, open.kind, open.ordinal));
    CHECK_EQ(open.kind, uni20_device_kind_of(test_device()));
    CHECK_STR(open.model, listed.model);
    CHECK_EQ(open.memory_bytes, listed.memory_bytes);
    CHECK_EQ(open.processors, listed.processors);
}

TEST(an_unknown_kind_is_refused)
{
    int count = -1;
    uni20_device_properties properties = {.struct_size = sizeof properties};
    CHECK_FAILS(uni20_device_count(&count, (uni20_device_kind)77), UNI20_ERROR_INVALID_ARGUMENT,
                "77");
    CHECK_EQ(count, -1);
    CHECK_FAILS(uni20_device_describe(&properties, (uni20_device_kind)0, 0),
                UNI20_ERROR_INVALID_ARGUMENT, "kind");
}

TEST(a_struct_whose_size_is_not_set_is_refused)
{
    uni20_device_properties properties = {0};
    uni20_device_counters counters = {.struct_size = sizeof(void *)};
    CHECK_FAILS(uni20_device_get_properties(&properties, test_device()),
                UNI20_ERROR_INVALID_ARGUMENT, "struct_size");
    CHECK_FAILS(uni20_device_describe(&properties, UNI20_DEVICE_HOST, 0),
                UNI20_ERROR_INVALID_ARGUMENT, "struct_size");
    CHECK_FAILS(uni20_device_get_counters(&counters, test_device()), UNI20_ERROR_INVALID_ARGUMENT,
                "struct_size");
    CHECK_EQ(properties.kind, 0);
}

TEST(an_older_callers_shorter_struct_is_not_overrun)
{
    uni20_device_counters counters = {.struct_size = offsetof(uni20_device_counters, bytes_live),
                                      .bytes_live = -5};
    test_buffer(TEST_WORDS, 0);
    CHECK_OK(uni20_device_get_counters(&counters, test_device()));
    CHECK_EQ(counters.buffers_live, 1);
    CHECK_EQ(counters.bytes_live, -5);
}

TEST(host_devices_open_by_name)
{
    check_opens("host", "host:0");
    check_opens("host:0", "host:0");
    check_opens("host:1", "host:1");
}

TEST(only_auto_falls_back_to_the_host)
{
    check_opens("auto", count_of_kind(UNI20_DEVICE_CUDA) > 0 ? "cuda:0" : "host:0");
    check_opens_the_gpu_or_nothing("cuda");
    check_opens_the_gpu_or_nothing("cuda:0");
}

TEST(a_null_name_means_the_environment_else_cuda)
{
    char saved[64];
    snprintf(saved, sizeof saved, "%s", uni20_device_name(test_device()));
    setenv("UNI20_DEVICE", "host:1", 1);
    check_opens(NULL, "host:1");
    check_opens("host", "host:0");
    setenv("UNI20_DEVICE", "abacus", 1);
    check_refused(NULL, UNI20_ERROR_INVALID_ARGUMENT, "abacus");
    unsetenv("UNI20_DEVICE");
    check_opens_the_gpu_or_nothing(NULL);
    setenv("UNI20_DEVICE", saved, 1);
}

TEST(a_malformed_name_is_refused_and_quoted)
{
    const char *names[] = {
        "",        "gpu",     "HOST",    "hostile",  "host:", "host:x", "host:-1",
        "host:+1", "host: 1", "host:0x", "host:0:0", " host", "cuda:",  "auto:0"};
    for (int i = 0; i < COUNT_OF(names); ++i)
        check_refused(names[i], UNI20_ERROR_INVALID_ARGUMENT, names[i]);
}

TEST(an_ordinal_past_the_last_is_a_missing_device)
{
    char name[32];
    snprintf(name, sizeof name, "host:%d", count_of_kind(UNI20_DEVICE_HOST));
    check_refused(name, UNI20_ERROR_NO_DEVICE, name);
    check_refused("cuda:999", UNI20_ERROR_NO_DEVICE, "uni20_device_open");
}

TEST(an_ordinal_does_not_wrap_around_to_zero)
{
    const char *names[] = {"host:4294967296", "host:18446744073709551616"};
    for (int i = 0; i < COUNT_OF(names); ++i) {
        uni20_device *device = NULL;
        uni20_status status = uni20_device_open(&device, names[i]);
        CHECK(status == UNI20_ERROR_NO_DEVICE || status == UNI20_ERROR_INVALID_ARGUMENT);
        CHECK_PTR(device, NULL);
    }
}

TEST(opening_twice_gives_one_device_that_only_the_last_close_ends)
{
    uni20_buffer buffer = test_buffer(TEST_WORDS, 3);
    uni20_device *again = NULL;
    CHECK_OK(uni20_device_open(&again, uni20_device_name(test_device())));
    CHECK_PTR(again, test_device());
    CHECK_OK(uni20_device_close(again));
    CHECK(buffer_holds(buffer, 3));
}

TEST(a_device_with_a_stream_does_not_close)
{
    uni20_stream *stream = test_stream();
    CHECK_FAILS(uni20_device_close(test_device()), UNI20_ERROR_IN_USE, "stream");
    CHECK_OK(uni20_stream_synchronize(stream));
}

TEST(a_device_with_a_buffer_or_its_lease_does_not_close)
{
    uni20_stream *stream = NULL;
    uni20_buffer buffer = UNI20_EMPTY;
    CHECK_OK(uni20_stream_create(&stream, test_device()));
    CHECK_OK(uni20_buffer_create(&buffer, stream, TEST_WORDS, 4));
    leased_set(stream, buffer, 3);
    CHECK_OK(uni20_stream_destroy(stream));
    CHECK_FAILS(uni20_device_close(test_device()), UNI20_ERROR_IN_USE, "buffer");

    uni20_access access;
    CHECK_OK(uni20_acquire_buffer_read_access_sync(&access, buffer));
    CHECK_OK(uni20_buffer_destroy(&buffer));
    CHECK_STATUS(uni20_device_close(test_device()), UNI20_ERROR_IN_USE);
    CHECK(access_holds(&access, 3));
    CHECK_OK(uni20_release(&access));
}

TEST_IF(needs_gates, the_last_close_waits_for_the_work_of_destroyed_streams)
{
    uni20_device *device = NULL;
    uni20_stream *stream = NULL;
    CHECK_OK(uni20_device_open(&device, "host:2"));
    CHECK_OK(uni20_stream_create(&stream, device));
    gate *shut = gate_shut(stream);
    CHECK_OK(uni20_stream_destroy(stream));
    gate_open_soon(shut);
    CHECK_OK(uni20_device_close(device));
    CHECK(gate_is_open(shut));
}

TEST_IF(needs_gates, synchronize_waits_for_every_stream)
{
    uni20_stream *streams[] = {test_stream(), test_stream(), test_stream()};
    for (int i = 0; i < COUNT_OF(streams); ++i) {
        gate *shut = gate_shut(streams[i]);
        gate_open_soon(shut);
        CHECK_OK(uni20_device_synchronize(test_device()));
        CHECK(gate_is_open(shut));
    }
}

TEST_IF(needs_gates, trim_waits_for_no_work_and_keeps_live_memory)
{
    uni20_stream *stream = test_stream();
    uni20_buffer kept = test_buffer(TEST_WORDS, 3), dropped = test_buffer(TEST_WORDS, 4);
    gate *shut = gate_shut(stream);
    leased_copy(stream, kept, dropped);
    CHECK_OK(uni20_buffer_destroy(&dropped));
    CHECK_OK(uni20_device_trim(test_device()));
    CHECK(stream_is_held(stream));
    gate_open(shut);
    CHECK(buffer_holds(kept, 4));
}

TEST(a_newly_opened_device_has_counted_nothing)
{
    uni20_device_counters counters = test_counters();
    CHECK_EQ(counters.waits_issued, 0);
    CHECK_EQ(counters.waits_skipped, 0);
    CHECK_EQ(counters.events_recorded, 0);
    CHECK_EQ(counters.buffers_live, 0);
    CHECK_EQ(counters.bytes_peak, 0);
}

TEST(peer_access_needs_two_devices_of_one_kind)
{
    uni20_device *host = uni20_stream_device(test_other_host_stream());
    uni20_status expected = test_on_gpu() ? UNI20_ERROR_WRONG_DEVICE : UNI20_OK;
    CHECK_STATUS(uni20_device_enable_peer_access(test_device(), host), expected);
    CHECK_STATUS(uni20_device_enable_peer_access(host, test_device()), expected);
    CHECK_OK(uni20_device_enable_peer_access(test_device(), test_device()));
}

TEST(null_arguments_are_refused_or_ignored)
{
    uni20_device_properties properties = {.struct_size = sizeof properties};
    uni20_device_counters counters = {.struct_size = sizeof counters};
    CHECK_NULL(uni20_device_count(NULL, UNI20_DEVICE_HOST), "count");
    CHECK_NULL(uni20_device_describe(NULL, UNI20_DEVICE_HOST, 0), "properties");
    CHECK_NULL(uni20_device_open(NULL, "host"), "device");
    CHECK_NULL(uni20_device_get_properties(NULL, test_device()), "properties");
    CHECK_NULL(uni20_device_get_properties(&properties, NULL), "device");
    CHECK_NULL(uni20_device_get_counters(NULL, test_device()), "counters");
    CHECK_NULL(uni20_device_get_counters(&counters, NULL), "device");
    CHECK_NULL(uni20_device_synchronize(NULL), "device");
    CHECK_NULL(uni20_device_trim(NULL), "device");
    CHECK_NULL(uni20_device_enable_peer_access(NULL, test_device()), "device");
    CHECK_NULL(uni20_device_enable_peer_access(test_device(), NULL), "owner");
    CHECK_OK(uni20_device_close(NULL));
    CHECK_STR(uni20_device_name(NULL), "");
    CHECK_EQ(uni20_device_kind_of(NULL), 0);
}

static bool poisons_with(const char *value)
{
    uni20_device *device = NULL;
    setenv("UNI20_POISON", value, 1);
    const bool poisons = CHECK_OK(uni20_device_open(&device, "host:7")) && device->poison;
    CHECK_OK(uni20_device_close(device));
    return poisons;
}

static void try_each_word_for_off(void)
{
    const char *const off[] = {"", "0", "off", "OFF", "false", "False", "no"};
    const char *const on[] = {"1", "on", "true", "yes", "now"};
    for (int i = 0; i < COUNT_OF(off); ++i)
        if (poisons_with(off[i]))
            FAIL("\"%s\" switches it on", off[i]);
    for (int i = 0; i < COUNT_OF(on); ++i)
        if (!poisons_with(on[i]))
            FAIL("\"%s\" leaves it off", on[i]);
}

TEST(a_switch_is_off_for_zero_off_false_and_no)
{
    test_in_new_process(__func__, try_each_word_for_off);
}
