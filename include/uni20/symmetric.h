/** @file
 * Symmetric tensors, which store only the blocks that conserve a charge: making, destroying and
 * looking into them. symmetric_operations.h has their operations, and docs/symmetric-tensors.md
 * has the rules.
 *
 * A call that gives a symmetric tensor assigns it to a variable of yours, which must be
 * initialised:
 * - If the variable is empty, it becomes the owner of a new tensor.
 * - If it owns a tensor, that one is destroyed once the call has succeeded. It may be an input.
 * - If it is a view from uni20_sym_view(), the result is written to the view's data, in the view's
 *   layout. The view needs the result's dtype, total charge and legs. Its legs may have more
 *   sectors, whose blocks are set to zero.
 *
 * A call that fails leaves the variable as it was. Each call leases the data itself, and the
 * calling thread does not wait unless the call's comment says so.
 *
 * Every call here that takes a stream may return these statuses:
 * - UNI20_ERROR_SHAPE: legs do not fit together. The message names the leg and the charge.
 * - UNI20_ERROR_DTYPE or UNI20_ERROR_RANK: dtypes or numbers of legs do not fit together.
 * - UNI20_ERROR_OVERFLOW: the result would exceed 64 bits, UNI20_MAX_CHARGE or
 *   UNI20_MAX_SYM_BLOCKS.
 * - UNI20_ERROR_WRONG_DEVICE: a tensor is not on the stream's device.
 * - UNI20_ERROR_READ_ONLY: the result is a view of conjugated or read-only data.
 * - UNI20_ERROR_BUSY: a caller holds a conflicting lease.
 */
#ifndef UNI20_SYMMETRIC_H
#define UNI20_SYMMETRIC_H

#include <stdio.h>

#include <uni20/leg.h>
#include <uni20/tensor.h>

UNI20__BEGIN_DECLS

/** The most legs that a symmetric tensor may have. */
#define UNI20_MAX_LEGS 24

/** The most blocks that a symmetric tensor may have. */
#define UNI20_MAX_SYM_BLOCKS 4194304

/** A symmetric tensor, or a view of one. It is passed by value. A zeroed struct is empty. */
typedef struct uni20_sym_tensor {
    /** All the elements of all the blocks, as a rank-1 view with no padding. Pass it
     * to any call that takes a tensor. */
    uni20_tensor data;
    uint64_t id; /**< Identifies the legs, the total charge and the layout. */
    bool owner;  /**< This value owns the tensor; views do not. */
} uni20_sym_tensor;

/** All that fixes a symmetric tensor's blocks and their places in its data. */
typedef struct uni20_sym_shape {
    int rank;                       /**< The number of legs, 0 to UNI20_MAX_LEGS. */
    uni20_leg legs[UNI20_MAX_LEGS]; /**< They all have one symmetry. */
    /** The total charge: in each block, the charges of the outgoing legs less those of the
     * incoming ones. */
    uni20_charge charge;
    /** If true, the first `rows` legs are the rows of the stored matrices. If false, the first half
     * of the legs are, rounded up. */
    bool has_rows;
    int rows; /**< From 0 to `rank`. */
    /** Needed only at rank 0, where no leg tells the symmetry. */
    uni20_symmetry symmetry;
} uni20_sym_shape;

/** One block of a symmetric tensor. */
typedef struct uni20_sym_block {
    uni20_tensor view;                    /**< Its elements, with an axis for each leg. */
    uni20_charge charges[UNI20_MAX_LEGS]; /**< Its sector of each leg. */
} uni20_sym_block;

/** Makes a tensor of zeros.
 *
 * Returns the statuses listed in symmetric.h and those of uni20_sym_count(). */
uni20_status uni20_sym_create(uni20_stream *stream, uni20_sym_tensor *result, uni20_dtype dtype,
                              const uni20_sym_shape *shape);

/** Makes a tensor as uni20_sym_create() does, and fills its data as uni20_random_normal() does. */
uni20_status uni20_sym_random(uni20_stream *stream, uni20_sym_tensor *result, uni20_dtype dtype,
                              const uni20_sym_shape *shape, uint64_t seed);

/** Makes the tensor with the legs `leg` and `uni20_leg_dual(leg)` that changes nothing when it is
 * contracted with another. Returns the statuses listed in symmetric.h. */
uni20_status uni20_sym_identity(uni20_stream *stream, uni20_sym_tensor *result, uni20_dtype dtype,
                                uni20_leg leg);

/** Makes a tensor from the allowed blocks of `dense`, which is any view with an axis for each leg.
 * No other element may exceed `tolerance` times the largest magnitude in `dense`. The calling
 * thread waits for that check. A tolerance of INFINITY skips the check and the wait.
 *
 * Returns the statuses of uni20_sym_create(). Returns UNI20_ERROR_INVALID_ARGUMENT for a negative
 * or NaN tolerance, and for a forbidden element, whose indices and charges the message gives. */
uni20_status uni20_sym_from_dense(uni20_stream *stream, uni20_sym_tensor *result,
                                  const uni20_sym_shape *shape, uni20_tensor dense,
                                  double tolerance);

/** Writes a tensor to `dense`, with zeros outside its blocks. You allocate `dense`, which is any
 * view with the tensor's dtype and the extents of its legs.
 *
 * Returns the statuses listed in symmetric.h, and those of uni20_fill() for `dense`. */
uni20_status uni20_sym_to_dense(uni20_stream *stream, uni20_tensor dense, uni20_sym_tensor a);

/** Destroys a tensor as uni20_tensor_destroy() does, and empties the value. An empty value is
 * ignored. Using a view or a copy of it afterwards gives UNI20_ERROR_STALE.
 *
 * Returns UNI20_ERROR_NOT_OWNER for a view. */
uni20_status uni20_sym_destroy(uni20_sym_tensor *tensor);

/** Returns a view of other data with the shape of `like`. `data` is any rank-1 view with as many
 * elements as `like.data`, of any dtype. Unless it starts its buffer and has stride 1, operations
 * work on a copy. The view owns nothing, and is valid as long as both `like` and `data` are. The
 * first call that uses it reports unsuitable data, with UNI20_ERROR_RANK or UNI20_ERROR_SHAPE. */
uni20_sym_tensor uni20_sym_view(uni20_sym_tensor like, uni20_tensor data);

/** Gives a tensor's shape, with every field set. Its legs own nothing, and are valid as long as the
 * tensor is. uni20_sym_create() makes a tensor with the same layout from it. */
uni20_status uni20_sym_get_shape(uni20_sym_shape *shape, uni20_sym_tensor a);

/** Returns one of a tensor's legs, which owns nothing and is valid as long as the tensor is. The
 * result is an empty value if there is no such leg. */
uni20_leg uni20_sym_leg(uni20_sym_tensor a, int axis);

/** Returns whether two tensors have equal legs, total charges and rows. Only then do the elements
 * of their data correspond, so that you may add them or take their dot product. */
bool uni20_sym_same_shape(uni20_sym_tensor a, uni20_sym_tensor b);

/** Counts the blocks and the elements of a tensor of this shape, and allocates nothing on a device.
 *
 * Returns UNI20_ERROR_RANK for a bad rank or number of rows, UNI20_ERROR_SHAPE for legs of
 * different symmetries, UNI20_ERROR_OVERFLOW for too many blocks or elements, and the statuses of
 * uni20_leg_create() for a bad charge. */
uni20_status uni20_sym_count(int64_t *blocks, int64_t *elements, const uni20_sym_shape *shape);

/** Returns the number of a tensor's blocks, or 0 for an empty or destroyed one. */
int64_t uni20_sym_block_count(uni20_sym_tensor a);

/** Gives one of a tensor's blocks, counting from 0.
 *
 * Returns UNI20_ERROR_OUT_OF_BOUNDS for a block that the tensor lacks. */
uni20_status uni20_sym_get_block(uni20_sym_block *block, uni20_sym_tensor a, int64_t index);

/** Returns a view of the block that has these charges, one for each of the `rank` legs.
 *
 * The view is invalid with UNI20_ERROR_RANK if `rank` is not the tensor's, or with
 * UNI20_ERROR_OUT_OF_BOUNDS if a leg lacks its charge or the total charge forbids the block. */
uni20_tensor uni20_sym_find_block(uni20_sym_tensor a, int rank, const uni20_charge *charges);

/** Prints a tensor's symmetry, total charge and legs, and then each block's charges and values as
 * uni20_print() does. Of more than 32 blocks, only the first and last 16 are printed. The calling
 * thread waits for the values. Returns the statuses of uni20_print(). */
uni20_status uni20_sym_print(uni20_stream *stream, FILE *file, uni20_sym_tensor a);

UNI20__END_DECLS

#endif
