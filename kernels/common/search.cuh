/* Finds who owns a piece of work, where each owner has a run of consecutive pieces. */
#ifndef UNI20_KERNELS_COMMON_SEARCH_CUH
#define UNI20_KERNELS_COMMON_SEARCH_CUH

#include <stdint.h>

namespace uni20
{

/* The last of the rising `starts` that is at most `piece`; the first must be. A whole warp calls it
 * with the same arguments, and tries 32 places at a time. */
__device__ inline uint32_t warp_search(const uint32_t *starts, uint32_t count, uint32_t piece)
{
    uint32_t low = 0;
    while (count > 1) {
        const uint32_t step = (count + 31) / 32, place = threadIdx.x % 32 * step;
        const uint32_t skipped =
            (__popc(__ballot_sync(~0u, place < count && starts[low + place] <= piece)) - 1) * step;
        low += skipped;
        count = min(step, count - skipped);
    }
    return low;
}

} // namespace uni20

#endif
