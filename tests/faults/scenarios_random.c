/* Scenarios for random fills. */
#include "sweep.h"

/* The sweep checks values only where all are equal, and takes a zero to mean that they are not. */
static uni20_tensor uneven_subject(void)
{
    subject *x = busy_subject(HOME);
    x->value = 0;
    return x->tensor;
}

SCENARIO(uni20_random_uniform, dense)
{
    const uni20_tensor x = uneven_subject();
    ATTEMPT(uni20_random_uniform(main_stream(), x, 1));
}

SCENARIO(uni20_random_normal, strided)
{
    const uni20_tensor x = uneven_subject();
    ATTEMPT(uni20_random_normal(main_stream(), uni20_transpose(x), 1));
}
