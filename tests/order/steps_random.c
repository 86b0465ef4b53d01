/* The step that runs a random fill. */
#include <uni20/random.h>

#include "world.h"

bool step_random_fill(actor *self)
{
    operand out;
    if (!pick_operand(&out, self, true))
        return false;
    const bool normal = one_in(self, 2);
    order_call_begin(self->step_name, &out.lease, 1);
    return finish_call(normal ? uni20_random_normal(out.stream, out.view, 1)
                              : uni20_random_uniform(out.stream, out.view, 1));
}
