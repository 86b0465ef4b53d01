#ifndef UNI20_MEASURE_H
#define UNI20_MEASURE_H
#endif
