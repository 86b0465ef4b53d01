/** @file
 * Contractions of 1 to UNI20_MAX_EINSUM_OPERANDS tensors, in an order that the library finds.
 *
 *     uni20_einsum(stream, y, 1, 0, "ab,bc,c->a", 3, (uni20_tensor[]){m, n, x});
 *
 * Labels follow the rules of uni20_contract(). The operands and `c` may be any views of one
 * precision, and may overlap. `c` must be complex if an operand is. If beta is zero, the previous
 * contents of `c` are ignored. docs/einsum.md has the rules.
 *
 * Each step is an operation that leases its own tensors, and a graph can record them. The calling
 * thread waits only as in uni20_contract().
 *
 * Every call here that takes operands may return the statuses listed in contract.h, and these:
 * - UNI20_ERROR_INVALID_ARGUMENT: `count` is out of range, the string is malformed, or a label of
 *   the result is repeated or is in no operand.
 * - UNI20_ERROR_OVERFLOW: an intermediate result would have over 2^50 elements.
 */
#ifndef UNI20_EINSUM_H
#define UNI20_EINSUM_H

#include <uni20/scalar.h>
#include <uni20/scope.h>

UNI20__BEGIN_DECLS

/** The most operands that a contraction may have. */
#define UNI20_MAX_EINSUM_OPERANDS 64

/** The most slices that a memory limit may divide a contraction into. */
#define UNI20_MAX_EINSUM_SLICES 1048576

/** An operand with integers as labels. */
typedef struct uni20_einsum_operand {
    uni20_tensor tensor;        /**< Any view. */
    int labels[UNI20_MAX_RANK]; /**< One for each axis. Any integers may be used. */
} uni20_einsum_operand;

/** The dtype and extents of a tensor. */
typedef struct uni20_tensor_shape {
    uni20_dtype dtype;               /**< The element type. */
    int rank;                        /**< The number of axes. */
    int64_t extents[UNI20_MAX_RANK]; /**< The length of each axis. */
} uni20_tensor_shape;

/** One step of a path, as in NumPy's einsum_path. It removes two tensors from the list of operands,
 * and appends their product. */
typedef struct uni20_einsum_pair {
    int first;  /**< A position in the list as it is before this step, counting from 0. */
    int second; /**< Another such position. */
} uni20_einsum_pair;

/** Options for a plan. Zero the struct and set `struct_size`; a zero field means its default. */
typedef struct uni20_einsum_options {
    size_t struct_size;   /**< sizeof(uni20_einsum_options) */
    int64_t memory_limit; /**< The most bytes of temporaries at one time. By default, no limit. */
    bool has_path;        /**< If true, the plan follows `path` instead of searching. */
    uni20_einsum_pair path[UNI20_MAX_EINSUM_OPERANDS]; /**< One step fewer than the operands. */
} uni20_einsum_options;

/** What a plan does. Set `struct_size` before you ask. */
typedef struct uni20_einsum_info {
    size_t struct_size; /**< sizeof(uni20_einsum_info) */
    double flops;       /**< Of a run. A multiply-add is 2 if real, 4 if mixed and 8 if complex. */
    int64_t peak_bytes; /**< The most bytes of temporaries at one time. */
    int64_t slices;     /**< How often a run takes the steps. It is 1 unless memory is limited. */
    int steps;          /**< The length of the path. It is 0 if an extent is 0. */
    uni20_einsum_pair path[UNI20_MAX_EINSUM_OPERANDS]; /**< The order of the contractions. */
} uni20_einsum_info;

/** The steps of a contraction, for tensors with given layouts on one device. It holds no device
 * memory, and several threads may run it at once. */
typedef struct uni20_einsum_plan uni20_einsum_plan;

/** Computes `c = alpha * einsum(labels, operands...) + beta * c`. Returns the statuses listed in
 * einsum.h. */
uni20_status uni20_einsum(uni20_stream *stream, uni20_tensor c, uni20_scalar alpha,
                          uni20_scalar beta, const char *labels, int count,
                          const uni20_tensor *operands);

/** Contracts as uni20_einsum() does, with integers as labels. `c_labels` has one for each axis of
 * `c`, and may be NULL at rank 0. An extent of 1 is not broadcast. */
uni20_status uni20_einsum_arrays(uni20_stream *stream, uni20_tensor c, uni20_scalar alpha,
                                 uni20_scalar beta, const int *c_labels, int count,
                                 const uni20_einsum_operand *operands);

/** Computes `einsum(labels, operands...)` into a new row-major tensor, which is complex if an
 * operand is. If `scope` is NULL,
 * `*result` owns it until uni20_tensor_destroy(). Otherwise the scope owns it, and `*result` is a
 * view. The previous value of `*result` is overwritten, not destroyed.
 *
 * Returns the statuses listed in einsum.h, and those of uni20_tensor_create(). */
uni20_status uni20_einsum_new(uni20_stream *stream, uni20_tensor *result, uni20_scope *scope,
                              const char *labels, int count, const uni20_tensor *operands);

/** Gives the dtype and extents of `einsum(labels, operands...)`, and computes nothing. Returns the
 * statuses listed in einsum.h. */
uni20_status uni20_einsum_shape(uni20_tensor_shape *shape, const char *labels, int count,
                                const uni20_tensor *operands);

/** Plans uni20_einsum() for tensors with the device, dtype, extents, strides and conjugation of
 * these. It reads no element and keeps no tensor. `options` may be NULL. You own the plan until
 * uni20_einsum_plan_destroy().
 *
 * Returns the statuses listed in einsum.h. Returns UNI20_ERROR_INVALID_ARGUMENT for a bad path, and
 * for a memory limit that is negative or that UNI20_MAX_EINSUM_SLICES slices do not meet. */
uni20_status uni20_einsum_plan_create(uni20_einsum_plan **plan, uni20_tensor c, const char *labels,
                                      int count, const uni20_tensor *operands,
                                      const uni20_einsum_options *options);

/** Plans as uni20_einsum_plan_create() does, with the labels of uni20_einsum_arrays(). */
uni20_status uni20_einsum_plan_create_arrays(uni20_einsum_plan **plan, uni20_tensor c,
                                             const int *c_labels, int count,
                                             const uni20_einsum_operand *operands,
                                             const uni20_einsum_options *options);

/** Gives a plan's path and costs. */
uni20_status uni20_einsum_plan_get_info(uni20_einsum_info *info, const uni20_einsum_plan *plan);

/** Computes `c = alpha * einsum(...) + beta * c` by a plan. If a run of several slices fails for
 * lack of memory or through the device, `c` may hold a partial sum.
 *
 * Returns the statuses listed in einsum.h. Returns UNI20_ERROR_SHAPE if a tensor's extents, strides
 * or conjugation are not those that were planned for. */
uni20_status uni20_einsum_run(uni20_stream *stream, const uni20_einsum_plan *plan, uni20_tensor c,
                              uni20_scalar alpha, uni20_scalar beta, int count,
                              const uni20_tensor *operands);

/** Destroys a plan. NULL is ignored. Work that it has enqueued or recorded is not affected. */
void uni20_einsum_plan_destroy(uni20_einsum_plan *plan);

UNI20__END_DECLS

/** @cond */
#ifdef __cplusplus
extern "C++" {

inline uni20_status uni20_einsum(uni20_stream *stream, uni20_tensor c, uni20__any_scalar alpha,
                                 uni20__any_scalar beta, const char *labels, int count,
                                 const uni20_tensor *operands)
{
    return uni20_einsum(stream, c, alpha.value, beta.value, labels, count, operands);
}

inline uni20_status uni20_einsum_arrays(uni20_stream *stream, uni20_tensor c,
                                        uni20__any_scalar alpha, uni20__any_scalar beta,
                                        const int *c_labels, int count,
                                        const uni20_einsum_operand *operands)
{
    return uni20_einsum_arrays(stream, c, alpha.value, beta.value, c_labels, count, operands);
}

inline uni20_status uni20_einsum_run(uni20_stream *stream, const uni20_einsum_plan *plan,
                                     uni20_tensor c, uni20__any_scalar alpha,
                                     uni20__any_scalar beta, int count,
                                     const uni20_tensor *operands)
{
    return uni20_einsum_run(stream, plan, c, alpha.value, beta.value, count, operands);
}
}
#else
#define uni20_einsum(stream, c, alpha, beta, ...)                                                  \
    uni20_einsum(stream, c, UNI20__SCALAR(alpha), UNI20__SCALAR(beta), __VA_ARGS__)
#define uni20_einsum_arrays(stream, c, alpha, beta, ...)                                           \
    uni20_einsum_arrays(stream, c, UNI20__SCALAR(alpha), UNI20__SCALAR(beta), __VA_ARGS__)
#define uni20_einsum_run(stream, plan, c, alpha, beta, ...)                                        \
    uni20_einsum_run(stream, plan, c, UNI20__SCALAR(alpha), UNI20__SCALAR(beta), __VA_ARGS__)
#endif
/** @endcond */

#endif
