/* The sweep at the driver seam, over the device under test, and the checks of the sweep itself. */
#include <string.h>

#include "base/table.h"
#include "fault.h"
#include "sweep.h"
#include "tests/support/fixture.h"

const platform the_platform = {.device_name = test_device_name};

/* Made from the headers. */
static const char *const public_calls[] = {
#include "generated/public_calls.inc"
};

/* A typed call only passes its dtype to the code that the untyped one runs. */
static bool is_form_of(const char *call, const char *untyped)
{
    size_t length = strlen(untyped);
    if (strncmp(call, untyped, length) != 0)
        return false;
    for (int dtype = UNI20_F32; call[length] == '_' && dtype <= UNI20_C128; ++dtype)
        if (strcmp(call + length + 1, uni20_dtype_name((uni20_dtype)dtype)) == 0)
            return true;
    return !call[length];
}

TEST(every_public_call_that_returns_a_status_has_a_scenario)
{
    for (int i = 0; i < COUNT_OF(public_calls); ++i) {
        const scenario *entry = sweep_table();
        while (entry && !is_form_of(public_calls[i], entry->call))
            entry = entry->next;
        if (!entry)
            FAIL("%s is in no scenario; see tests/faults/sweep.h", public_calls[i]);
    }
}

TEST(every_scenario_names_a_call_from_the_headers)
{
    for (const scenario *entry = sweep_table(); entry; entry = entry->next) {
        int i = 0;
        while (i < COUNT_OF(public_calls) && !is_form_of(public_calls[i], entry->call))
            ++i;
        if (i == COUNT_OF(public_calls))
            FAIL("%s is not in the list of public calls", entry->call);
    }
}

TEST(a_handle_table_that_cannot_grow_stays_as_it_was)
{
    static uni20__table table = UNI20__TABLE(uni20__slot);
    int refusals = 0;
    uni20__slot *slots[100];
    for (int i = 0; i < COUNT_OF(slots); ++i) {
        fault_arm(FAULT_ONCE, 1); /* the take itself is site 0 */
        slots[i] = uni20__table_take(&table);
        fault_reset();
        if (!slots[i]) {
            ++refusals;
            CHECK_PTR(uni20__table_at(&table, (uint32_t)i), NULL);
            slots[i] = uni20__table_take(&table);
        }
        CHECK_PTR(uni20__table_at(&table, (uint32_t)i), slots[i]);
    }
    CHECK(refusals > 1);
    for (int i = 0; i < COUNT_OF(slots); ++i)
        uni20__table_give_back(&table, slots[i]);
}
