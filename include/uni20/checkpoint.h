/** @file
 * Checkpoints: named tensors and attributes in an HDF5 file.
 *
 *     uni20_checkpoint *file;
 *     uni20_checkpoint_create(&file, "run.h5");
 *     uni20_checkpoint_save(stream, file, "mps/7", tensor);
 *     uni20_checkpoint_set_integer(file, "sweep", 12);
 *     uni20_checkpoint_commit(file);                      // only now is run.h5 replaced
 *     uni20_checkpoint_close(file);
 *
 * A name is 1 to 255 bytes of UTF-8, without control characters. In a tensor's name, `/` separates
 * the groups that hold it. Tensors and attributes do not share their names. Only one thread at a
 * time may use a checkpoint. The calling thread waits in every call, so a graph cannot record them.
 * docs/checkpoints.md has the rules and the file's layout.
 *
 * Every call here may return these statuses:
 * - UNI20_ERROR_IO: the system could not read or write the file. The message gives its reason.
 * - UNI20_ERROR_NOT_FOUND: there is no such file to open, or it holds nothing of that name.
 * - UNI20_ERROR_BAD_FILE: the file is not HDF5, is truncated or damaged, contradicts itself, or
 *   refers to another file.
 * - UNI20_ERROR_INVALID_ARGUMENT: a name is not allowed, or the checkpoint is not open for that.
 * - UNI20_ERROR_UNSUPPORTED: the build has no HDF5, or the file needs a later release or an unknown
 *   compression filter.
 */
#ifndef UNI20_CHECKPOINT_H
#define UNI20_CHECKPOINT_H

#include <uni20/symmetric.h>

UNI20__BEGIN_DECLS

/** A file that is being written, or is open for reading. */
typedef struct uni20_checkpoint uni20_checkpoint;

/** The value of a text attribute. */
typedef struct uni20_checkpoint_text {
    char text[4096]; /**< The text, which ends with a zero byte. */
} uni20_checkpoint_text;

/** Begins a new file, which will replace the one at `path` when it is committed. Until then it is
 * `path` with ".uni20-partial" added. You own the checkpoint until uni20_checkpoint_close().
 *
 * Returns the statuses listed in checkpoint.h, and UNI20_ERROR_BUSY if another checkpoint is being
 * written to that path. */
uni20_status uni20_checkpoint_create(uni20_checkpoint **checkpoint, const char *path);

/** Adds any view to a new file. No other thread may write the tensor meanwhile.
 *
 * Returns the statuses listed in checkpoint.h and those of uni20_download(). Returns
 * UNI20_ERROR_RANK above rank 32, which is HDF5's limit, and UNI20_ERROR_INVALID_ARGUMENT for a
 * name that is taken. */
uni20_status uni20_checkpoint_save(uni20_stream *stream, uni20_checkpoint *checkpoint,
                                   const char *name, uni20_tensor tensor);

/** Adds a symmetric tensor to a new file, with its symmetry, legs and total charge. Returns the
 * statuses of uni20_checkpoint_save(). */
uni20_status uni20_checkpoint_save_sym(uni20_stream *stream, uni20_checkpoint *checkpoint,
                                       const char *name, uni20_sym_tensor tensor);

/** Sets an attribute of a new file. Names that begin with "uni20" are reserved. Returns the
 * statuses listed in checkpoint.h. */
uni20_status uni20_checkpoint_set_integer(uni20_checkpoint *checkpoint, const char *name,
                                          int64_t value);

/** Sets an attribute as uni20_checkpoint_set_integer() does, to a real number. */
uni20_status uni20_checkpoint_set_real(uni20_checkpoint *checkpoint, const char *name,
                                       double value);

/** Sets an attribute as uni20_checkpoint_set_integer() does, to a text. Returns
 * UNI20_ERROR_OVERFLOW for one of more than 4095 bytes. */
uni20_status uni20_checkpoint_set_text(uni20_checkpoint *checkpoint, const char *name,
                                       const char *text);

/** Flushes a new file to its disk, and puts it at its path in one step. A kill, a crash or a full
 * disk leaves either the old file or the whole new one. Nothing can be added afterwards.
 *
 * Returns the statuses listed in checkpoint.h. If an earlier call failed part of the way through
 * its writing, this returns that call's status, and leaves the old file. */
uni20_status uni20_checkpoint_commit(uni20_checkpoint *checkpoint);

/** Opens a checkpoint, or any other HDF5 file, for reading. You own the checkpoint until
 * uni20_checkpoint_close(). Returns the statuses listed in checkpoint.h. */
uni20_status uni20_checkpoint_open(uni20_checkpoint **checkpoint, const char *path);

/** Makes a dense tensor on the stream's device, with the dtype, extents and values of an array in
 * the file. You own it until uni20_tensor_destroy(). `*tensor` is set only on success.
 *
 * Returns the statuses listed in checkpoint.h and those of uni20_tensor_create(). Returns
 * UNI20_ERROR_DTYPE for what is not a dense array of one of the four dtypes. */
uni20_status uni20_checkpoint_load(uni20_stream *stream, uni20_tensor *tensor,
                                   uni20_checkpoint *checkpoint, const char *name,
                                   uni20_order order);

/** Makes a symmetric tensor from the file. `*tensor` must be empty, or own a tensor, which is then
 * destroyed on success. You own the new one until uni20_sym_destroy().
 *
 * Returns the statuses listed in checkpoint.h, UNI20_ERROR_DTYPE for what is not a symmetric
 * tensor, and UNI20_ERROR_NOT_OWNER if `*tensor` is a view. */
uni20_status uni20_checkpoint_load_sym(uni20_stream *stream, uni20_sym_tensor *tensor,
                                       uni20_checkpoint *checkpoint, const char *name);

/** Reads an attribute that is one integer. Returns the statuses listed in checkpoint.h,
 * UNI20_ERROR_DTYPE for any other attribute, and UNI20_ERROR_OVERFLOW if it does not fit. */
uni20_status uni20_checkpoint_get_integer(int64_t *value, uni20_checkpoint *checkpoint,
                                          const char *name);

/** Reads an attribute that is one real number or integer. Returns the statuses listed in
 * checkpoint.h, and UNI20_ERROR_DTYPE for any other attribute. */
uni20_status uni20_checkpoint_get_real(double *value, uni20_checkpoint *checkpoint,
                                       const char *name);

/** Reads an attribute that is one text. Returns the statuses of uni20_checkpoint_get_integer(). */
uni20_status uni20_checkpoint_get_text(uni20_checkpoint_text *text, uni20_checkpoint *checkpoint,
                                       const char *name);

/** Closes a checkpoint and frees it. A new file that was not committed is deleted, which leaves the
 * old one. NULL is ignored. */
uni20_status uni20_checkpoint_close(uni20_checkpoint *checkpoint);

UNI20__END_DECLS

#endif
