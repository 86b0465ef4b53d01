#include "checkpoint/array.h"

#include <inttypes.h>

#include "tensor/layout.h"

enum {
    MIB = 1 << 20,
    COMPACT_BYTES = 16 * 1024, /* up to here, elements lie in the dataset's header */
    CHUNK_BYTES = MIB,
    BOX_BYTES = 8 * MIB,
    BOX_CHUNKS = 1024,              /* HDF5 takes a few kilobytes for each chunk of a box */
    LARGEST_FILTERED = 256 * MIB,   /* HDF5 decodes a whole chunk at once */
    UNQUESTIONED_BYTES = 64 * MIB,  /* a larger array must be backed by the file's contents */
    UNQUESTIONED_TABLE_BYTES = MIB, /* the same for integers, which take more room once loaded */
    BEST_COMPRESSION = 4096         /* deflate's is about 1000 */
};

static int64_t least(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static int64_t divide_up(int64_t a, int64_t b)
{
    return a / b + (a % b != 0);
}

/* Grows a box by whole multiples, from the last axis on, to at most `factor` times its size. An
 * axis that is not covered is divided evenly. */
static void grow_box(int64_t *box, const uni20__array *array, int64_t factor)
{
    for (int axis = array->rank - 1; axis >= 0 && array->size > 0; --axis) {
        const int64_t units = divide_up(array->extents[axis], box[axis]);
        const int64_t taken = divide_up(units, divide_up(units, factor > 1 ? factor : 1));
        box[axis] = taken == units ? array->extents[axis] : taken * box[axis];
        factor /= taken;
    }
}

/* A box is made of whole chunks, so that none is decoded twice. */
static void choose_box(uni20__array *array, const int64_t *chunk, int64_t chunk_bytes)
{
    for (int axis = 0; axis < array->rank; ++axis)
        array->box[axis] = chunk ? chunk[axis] : 1;
    grow_box(array->box, array,
             chunk ? least(BOX_BYTES / chunk_bytes, BOX_CHUNKS) : BOX_BYTES / array->element_size);
}

static void set_dtype(uni20__array *array, uni20_dtype dtype)
{
    array->dtype = dtype;
    array->element_size = dtype ? uni20__dtype_size(dtype) : (int64_t)sizeof(int64_t);
}

/* A complex number is a compound of two reals, whose names h5py knows as "r" and "i". */
static hid_t type_of(uni20__session *session, uni20_dtype dtype, bool in_file)
{
    if (!dtype)
        return in_file ? H5T_STD_I64LE : H5T_NATIVE_INT64;
    const bool single = uni20_dtype_real(dtype) == UNI20_F32;
    const hid_t part = in_file ? (single ? H5T_IEEE_F32LE : H5T_IEEE_F64LE)
                               : (single ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE);
    if (!uni20_dtype_is_complex(dtype))
        return part;
    const size_t size = (size_t)uni20__dtype_size(dtype);
    const hid_t pair = uni20__hold(session, H5Tcreate(H5T_COMPOUND, size));
    uni20__h5(session, H5Tinsert(pair, "r", 0, part));
    uni20__h5(session, H5Tinsert(pair, "i", size / 2, part));
    return pair;
}

static void to_sizes(hsize_t *sizes, int rank, const int64_t *numbers)
{
    for (int axis = 0; axis < rank; ++axis)
        sizes[axis] = (hsize_t)numbers[axis];
}

/* Either layout puts the elements under a checksum. */
static hid_t creation_options(uni20__array *array, uni20__session *session)
{
    const hid_t options = uni20__hold(session, H5Pcreate(H5P_DATASET_CREATE));
    uni20__h5(session, H5Pset_obj_track_times(options, false));
    choose_box(array, NULL, 0);
    if (array->size * array->element_size > COMPACT_BYTES) {
        int64_t chunk[H5S_MAX_RANK], bytes = array->element_size;
        hsize_t sizes[H5S_MAX_RANK];
        for (int axis = 0; axis < array->rank; ++axis)
            chunk[axis] = 1;
        grow_box(chunk, array, CHUNK_BYTES / bytes);
        for (int axis = 0; axis < array->rank; ++axis)
            bytes *= chunk[axis];
        to_sizes(sizes, array->rank, chunk);
        uni20__h5(session, H5Pset_chunk(options, array->rank, sizes));
        uni20__h5(session, H5Pset_fletcher32(options));
        choose_box(array, chunk, bytes);
    } else if (array->size > 0) {
        uni20__h5(session, H5Pset_layout(options, H5D_COMPACT));
    }
    return options;
}

uni20_status uni20__array_create(uni20__array *array, uni20__session *session, hid_t parent,
                                 const char *path, uni20_dtype dtype, int rank,
                                 const int64_t *extents)
{
    *array = (uni20__array){.rank = rank, .size = 1};
    set_dtype(array, dtype);
    for (int axis = 0; axis < rank; ++axis)
        array->size *= array->extents[axis] = extents[axis];
    hsize_t sizes[H5S_MAX_RANK];
    to_sizes(sizes, rank, extents);
    session->has_written = true;
    array->space = uni20__hold(session, H5Screate_simple(rank, sizes, NULL));
    array->memory_type = type_of(session, dtype, false);
    const hid_t type = type_of(session, dtype, true);
    const hid_t links = uni20__link_options(session), options = creation_options(array, session);
    array->dataset = uni20__hold(
        session, H5Dcreate2(parent, path, type, array->space, links, options, H5P_DEFAULT));
    return session->status;
}

/* UNI20_F32 or UNI20_F64, in either byte order; or 0. */
static uni20_dtype real_dtype_of(hid_t type)
{
    if (H5Tequal(type, H5T_IEEE_F32LE) > 0 || H5Tequal(type, H5T_IEEE_F32BE) > 0)
        return UNI20_F32;
    return H5Tequal(type, H5T_IEEE_F64LE) > 0 || H5Tequal(type, H5T_IEEE_F64BE) > 0 ? UNI20_F64 : 0;
}

/* The dtype of the compound's member, or 0. */
static uni20_dtype member_dtype_of(uni20__session *session, hid_t type, const char *name)
{
    const int index = H5Tget_member_index(type, name), mark = session->id_count;
    if (index < 0)
        return 0;
    const uni20_dtype dtype =
        real_dtype_of(uni20__hold(session, H5Tget_member_type(type, (unsigned)index)));
    uni20__release_since(session, mark);
    return dtype;
}

static bool read_type(uni20__array *array, uni20__session *session, hid_t type, bool integers)
{
    const H5T_class_t class = H5Tget_class(type);
    uni20_dtype dtype = integers ? UNI20__INTEGERS : real_dtype_of(type);
    if (!integers && class == H5T_COMPOUND && H5Tget_nmembers(type) == 2 &&
        H5Tget_size(type) <= sizeof(uni20_c128)) {
        const uni20_dtype part = member_dtype_of(session, type, "r");
        if (part && part == member_dtype_of(session, type, "i"))
            dtype = part == UNI20_F32 ? UNI20_C64 : UNI20_C128;
    }
    set_dtype(array, dtype);
    array->memory_type = type_of(session, dtype, false);
    return integers ? class == H5T_INTEGER && H5Tget_size(type) <= sizeof(int64_t) : dtype != 0;
}

static uni20_status read_extents(uni20__array *array, uni20__session *session)
{
    hsize_t sizes[H5S_MAX_RANK];
    array->space = uni20__hold(session, H5Dget_space(array->dataset));
    array->rank = (int)uni20__h5(session, H5Sget_simple_extent_ndims(array->space));
    if (session->status || array->rank > H5S_MAX_RANK ||
        H5Sget_simple_extent_type(array->space) == H5S_NULL ||
        uni20__h5(session, H5Sget_simple_extent_dims(array->space, sizes, NULL)) < 0)
        return uni20__session_fail(session, UNI20_ERROR_BAD_FILE, "has no shape");
    for (int axis = 0; axis < array->rank; ++axis)
        array->extents[axis] = (int64_t)sizes[axis];
    if (uni20__shape_check(&array->size, array->rank, array->extents, array->element_size, ""))
        return uni20__session_fail(session, UNI20_ERROR_BAD_FILE, "has the impossible extents %s",
                                   UNI20__TUPLE(array->rank, array->extents));
    return UNI20_OK;
}

static uni20_status read_chunks(uni20__array *array, uni20__session *session, hid_t creation,
                                int64_t stored_size)
{
    hsize_t sizes[H5S_MAX_RANK];
    int64_t chunk[H5S_MAX_RANK], elements = 0;
    const int rank = (int)uni20__h5(session, H5Pget_chunk(creation, H5S_MAX_RANK, sizes));
    for (int axis = 0; axis < rank && rank == array->rank; ++axis)
        chunk[axis] = (int64_t)sizes[axis];
    if (session->status || rank != array->rank ||
        uni20__shape_check(&elements, rank, chunk, array->element_size, "") || elements == 0)
        return uni20__session_fail(session, UNI20_ERROR_BAD_FILE, "has impossible chunks");
    const int64_t bytes = elements * array->element_size;
    const bool filtered = uni20__filters_prepare(session, creation, elements * stored_size) > 0;
    if (filtered && bytes > LARGEST_FILTERED)
        return uni20__session_fail(session, UNI20_ERROR_OVERFLOW,
                                   "has compressed chunks of %" PRId64
                                   " bytes; the limit is %d MiB",
                                   bytes, LARGEST_FILTERED / MIB);
    choose_box(array, filtered || bytes <= BOX_BYTES ? chunk : NULL, bytes);
    return session->status;
}

/* Elements that were never written read as a fill value, so a small file can claim any size. */
static uni20_status contents_check(const uni20__array *array, uni20__session *session,
                                   H5D_layout_t layout, int64_t stored_size)
{
    const uint64_t bytes = (uint64_t)(array->size * stored_size);
    const uint64_t stored = H5Dget_storage_size(array->dataset);
    const uint64_t file_size = session->checkpoint->disk.size;
    const haddr_t offset = layout == H5D_CONTIGUOUS && stored ? H5Dget_offset(array->dataset) : 0;
    if (stored > file_size || offset > file_size - stored)
        return uni20__session_fail(session, UNI20_ERROR_BAD_FILE,
                                   "is truncated: its elements reach past the file's end");
    const uint64_t unquestioned = array->dtype ? UNQUESTIONED_BYTES : UNQUESTIONED_TABLE_BYTES;
    if ((layout != H5D_CHUNKED && stored < bytes && (stored || layout == H5D_COMPACT)) ||
        (bytes > unquestioned && bytes / BEST_COMPRESSION > stored))
        return uni20__session_fail(session, UNI20_ERROR_BAD_FILE,
                                   "has the extents %s, but the file holds only %" PRIu64
                                   " bytes of it",
                                   UNI20__TUPLE(array->rank, array->extents), stored);
    return session->status;
}

/* HDF5 opens a virtual dataset's sources to find its extents, so the layout comes first. */
uni20_status uni20__array_open(uni20__array *array, uni20__session *session, hid_t object,
                               bool integers, uni20_status mismatch)
{
    *array = (uni20__array){.dataset = object};
    if (session->status || H5Iget_type(object) != H5I_DATASET)
        return uni20__session_fail(session, mismatch, "is not a dense array");
    const hid_t creation = uni20__hold(session, H5Dget_create_plist(object));
    const H5D_layout_t layout = (H5D_layout_t)uni20__h5(session, H5Pget_layout(creation));
    if (layout == H5D_VIRTUAL || uni20__h5(session, H5Pget_external_count(creation)))
        return uni20__session_fail(session, UNI20_ERROR_BAD_FILE,
                                   "has %s storage, which may lie in another file",
                                   layout == H5D_VIRTUAL ? "virtual" : "external");
    const hid_t type = uni20__hold(session, H5Dget_type(object));
    if (session->status || !read_type(array, session, type, integers))
        return uni20__session_fail(session, mismatch, "does not hold %s",
                                   integers ? "integers" : "f32, f64, c64 or c128");
    if (read_extents(array, session))
        return session->status;
    const int64_t stored_size = (int64_t)H5Tget_size(type);
    choose_box(array, NULL, 0);
    if (layout == H5D_CHUNKED && read_chunks(array, session, creation, stored_size))
        return session->status;
    return contents_check(array, session, layout, stored_size);
}

uni20_status uni20__array_move(const uni20__array *array, uni20__session *session,
                               const int64_t *start, const int64_t *extents, void *elements)
{
    if (session->status || array->size == 0)
        return session->status;
    hsize_t first[H5S_MAX_RANK], sizes[H5S_MAX_RANK];
    to_sizes(first, array->rank, start);
    to_sizes(sizes, array->rank, extents);
    const int mark = session->id_count;
    const hid_t memory = uni20__hold(session, H5Screate_simple(array->rank, sizes, NULL));
    if (array->rank > 0)
        uni20__h5(session,
                  H5Sselect_hyperslab(array->space, H5S_SELECT_SET, first, NULL, sizes, NULL));
    if (!session->status && session->checkpoint->state == UNI20__WRITING)
        uni20__h5(session, H5Dwrite(array->dataset, array->memory_type, memory, array->space,
                                    H5P_DEFAULT, elements));
    else if (!session->status)
        uni20__h5(session, H5Dread(array->dataset, array->memory_type, memory, array->space,
                                   H5P_DEFAULT, elements));
    uni20__release_since(session, mark);
    return session->status;
}
