/* Lets a test see the memory that each launch uses, and so check the leases against it. */
#ifndef UNI20_OPS_TOUCH_H
#define UNI20_OPS_TOUCH_H

#include <uni20/stream.h>

#include <uni20/kernel/loop.h>

UNI20__BEGIN_DECLS

/* NULL unless a test sets it, while no operation runs. It is called on the submitting thread just
 * before each kernel or host loop is launched, once an operand, with the bytes from the operand's
 * lowest element to its highest. They come from the launch's plan, never from its claims. A plain
 * copy of memory is not a launch: the driver is told its ranges. */
extern void (*uni20__touch_hook)(uni20_stream *stream, const void *start, size_t bytes, bool write);

/* Reports a loop that is not empty, and writes its first operand. The hook is set. */
void uni20__touch_loop(uni20_stream *stream, const uni20__loop *loop);

UNI20__END_DECLS

#endif
