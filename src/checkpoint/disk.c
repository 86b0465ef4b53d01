#include "checkpoint/disk.h"

#include <errno.h>
#include <stdint.h>
#include <string.h>
#include <unistd.h>

/* NOLINTBEGIN(misc-unused-parameters): HDF5 sets these signatures. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

static H5FD_t *attach(const char *name, unsigned flags, hid_t access, haddr_t most)
{
    uni20__disk *const *disk = H5Pget_driver_info(access);
    if (!disk)
        return NULL;
    memset(&(*disk)->base, 0, sizeof(*disk)->base);
    return &(*disk)->base;
}

static herr_t detach(H5FD_t *file)
{
    return 0;
}

static herr_t list_features(const H5FD_t *file, unsigned long *features)
{
    *features = H5FD_FEAT_AGGREGATE_METADATA | H5FD_FEAT_ACCUMULATE_METADATA | H5FD_FEAT_DATA_SIEVE;
    return 0;
}

static haddr_t get_allocated(const H5FD_t *file, H5FD_mem_t kind)
{
    return ((const uni20__disk *)file)->allocated;
}

static herr_t set_allocated(H5FD_t *file, H5FD_mem_t kind, haddr_t end)
{
    ((uni20__disk *)file)->allocated = end;
    return 0;
}

static haddr_t get_size(const H5FD_t *file, H5FD_mem_t kind)
{
    return ((const uni20__disk *)file)->size;
}

/* HDF5 expects zeros beyond the end. An earlier end means that someone has cut the file short. */
static herr_t read_bytes(H5FD_t *file, H5FD_mem_t kind, hid_t transfer, haddr_t at, size_t bytes,
                         void *buffer)
{
    uni20__disk *disk = (uni20__disk *)file;
    char *to = buffer;
    while (bytes > 0 && at < disk->size) {
        const ssize_t got = pread(disk->descriptor, to, bytes, (off_t)at);
        if (got > 0) {
            to += got, at += (size_t)got, bytes -= (size_t)got;
        } else if (got == 0 || errno != EINTR) {
            disk->error = disk->error ? disk->error : got ? errno : ENODATA;
            return -1;
        }
    }
    memset(to, 0, bytes);
    return 0;
}

static herr_t write_bytes(H5FD_t *file, H5FD_mem_t kind, hid_t transfer, haddr_t at, size_t bytes,
                          const void *buffer)
{
    uni20__disk *disk = (uni20__disk *)file;
    for (const char *from = buffer; bytes > 0 && !disk->error;) {
        const ssize_t put = pwrite(disk->descriptor, from, bytes, (off_t)at);
        if (put > 0) {
            from += put, at += (size_t)put, bytes -= (size_t)put;
            disk->size = at > disk->size ? at : disk->size;
        } else if (put == 0 || errno != EINTR) {
            disk->error = put ? errno : ENOSPC;
        }
    }
    return 0;
}

static herr_t fit_size(H5FD_t *file, hid_t transfer, hbool_t closing)
{
    uni20__disk *disk = (uni20__disk *)file;
    if (disk->error || disk->size == disk->allocated)
        return 0;
    if (TEMP_FAILURE_RETRY(ftruncate(disk->descriptor, (off_t)disk->allocated)))
        disk->error = errno;
    else
        disk->size = disk->allocated;
    return 0;
}
/* NOLINTEND(misc-unused-parameters) */

const H5FD_class_t uni20__disk_driver = {
#if H5_VERSION_GE(1, 13, 2)
    .version = H5FD_CLASS_VERSION,
    .value = 420, /* HDF5 leaves 256 to 511 to drivers that it does not list */
#endif
    .name = "uni20",
    .maxaddr = INT64_MAX,
    .fc_degree = H5F_CLOSE_STRONG,
    .fapl_size = sizeof(uni20__disk *),
    .open = attach,
    .close = detach,
    .query = list_features,
    .get_eoa = get_allocated,
    .set_eoa = set_allocated,
    .get_eof = get_size,
    .read = read_bytes,
    .write = write_bytes,
    .truncate = fit_size,
    .fl_map = H5FD_FLMAP_DICHOTOMY};
