/* A scenario for the low-rank SVD. Its outputs are rows of a subject of zeros, which the sweep does
 * not check. */
#include "sweep.h"

SCENARIO_IF(needs_linalg_kernels, uni20_svd_low_rank, from_a_start)
{
    subject *out = busy_subject(HOME);
    CHECK_OK(uni20_fill(new_stream(HOME), out->tensor, 0));
    out->value = out->if_written = 0;
    const uni20_tensor u = uni20_transpose(uni20_slice(out->tensor, 0, 0, 1, 1));
    const uni20_tensor s = uni20_slice(uni20_select(out->tensor, 0, 1), 0, 0, 1, 1);
    const uni20_tensor vh = uni20_slice(out->tensor, 0, 2, 3, 1);
    const uni20_tensor a = busy_subject(HOME)->tensor, start = uni20_slice(a, 1, 0, 1, 1);
    const uni20_low_rank_options options = {sizeof options, .oversampling = 1, .start = &start};
    int64_t iterations = -1;
    const uni20_status status =
        ATTEMPT(uni20_svd_low_rank(main_stream(), u, s, vh, NULL, &iterations, a, &options));
    CHECK_OUTPUT(status, iterations == 1);
}
