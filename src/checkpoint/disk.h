/* An HDF5 file driver over a descriptor that we opened.
 *
 * HDF5 cannot close a file once a write to it has failed, and then crashes when the program exits.
 * So this driver keeps the error to itself, and drops all later writes. Having one descriptor and
 * no path, it can also reach no other file. */
#ifndef UNI20_CHECKPOINT_DISK_H
#define UNI20_CHECKPOINT_DISK_H

#include <hdf5.h>
#if H5_VERSION_GE(1, 13, 0)
#include <H5FDdevelop.h>
#endif

typedef struct uni20__disk {
    H5FD_t base; /* HDF5's */
    int descriptor;
    int error;         /* the errno of a read or write that failed, or 0 */
    haddr_t size;      /* of the file */
    haddr_t allocated; /* the end of the addresses that HDF5 uses */
} uni20__disk;

/* Its information in a file access list is a pointer to a uni20__disk. */
extern const H5FD_class_t uni20__disk_driver;

#endif
