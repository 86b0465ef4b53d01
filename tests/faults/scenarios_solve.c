#include "tests/faults/sweep.h"
