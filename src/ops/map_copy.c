#include "generated/map_operations.h"
#include "ops/map_run.h"

uni20_status uni20__map_copy(uni20_stream *stream, const uni20__operand *dst,
                             const uni20__operand *src)
{
    const uni20__operand *operands[] = {dst, src};
    return uni20__map_run(stream, &uni20__copy_operation, operands, NULL);
}
