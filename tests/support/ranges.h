/* Shows a test the memory that each launch says it uses. */
#ifndef TESTS_SUPPORT_RANGES_H
#define TESTS_SUPPORT_RANGES_H

#include "driver/driver.h"

/* Until it is called with NULL or the test ends, each launch on the test's device lists its ranges
 * to `sink`. Gives the number of launches since the last call. No other thread may be using the
 * device. */
int watch_ranges(uni20__range_sink *sink);

#endif
