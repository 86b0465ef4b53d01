/* All that a test program usually needs. */
#ifndef TESTS_SUPPORT_SUPPORT_H
#define TESTS_SUPPORT_SUPPORT_H

#include "fixture.h"
#include "gate.h"
#include "random.h"
#include "tap.h"
#include "work.h"

#endif
