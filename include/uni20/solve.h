#ifndef UNI20_SOLVE_H
#define UNI20_SOLVE_H
#endif
