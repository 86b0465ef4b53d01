/* Scenarios for DLPack. A call whose form the build lacks has nothing beneath it to fail. */
#include "sweep.h"

#define MISSING(call, ...)                                                                         \
    SCENARIO(call, missing)                                                                        \
    {                                                                                              \
        ATTEMPT(call(__VA_ARGS__), .unfaulted = UNI20_ERROR_UNSUPPORTED);                          \
    }

#if UNI20_WITH_DLPACK
#include "core/core.h"
#include "faulty_driver.h"
#include "tests/dlpack/parcel.h"
#include "timeline.h"

static void attempt_import(dlpack_form form)
{
    static atomic_int deletions, parcels;
    static const int64_t shape[] = {SUBJECT_SIZE};
    CHECK_EQ(deletions, parcels++); /* as the last trial left them */
    double *memory = pinned_array();
    DLTensor from = parcel_describe(device_of(HOME), memory, 1, shape, NULL);
    from.device.device_type = kDLCUDAHost;
    const parcel given = parcel_make(form, from, &deletions);
    uni20_stream *producer = new_stream(HOME);
    stream_writes(producer, memory);
    uni20_tensor *x = &blank_subject()->tensor;
    const uni20_status status = ATTEMPT(parcel_import(x, device_of(HOME), given, producer));
    CHECK_OUTPUT(status, x->rank);
    if (!CHECK_EQ(deletions, parcels - 1) || status == UNI20_OK)
        return;
    (void)uni20_stream_synchronize(producer);
    parcel_delete(given);
}

static void consume(parcel lent, uni20_stream *consumer, bool write)
{
    if (lent.tensor)
        timeline_touch(faulty_driver_handle(consumer), lent.tensor->data, SUBJECT_BYTES, write);
}

static void attempt_export(dlpack_form form, uni20_stream *consumer, bool write)
{
    const subject *x = busy_subject(HOME);
    parcel lent;
    const uni20_status status = ATTEMPT(parcel_export(&lent, form, x->tensor, consumer, write));
    CHECK_OUTPUT(status, lent.tensor);
    consume(lent, consumer, write);
    parcel_delete(lent);
}

/* A deleter has no status: it leaves the loss of a device for the next call to report. */
static uni20_status delete_and_ask(parcel lent)
{
    parcel_delete(lent);
    (void)uni20__enter("uni20_dlpack_export_write");
    return uni20__device_check(device_of(HOME));
}

SCENARIO(uni20_dlpack_import, from_a_busy_producer)
{
    attempt_import(UNVERSIONED);
}

SCENARIO(uni20_dlpack_export_read, to_the_host)
{
    attempt_export(UNVERSIONED, NULL, false);
}

SCENARIO(uni20_dlpack_export_write, to_a_stream)
{
    attempt_export(UNVERSIONED, main_stream(), true);
}

SCENARIO(uni20_dlpack_export_write, in_its_deleter)
{
    parcel lent;
    CHECK_OK(parcel_export(&lent, UNVERSIONED, busy_subject(HOME)->tensor, main_stream(), true));
    consume(lent, main_stream(), true);
    ATTEMPT(delete_and_ask(lent));
}
#else
MISSING(uni20_dlpack_import, NULL, NULL, NULL, NULL)
MISSING(uni20_dlpack_export_read, NULL, (uni20_tensor){0}, NULL)
MISSING(uni20_dlpack_export_write, NULL, (uni20_tensor){0}, NULL)
#endif

#if UNI20_WITH_DLPACK_VERSIONED
SCENARIO(uni20_dlpack_import_versioned, from_a_busy_producer)
{
    attempt_import(VERSIONED);
}

SCENARIO(uni20_dlpack_export_read_versioned, to_a_stream)
{
    attempt_export(VERSIONED, main_stream(), false);
}

SCENARIO(uni20_dlpack_export_write_versioned, to_the_host)
{
    attempt_export(VERSIONED, NULL, true);
}
#else
MISSING(uni20_dlpack_import_versioned, NULL, NULL, NULL, NULL)
MISSING(uni20_dlpack_export_read_versioned, NULL, (uni20_tensor){0}, NULL)
MISSING(uni20_dlpack_export_write_versioned, NULL, (uni20_tensor){0}, NULL)
#endif
