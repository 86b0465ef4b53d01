/* The layouts of the public structs on 64-bit Linux. Compiled programs and other languages'
 * bindings hold these numbers, so none may change. */
#include <uni20/uni20.h>

#include "tests/support/support.h"

TEST(structs_without_a_size_field_keep_their_size_and_fields)
{
    CHECK_EQ(sizeof(uni20_buffer), 8);
    CHECK_EQ(offsetof(uni20_buffer, id), 0);

    CHECK_EQ(sizeof(uni20_tensor), 1056);
    CHECK_EQ(offsetof(uni20_tensor, buffer), 0);
    CHECK_EQ(offsetof(uni20_tensor, offset), 8);
    CHECK_EQ(offsetof(uni20_tensor, dtype), 16);
    CHECK_EQ(offsetof(uni20_tensor, rank), 20);
    CHECK_EQ(offsetof(uni20_tensor, status), 24);
    CHECK_EQ(offsetof(uni20_tensor, conjugate), 28);
    CHECK_EQ(offsetof(uni20_tensor, read_only), 29);
    CHECK_EQ(offsetof(uni20_tensor, owner), 30);
    CHECK_EQ(offsetof(uni20_tensor, extents), 32);
    CHECK_EQ(offsetof(uni20_tensor, strides), 544);

    CHECK_EQ(sizeof(uni20_mapping), 1040);
    CHECK_EQ(offsetof(uni20_mapping, size), 0);
    CHECK_EQ(offsetof(uni20_mapping, rank), 8);
    CHECK_EQ(offsetof(uni20_mapping, extents), 16);
    CHECK_EQ(offsetof(uni20_mapping, strides), 528);

    CHECK_EQ(sizeof(uni20_span), 1056);
    CHECK_EQ(offsetof(uni20_span, data), 0);
    CHECK_EQ(offsetof(uni20_span, conjugate), 8);
    CHECK_EQ(offsetof(uni20_span, mapping), 16);

    CHECK_EQ(sizeof(uni20_access), 1088);
    CHECK_EQ(offsetof(uni20_access, span), 0);
    CHECK_EQ(offsetof(uni20_access, lease), 1056);

    CHECK_EQ(sizeof(uni20_access_completion), 24);

    CHECK_EQ(sizeof(uni20_request), 48);
    CHECK_EQ(offsetof(uni20_request, access), 0);
    CHECK_EQ(offsetof(uni20_request, tensor), 8);
    CHECK_EQ(offsetof(uni20_request, buffer), 16);
    CHECK_EQ(offsetof(uni20_request, element_size), 24);
    CHECK_EQ(offsetof(uni20_request, alignment), 32);
    CHECK_EQ(offsetof(uni20_request, dtype), 40);
    CHECK_EQ(offsetof(uni20_request, write), 44);

    CHECK_EQ(sizeof(uni20_scalar), 32);
    CHECK_EQ(offsetof(uni20_scalar, re), 0);
    CHECK_EQ(offsetof(uni20_scalar, im), 8);
    CHECK_EQ(offsetof(uni20_scalar, tensor), 16);
    CHECK_EQ(offsetof(uni20_scalar, on_device), 24);
}

TEST(structs_that_may_grow_keep_their_fields)
{
    CHECK_EQ(offsetof(uni20_wrap_options, deleter), 8);
    CHECK_EQ(offsetof(uni20_wrap_options, context), 16);
    CHECK_EQ(offsetof(uni20_wrap_options, ready), 24);
    CHECK_EQ(offsetof(uni20_wrap_options, alignment), 32);
    CHECK_EQ(offsetof(uni20_wrap_options, read_only), 40);

    CHECK_EQ(offsetof(uni20_svd_options, driver), 8);

    CHECK_EQ(offsetof(uni20_truncation, max_rank), 8);
    CHECK_EQ(offsetof(uni20_truncation, max_weight), 16);

    CHECK_EQ(offsetof(uni20_low_rank_options, seed), 8);
    CHECK_EQ(offsetof(uni20_low_rank_options, tolerance), 16);
    CHECK_EQ(offsetof(uni20_low_rank_options, max_iterations), 24);
    CHECK_EQ(offsetof(uni20_low_rank_options, oversampling), 32);
    CHECK_EQ(offsetof(uni20_low_rank_options, start), 40);

    CHECK_EQ(offsetof(uni20_buffer_properties, device), 8);
    CHECK_EQ(offsetof(uni20_buffer_properties, size), 16);
    CHECK_EQ(offsetof(uni20_buffer_properties, element_size), 24);
    CHECK_EQ(offsetof(uni20_buffer_properties, size_bytes), 32);
    CHECK_EQ(offsetof(uni20_buffer_properties, whole), 40);
    CHECK_EQ(offsetof(uni20_buffer_properties, read_only), 48);

    CHECK_EQ(offsetof(uni20_device_properties, kind), 8);
    CHECK_EQ(offsetof(uni20_device_properties, ordinal), 12);
    CHECK_EQ(offsetof(uni20_device_properties, model), 16);
    CHECK_EQ(offsetof(uni20_device_properties, memory_bytes), 272);
    CHECK_EQ(offsetof(uni20_device_properties, processors), 280);
    CHECK_EQ(offsetof(uni20_device_properties, compute_capability), 284);
    CHECK_EQ(offsetof(uni20_device_properties, l2_bytes), 288);
    CHECK_EQ(offsetof(uni20_device_properties, shared_bytes), 296);

    CHECK_EQ(offsetof(uni20_device_counters, waits_issued), 8);
    CHECK_EQ(offsetof(uni20_device_counters, waits_skipped), 16);
    CHECK_EQ(offsetof(uni20_device_counters, events_recorded), 24);
    CHECK_EQ(offsetof(uni20_device_counters, events_created), 32);
    CHECK_EQ(offsetof(uni20_device_counters, events_live), 40);
    CHECK_EQ(offsetof(uni20_device_counters, buffers_live), 48);
    CHECK_EQ(offsetof(uni20_device_counters, bytes_live), 56);
    CHECK_EQ(offsetof(uni20_device_counters, bytes_peak), 64);
    CHECK_EQ(offsetof(uni20_device_counters, bytes_pending), 72);

    CHECK_EQ(offsetof(uni20_pointer, address), 8);
    CHECK_EQ(offsetof(uni20_pointer, type), 16);
    CHECK_EQ(offsetof(uni20_pointer, device), 20);
    CHECK_EQ(offsetof(uni20_pointer, context), 24);
    CHECK_EQ(offsetof(uni20_pointer, host_alias), 32);
    CHECK_EQ(offsetof(uni20_pointer, device_alias), 40);
    CHECK_EQ(offsetof(uni20_pointer, range_start), 48);
    CHECK_EQ(offsetof(uni20_pointer, range_bytes), 56);
}
