/* How the blocks of a team pass numbers to each other, with no barrier or fence.
 *
 * The lowest bit of each real number in the mail is a tag. Steps take turns at two mailboxes, and
 * the tag flips each time that a box is used again, so a reader loads a slot until its tag is this
 * step's. The value arrives with its last bit cleared, which costs as much as one more rounding.
 *
 * Two rules make this safe. A block reads only slots that it also read two steps before, so it
 * cannot see an older value with the same tag. And at each step a block hears from all that read
 * its mail, so it cannot get far enough ahead to overwrite what they have yet to read. */
#ifndef UNI20_KERNELS_CONDENSE_MAIL_CUH
#define UNI20_KERNELS_CONDENSE_MAIL_CUH

#include <string.h>

#include "kernels/condense/arithmetic.cuh"

namespace uni20::condense
{

/* What an exchange gives: a sum of several blocks' terms, and a value from one block. */
template <class T> struct Pair {
    T sum, single;
};

__device__ uint32_t word_for(float);
__device__ uint64_t word_for(double);

template <class T> struct Mailbox {
    using Word = decltype(word_for(Real<T>{}));
    static constexpr int WORDS = sizeof(T) / sizeof(Word);
    static constexpr int STRIDE = 32; /* between the slots that one thread reads */

    int64_t offset; /* of this step's box from the first; slots are named by their place in that */
    uint32_t tag;

    __device__ Mailbox(int step, int64_t size) : offset(step & 1 ? size : 0), tag(~step >> 1 & 1)
    {
    }

    __device__ void post(T *slot, T value) const
    {
        Word words[WORDS];
        memcpy(words, &value, sizeof value);
        for (Word &word : words)
            word = (word & ~Word(1)) | tag;
        store_relaxed(slot + offset, words);
    }

    /* Waits for the first `count` of N slots. Gives the first, and the sum of the others. */
    template <int N> __device__ Pair<T> await(const T *slot, int count) const
    {
        Word words[N][WORDS];
        uint32_t stale;
        do {
#pragma unroll
            for (int i = 0; i < N; ++i) {
                for (Word &word : words[i])
                    word = tag;
                if (i < count)
                    load_relaxed(words[i], slot + offset + i * STRIDE);
            }
            stale = 0;
#pragma unroll
            for (int i = 0; i < N; ++i)
                for (Word &word : words[i])
                    stale |= (uint32_t)(word ^= tag);
            asm("" : "+r"(stale)); /* or the compiler tests each word by itself */
        } while (stale & 1);
        T values[N + 1] = {};
        memcpy((void *)values, words, sizeof words);
#pragma unroll
        for (int span = 1; span < N; span *= 2)
#pragma unroll
            for (int i = 1; i + span < N; i += 2 * span)
                values[i] = values[i] + values[i + span];
        return {values[1], values[0]};
    }

    /* The same for any count, unless it `Fits`. */
    template <int N, bool Fits> __device__ Pair<T> receive(const T *slot, int count) const
    {
        Pair<T> got = await<N>(slot, count);
#pragma unroll 1
        for (int done = N; !Fits && done < count; done += N) {
            const Pair<T> more = await<N>(slot + done * STRIDE, count - done);
            got.sum = got.sum + (more.sum + more.single);
        }
        return got;
    }
};

/* A scalar exchange among `terms` blocks, which a whole warp makes for each. */
template <class T, bool Fits> struct Note {
    T *slots; /* NULL if the block has nobody to exchange with */
    int terms, mine, lane;

    __device__ void send(const Mailbox<T> &box, Pair<T> own, bool has_term, bool has_single) const
    {
        if (slots && (lane == 0 ? has_single : lane == 1 && has_term))
            box.post(slots + (lane ? 1 + mine : 0), lane ? own.sum : own.single);
    }

    /* Only the first lane gets `single`. A lane awaits N slots at once. */
    template <int N> __device__ Pair<T> receive(const Mailbox<T> &box, Pair<T> own) const
    {
        if (!slots)
            return own;
        const Pair<T> got = box.template receive<N, Fits>(slots + lane, (terms - lane + 32) >> 5);
        return {warp_sum(lane ? got.sum + got.single : got.sum), got.single};
    }
};

} // namespace uni20::condense

#endif
