/* Philox4x32-10, the counter-based generator of Salmon, Moraes, Dror and Shaw (SC 2011). */
#ifndef UNI20_OPS_PHILOX_H
#define UNI20_OPS_PHILOX_H

#include <uni20/compiler.h>

typedef struct uni20__philox_block {
    uint32_t words[4];
} uni20__philox_block;

/* The key's low half is its first word. */
UNI20_INLINE uni20__philox_block uni20__philox(uni20__philox_block counter, uint64_t key)
{
    uint32_t low = (uint32_t)key, high = (uint32_t)(key >> 32);
    uint32_t *words = counter.words;
    for (int turn = 0; turn < 10; ++turn) {
        const uint64_t first = UINT64_C(0xd2511f53) * words[0];
        const uint64_t second = UINT64_C(0xcd9e8d57) * words[2];
        words[0] = (uint32_t)(second >> 32) ^ words[1] ^ low;
        words[1] = (uint32_t)second;
        words[2] = (uint32_t)(first >> 32) ^ words[3] ^ high;
        words[3] = (uint32_t)first;
        low += UINT32_C(0x9e3779b9);
        high += UINT32_C(0xbb67ae85);
    }
    return counter;
}

#endif
