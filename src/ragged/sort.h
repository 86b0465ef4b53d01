/* Sorting in linear time, for plans that are made too often to afford qsort(). */
#ifndef UNI20_RAGGED_SORT_H
#define UNI20_RAGGED_SORT_H

#include <stdint.h>

#include <uni20/status.h>

/* Puts the least key first. Items with equal keys keep their order. */
uni20_status uni20__sort(const void **items, int64_t count, uint64_t (*key)(const void *item));

#endif
