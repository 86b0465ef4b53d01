/* Host streams take turns at CBLAS and LAPACKE. OpenBLAS bears only so many callers at once, and
 * none while it stops its threads, which it does at exit and before a fork. */
#ifndef UNI20_LINALG_TURN_H
#define UNI20_LINALG_TURN_H

/* These go round every call that computes, and do not nest. Once the process is exiting, no turn
 * begins. */
void uni20__blas_turn_begin(void);
void uni20__blas_turn_end(void);

#endif
