/* Status names, the thread's message, and the version. */
#include <stdio.h>
#include <string.h>

#include <uni20/version.h>

#include "tests/support/support.h"

#define NAMED(status)                                                                              \
    {                                                                                              \
        status, #status                                                                            \
    }

TEST(every_status_is_named_as_in_the_header)
{
    static const struct {
        uni20_status status;
        const char *name;
    } all[] = {
        NAMED(UNI20_OK),
        NAMED(UNI20_PENDING),
        NAMED(UNI20_ERROR_NULL_ARGUMENT),
        NAMED(UNI20_ERROR_INVALID_ARGUMENT),
        NAMED(UNI20_ERROR_NEGATIVE_EXTENT),
        NAMED(UNI20_ERROR_OVERFLOW),
        NAMED(UNI20_ERROR_RANK),
        NAMED(UNI20_ERROR_OUT_OF_BOUNDS),
        NAMED(UNI20_ERROR_DTYPE),
        NAMED(UNI20_ERROR_SHAPE),
        NAMED(UNI20_ERROR_MISALIGNED),
        NAMED(UNI20_ERROR_WRONG_DEVICE),
        NAMED(UNI20_ERROR_BUSY),
        NAMED(UNI20_ERROR_OUT_OF_MEMORY),
        NAMED(UNI20_ERROR_IN_USE),
        NAMED(UNI20_ERROR_STALE),
        NAMED(UNI20_ERROR_READ_ONLY),
        NAMED(UNI20_ERROR_OVERLAP),
        NAMED(UNI20_ERROR_NOT_OWNER),
        NAMED(UNI20_ERROR_NEEDS_COPY),
        NAMED(UNI20_ERROR_NO_DEVICE),
        NAMED(UNI20_ERROR_TIMEOUT),
        NAMED(UNI20_ERROR_POOL_EXHAUSTED),
        NAMED(UNI20_ERROR_CAPTURING),
        NAMED(UNI20_ERROR_WRONG_THREAD),
        NAMED(UNI20_ERROR_FORKED),
        NAMED(UNI20_ERROR_UNSUPPORTED),
        NAMED(UNI20_ERROR_IO),
        NAMED(UNI20_ERROR_DRIVER),
        NAMED(UNI20_ERROR_DEVICE_FAILED),
        NAMED(UNI20_ERROR_NOT_FINITE),
        NAMED(UNI20_ERROR_NOT_CONVERGED),
        NAMED(UNI20_ERROR_NOT_FOUND),
        NAMED(UNI20_ERROR_BAD_FILE),
        NAMED(UNI20_ERROR_SINGULAR),
        NAMED(UNI20_ERROR_NOT_POSITIVE_DEFINITE),
    };
    for (int i = 0; i < COUNT_OF(all); ++i) {
        /* Callers through an FFI rely on the numbers. */
        CHECK_EQ(all[i].status, i);
        CHECK_STR(uni20_status_name(all[i].status), all[i].name);
    }
}

TEST(an_unknown_status_has_a_name_that_is_no_real_one)
{
    const int unknown[] = {-1, UNI20_ERROR_NOT_POSITIVE_DEFINITE + 1, INT32_MAX};
    for (int i = 0; i < COUNT_OF(unknown); ++i) {
        const char *name = uni20_status_name((uni20_status)unknown[i]);
        for (int known = 0; known <= UNI20_ERROR_NOT_POSITIVE_DEFINITE; ++known)
            CHECK(name && strcmp(name, uni20_status_name((uni20_status)known)) != 0);
    }
}

TEST(a_message_names_the_call_the_argument_and_the_value)
{
    uni20_buffer buffer;
    CHECK_FAILS(uni20_buffer_create(&buffer, test_stream(), -77, 4), UNI20_ERROR_NEGATIVE_EXTENT,
                "uni20_buffer_create: ");
    CHECK_CONTAINS(uni20_last_error(), "size");
    CHECK_CONTAINS(uni20_last_error(), "-77");
}

TEST(a_later_failure_replaces_the_message)
{
    CHECK_FAILS(uni20_device_trim(NULL), UNI20_ERROR_NULL_ARGUMENT, "uni20_device_trim");
    CHECK_FAILS(uni20_stream_synchronize(NULL), UNI20_ERROR_NULL_ARGUMENT,
                "uni20_stream_synchronize");
    CHECK(!strstr(uni20_last_error(), "uni20_device_trim"));
}

static void fail_in_another_way(int index, void *shared)
{
    (void)index, (void)shared;
    CHECK_STR(uni20_last_error(), "");
    CHECK_FAILS(uni20_stream_synchronize(NULL), UNI20_ERROR_NULL_ARGUMENT, "stream");
}

TEST(each_thread_has_its_own_message)
{
    CHECK_STATUS(uni20_device_trim(NULL), UNI20_ERROR_NULL_ARGUMENT);
    test_threads(2, fail_in_another_way, NULL);
    CHECK_CONTAINS(uni20_last_error(), "uni20_device_trim");
}

TEST(a_long_or_odd_argument_is_quoted_safely)
{
    char name[5000] = "%s%s%d";
    memset(name + 6, 'x', sizeof name - 7);
    uni20_device *device;
    CHECK_FAILS(uni20_device_open(&device, name), UNI20_ERROR_INVALID_ARGUMENT, "%s%s%dxxx");
    CHECK(strlen(uni20_last_error()) < sizeof name - 1);
}

TEST(the_version_is_the_same_as_a_number_and_as_text)
{
    const int version = uni20_version();
    char text[40];
    snprintf(text, sizeof text, "%d.%d.%d", version / 1000000, version / 1000 % 1000,
             version % 1000);
    CHECK(strcmp(uni20_version_string(), text) == 0);
    CHECK(version == UNI20_VERSION);
    CHECK(UNI20_MAKE_VERSION(1, 999, 999) < UNI20_MAKE_VERSION(2, 0, 0));
}
