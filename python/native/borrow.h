/* Tensors over memory that another library lends for the length of one call.
 *
 * The lender orders all work on its memory by its own streams, as it does for its own kernels. So,
 * unlike a wrap, a borrowed buffer claims no addresses, and its ledger ends with it. It may overlap
 * any other buffer: operations find overlap among their operands by address. */
#ifndef UNI20_PYTHON_BORROW_H
#define UNI20_PYTHON_BORROW_H

#include <uni20/tensor.h>

/* Gives `tensor`, whose dtype, layout and flags are set, a buffer and an offset. `data` is its
 * element whose indices are all zero. */
uni20_status uni20__borrow(uni20_tensor *tensor, uni20_device *device, char *data);

/* Ends the buffer without waiting for its work. */
void uni20__give_back(uni20_buffer buffer);

#endif
