/* Writes the piece of a table that a launch's parameters hold. */
#include "ragged/piece.h"

namespace uni20
{

template <int Words> struct Piece {
    uni20__piece_head head;
    uint32_t words[Words];
};

template <int Words>
__global__ void __launch_bounds__(UNI20__PIECE_THREADS)
    write_piece(const __grid_constant__ Piece<Words> piece)
{
    const unsigned at = blockIdx.x * UNI20__PIECE_THREADS + threadIdx.x;
    if (at < piece.head.count)
        piece.head.to[at] = piece.words[at];
}

} // namespace uni20

const void *const uni20__piece_kernels[] = {(const void *)uni20::write_piece<UNI20__SMALL_PIECE>,
                                            (const void *)uni20::write_piece<UNI20__MIDDLE_PIECE>,
                                            (const void *)uni20::write_piece<UNI20__LARGE_PIECE>};
