/* The filters that a dataset may have been written through. For any other, HDF5 would load
 * plug-ins.
 *
 * h5py has a compression of its own, LZF, which HDF5 lacks. Our decoder is registered only while a
 * session needs it, so that it never stands in the way of a caller's encoder. */
#include "checkpoint/session.h"

#if H5_VERSION_GE(1, 13, 0)
#include <H5Zdevelop.h>
#endif

enum {
    LZF = 32000,
    LZF_SIZE = 2 /* which of its parameters is the size of a chunk */
};

/* Under the sessions' lock. */
static int lzf_users;

/* A first byte below 32 starts that many literal bytes, and one more. Otherwise its top three bits
 * are the length of a repeat, less 2, which at 7 goes on in another byte. Its low five bits and
 * the next byte are the distance back, less 1. Gives the size, or 0 for bad input. */
static size_t expand(unsigned char *out, size_t room, const unsigned char *in, size_t size)
{
    size_t made = 0;
    for (const unsigned char *end = in + size; in < end;) {
        const size_t first = *in++, left = (size_t)(end - in);
        if (first < 32) {
            if (first >= left || first >= room - made)
                return 0;
            memcpy(out + made, in, first + 1);
            in += first + 1, made += first + 1;
            continue;
        }
        const bool extended = first / 32 == 7;
        if (left < 1U + extended)
            return 0;
        size_t length = first / 32 + 2 + (extended ? *in++ : 0);
        const size_t distance = first % 32 * 256 + *in++ + 1;
        if (distance > made || length > room - made)
            return 0;
        for (; length > 0; --length, ++made)
            out[made] = out[made - distance];
    }
    return made;
}

static size_t decode_lzf(unsigned flags, size_t count, const unsigned parameters[], size_t size,
                         size_t *room, void **buffer)
{
    if (!(flags & H5Z_FLAG_REVERSE) || count <= LZF_SIZE)
        return 0;
    void *out = H5allocate_memory(parameters[LZF_SIZE], true);
    const size_t made = out ? expand(out, parameters[LZF_SIZE], *buffer, size) : 0;
    H5free_memory(made ? *buffer : out);
    if (made)
        *buffer = out, *room = parameters[LZF_SIZE];
    return made;
}

static bool can_decode(H5Z_filter_t filter)
{
    unsigned abilities = 0;
    return H5Zget_filter_info(filter, &abilities) >= 0 &&
           abilities & H5Z_FILTER_CONFIG_DECODE_ENABLED;
}

static void provide_lzf(uni20__session *session)
{
    static const H5Z_class2_t decoder = {.version = H5Z_CLASS_T_VERS,
                                         .id = LZF,
                                         .decoder_present = true,
                                         .name = "lzf",
                                         .filter = decode_lzf};
    if (session->decodes_lzf ||
        (lzf_users == 0 && (can_decode(LZF) || uni20__h5(session, H5Zregister(&decoder)) < 0)))
        return;
    session->decodes_lzf = true;
    ++lzf_users;
}

int uni20__filters_prepare(uni20__session *session, hid_t creation, int64_t chunk_bytes)
{
    const int filters = (int)uni20__h5(session, H5Pget_nfilters(creation));
    for (int i = 0; i < filters && !session->status; ++i) {
        unsigned flags, parameters[LZF_SIZE + 1] = {0};
        size_t count = LZF_SIZE + 1;
        char name[40] = "";
        const H5Z_filter_t filter =
            (H5Z_filter_t)uni20__h5(session, H5Pget_filter2(creation, (unsigned)i, &flags, &count,
                                                            parameters, sizeof name, name, NULL));
        if (filter == LZF && parameters[LZF_SIZE] != chunk_bytes)
            uni20__session_fail(session, UNI20_ERROR_BAD_FILE, "gives its chunks two sizes");
        else if (filter == LZF)
            provide_lzf(session);
        else if (!can_decode(filter))
            uni20__session_fail(session, UNI20_ERROR_UNSUPPORTED,
                                "needs the unknown filter %d, \"%s\"", filter,
                                uni20__printable(name).text);
    }
    return filters;
}

void uni20__filters_finish(uni20__session *session)
{
    if (session->decodes_lzf && --lzf_users == 0)
        (void)H5Zunregister(LZF);
}
