/* Elements of any dtype as one type, wider than all of them, for the plain loops of C tests. */
#ifndef TESTS_SUPPORT_NUMBERS_H
#define TESTS_SUPPORT_NUMBERS_H

#include <complex.h>

#include "views.h"

typedef long double complex number;

number element_get(const void *array, uni20_dtype dtype, int64_t i);
void element_set(void *array, uni20_dtype dtype, int64_t i, number value);
number number_of(long double re, long double im);
long double epsilon_of(uni20_dtype dtype);

/* |re| + |im| */
long double magnitude_of(number x);

/* mirror_read() as numbers. Free them. */
number *mirror_numbers(const arena *of, const uni20_tensor *view);

/* A vector that lasts until the test ends. */
uni20_tensor vector_of(uni20_stream *stream, uni20_dtype dtype, int64_t count,
                       const number *values);

/* The view's values in row-major order. */
void read_numbers(number *values, uni20_stream *stream, uni20_tensor view);

#endif
