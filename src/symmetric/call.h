/* A call on symmetric tensors owns all that it borrows, as an op does, so each of its steps may
 * simply return its failure. It holds no lease: its steps are ordinary operations. */
#ifndef UNI20_SYMMETRIC_CALL_H
#define UNI20_SYMMETRIC_CALL_H

#include <uni20/stream.h>

#include "symmetric/cache.h"
#include "symmetric/structure.h"

enum {
    UNI20__SYM_HELD = 2 * UNI20__SYM_AXES + 16,
    UNI20__SYM_TEMPORARIES = 12
};

typedef struct uni20__sym_call {
    const char *name;
    uni20_stream *stream;
    uni20__cache *cache;
    uni20_dtype
        dtype; /* of the result: complex if an input is. It may be set before those are read. */
    /* The structure of the result, if the result is a view; and its buffer, if the last step may
     * write that directly. */
    const uni20__structure *view;
    uni20_buffer view_buffer;
    int held_count, temporary_count;
    const void *held[UNI20__SYM_HELD];
    uni20_buffer temporaries[UNI20__SYM_TEMPORARIES];
} uni20__sym_call;

/* The sign of a block, as a function of which of its legs are odd. Bit j of `pairs[i]` gives a
 * factor -1 where legs i and j both are; j may be i. */
typedef struct uni20__signs {
    uint32_t pairs[UNI20__SYM_AXES];
} uni20__signs;

/* A tensor within a call. Its data starts its buffer, which is a whole one. */
typedef struct uni20__sym_operand {
    const uni20__structure *structure;
    uni20_buffer buffer;
    bool conjugate;
    bool real; /* even if the call's dtype is complex */
    char labels[UNI20__SYM_AXES + 1];
    uni20__signs signs; /* a step multiplies each block by its sign as it reads or writes it */
} uni20__sym_operand;

/* What the id in a uni20_sym_tensor names. */
typedef struct uni20__sym_record {
    uni20__object object;
    const uni20__structure *structure;
    uni20__cache *cache;
    uni20_buffer buffer;
} uni20__sym_record;

/* call.c */

/* Enters the public call, and checks its stream. End the call even if this fails. */
uni20_status uni20__sym_begin(uni20__sym_call *call, const char *name, uni20_stream *stream);

/* Releases all that the call holds, and returns `status` with a message in the call's name. */
uni20_status uni20__sym_end(uni20__sym_call *call, uni20_status status);

/* Takes over a reference. */
static inline void uni20__sym_hold(uni20__sym_call *call, const void *object)
{
    call->held[call->held_count++] = object;
}

/* These give an object that lasts until the call ends, from the cache if it is there. */
uni20_status uni20__sym_space(uni20__sym_call *call, const uni20__space **space,
                              const uni20_symmetry *symmetry, int64_t count,
                              const uni20_sector *sectors);
uni20_status uni20__sym_structure(uni20__sym_call *call, const uni20__structure **structure,
                                  const uni20__form *form);

/* Checks a caller's shape, and holds its spaces. */
uni20_status uni20__sym_read_shape(uni20__sym_call *call, uni20__form *form,
                                   const uni20_sym_shape *shape);

/* Allocates a buffer that lasts until the call ends, unless a result takes it over. */
uni20_status uni20__sym_temporary(uni20__sym_call *call, uni20_buffer *buffer, uni20_dtype dtype,
                                  int64_t size);

/* Passes a temporary to the caller, as a rank-1 tensor that owns it. */
uni20_tensor uni20__sym_hand_over(uni20__sym_call *call, uni20_buffer buffer, uni20_dtype dtype,
                                  int64_t size);

static inline uni20_tensor uni20__sym_vector(uni20_buffer buffer, uni20_dtype dtype, int64_t size)
{
    return (uni20_tensor){
        .buffer = buffer, .dtype = dtype, .rank = 1, .extents = {size}, .strides = {1}};
}

static inline uni20_dtype uni20__sym_dtype(const uni20__sym_call *call,
                                           const uni20__sym_operand *operand)
{
    return operand->real ? uni20_dtype_real(call->dtype) : call->dtype;
}

static inline uni20_tensor uni20__sym_data(const uni20__sym_call *call,
                                           const uni20__sym_operand *operand)
{
    return uni20__sym_vector(operand->buffer, uni20__sym_dtype(call, operand),
                             operand->structure->size);
}

/* Gives an operand the structure of this form, and a temporary for its data. */
uni20_status uni20__sym_make(uni20__sym_call *call, uni20__sym_operand *operand,
                             const uni20__form *form);

uni20_status uni20__sym_fill(const uni20__sym_call *call, uni20_tensor tensor, double value);

/* value.c */

/* Gives a new reference to the record of a caller's tensor, whose data it checks. */
uni20_status uni20__sym_record_of(const uni20__sym_record **record, const uni20_sym_tensor *tensor,
                                  const char *role);

/* Checks a rank-1 input, and gives a buffer that it starts: its own, or else a copy. */
uni20_status uni20__sym_read_vector(uni20__sym_call *call, uni20_buffer *buffer,
                                    const uni20_tensor *vector, const char *role);

/* Checks an input, and sets all of the operand but its labels. */
uni20_status uni20__sym_read(uni20__sym_call *call, uni20__sym_operand *operand,
                             const uni20_sym_tensor *tensor, const char *role);

/* Checks the variable for a result. Call it once the call has its dtype, and after reading the
 * inputs. A call with several results may not take a view. */
uni20_status uni20__sym_check_result(uni20__sym_call *call, const uni20_sym_tensor *result,
                                     bool may_be_view, const char *role);

/* Refuses a result of this form if the call's view cannot hold it. */
uni20_status uni20__sym_check_view(const uni20__sym_call *call, const uni20__form *form);

/* Makes the record of a new tensor, which cannot then fail to be committed. */
uni20_status uni20__sym_prepare(uni20__sym_call *call, uni20__sym_record **record,
                                const uni20__sym_operand *operand);
void uni20__sym_commit(uni20__sym_call *call, uni20_sym_tensor *result, uni20__sym_record *record);

#endif
