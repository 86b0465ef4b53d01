#include "generated/map_operations.h"
#include "ops/map_run.h"

uni20_status uni20__map_fill(uni20_stream *stream, const uni20__operand *dst, const void *value)
{
    return uni20__map_run(stream, &uni20__fill_operation, &dst, value);
}
