/* For the linker's --wrap; faults.mk lists the names. */
#ifndef TESTS_FAULTS_WRAP_H
#define TESTS_FAULTS_WRAP_H

/* The second step lets a header rename the function first, as CUDA's do. */
#define WRAP_PASTE(prefix, function) prefix##function
#define REAL(function) WRAP_PASTE(__real_, function)

/* Begins a replacement, whose type must be the original's: `WRAP(int, f)(int x) { ... }` */
#define WRAP(result, function)                                                                     \
    __typeof__(function) REAL(function), WRAP_PASTE(__wrap_, function);                            \
    result WRAP_PASTE(__wrap_, function)

#endif
