/* Makes and checks the data of a permuted copy on the GPU, with none of the library's planning. */
#ifndef UNI20_BENCH_PERMUTE_CHECK_H
#define UNI20_BENCH_PERMUTE_CHECK_H

#include "bench/harness.h"

UNI20__BEGIN_DECLS

/* Sets the 32-bit words to bits that look random, NaNs among them. */
void permute_scramble(cudaStream_t stream, void *data, int64_t words);

/* Whether a dense array holds, bit for bit, the view's elements in row-major order. Blocks. */
bool permute_matches(cudaStream_t stream, const void *dense, const uni20_span *view,
                     int64_t element_size);

UNI20__END_DECLS

#endif
