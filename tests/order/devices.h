/* Several simulated devices over one real one. */
#ifndef TESTS_ORDER_DEVICES_H
#define TESTS_ORDER_DEVICES_H

#include "driver/driver.h"

/* Makes `wrapper` list `count` devices, which all share the context of one real device. */
void simulate_devices(uni20__driver *wrapper, const uni20__driver *driver, int ordinal, int count);

#endif
