/* The matrix exponential: a Taylor polynomial of a / 2^s, squared s times. It takes only products,
 * which a GPU does far faster than the solve of a Pade approximant. */
#include "linalg/solve/stacks.h"

/* Up to this norm, the terms beyond this degree are less than a rounding error of the matrix. */
typedef struct taylor {
    int degree;
    double norm;
} taylor;

static const taylor in_single = {8, 0.58}, in_double = {16, 0.78};

typedef struct exponential {
    uni20__stacks *work;
    taylor series;
    uni20__stack powers[UNI20__POWERS], product, sum;
    unsigned char *shifts;
} exponential;

static void multiply(const exponential *e, uni20__stack c, uni20__stack a, uni20__stack b)
{
    uni20__stacks_multiply(e->work, c, a, uni20__stack_plain(b));
}

static void pass(const exponential *e, uni20__stack_pass_kind kind, uni20__stack x, int number)
{
    uni20__stacks_pass(e->work, (uni20__stack_pass){kind, .x = x, .y = {e->product.data},
                                                    .bound = e->series.norm, .number = number,
                                                    .shifts = e->shifts});
}

/* The cube and the fourth power bound every power from the sixth on, as in Al-Mohy and Higham's
 * method, and often far better than the matrix's own norm does. */
static void form_powers(const exponential *e)
{
    uni20__stacks_screen(e->work, e->powers[0], UNI20__A_NOT_FINITE);
    pass(e, UNI20__COUNT_HALVINGS, e->powers[0], 1);
    pass(e, UNI20__HALVE, e->powers[0], 1);
    for (int k = 1; k < UNI20__POWERS; ++k)
        multiply(e, e->powers[k], e->powers[k - 1], e->powers[0]);
    for (int power = UNI20__POWERS - 1; power <= UNI20__POWERS; ++power)
        pass(e, UNI20__COUNT_SQUARINGS, e->powers[power - 1], power);
}

static double coefficient(int degree)
{
    double factorial = 1;
    for (int k = 2; k <= degree; ++k)
        factorial *= k;
    return degree == 0 ? 0 : 1 / factorial;
}

/* The series without its constant term, by Horner's rule in the fourth power. */
static void sum_series(const exponential *e)
{
    const uni20__stack top = e->powers[UNI20__POWERS - 1];
    for (int lowest = e->series.degree - UNI20__POWERS; lowest >= 0; lowest -= UNI20__POWERS) {
        uni20__stack_pass terms = {UNI20__POLYNOMIAL, .x = e->sum};
        for (int k = 0; k <= UNI20__POWERS; ++k)
            terms.weights[k] = coefficient(lowest + k);
        for (int k = 0; k < UNI20__POWERS; ++k)
            terms.y[k] = e->powers[k].data;
        if (lowest + UNI20__POWERS < e->series.degree) {
            multiply(e, e->product, top, e->sum);
            terms.y[UNI20__POWERS - 1] = e->product.data;
            terms.weights[UNI20__POWERS] = 1;
        }
        uni20__stacks_pass(e->work, terms);
    }
}

static void exponentiate(uni20__stacks *work, const uni20__placed *out)
{
    const uni20_tensor *a = work->a.view;
    const uni20__held_stack first = uni20__stacks_make(work, a, 2),
                            sum = uni20__stacks_make(work, a, 2);
    exponential e = {
        work, uni20__is_single(a->dtype) ? in_single : in_double, {first.stack}, .sum = sum.stack};
    for (int k = 1; k < UNI20__POWERS; ++k)
        e.powers[k] = uni20__stacks_make(work, a, 2).stack;
    e.product = uni20__stacks_make(work, a, 2).stack;
    e.shifts = uni20__stacks_memory(work, 2 * work->count * e.sum.columns);
    work->scalings = uni20__stacks_memory(work, work->count * (int64_t)sizeof *work->scalings);
    uni20__stacks_load(work, &first, NULL);
    form_powers(&e);
    sum_series(&e);
    uni20__stacks_wait(work);
    const int squarings = (int)work->found.squarings;
    for (int k = 0; k < squarings && !work->status; ++k) {
        multiply(&e, e.product, e.sum, e.sum);
        pass(&e, UNI20__SQUARE, e.sum, k);
    }
    pass(&e, UNI20__UNSHIFT, e.sum, squarings);
    if (squarings > 0) /* The series alone cannot overflow. */
        uni20__stacks_wait(work);
    uni20__stacks_store(work, 1, out, &sum);
}

uni20_status uni20_expm(uni20_stream *stream, uni20_tensor out, uni20_tensor a)
{
    uni20__stacks work;
    uni20__placed placed;
    if (uni20__stacks_begin(&work, __func__, stream, &a, true) &&
        uni20__stacks_check_output(&work, &placed, &out, &a, "out") && placed.size > 0)
        exponentiate(&work, &placed);
    return uni20__stacks_end(&work);
}
