/* Facts about the element types. */
#include <uni20/dtype.h>

#include "tensor/layout.h"

int64_t uni20_dtype_size(uni20_dtype dtype)
{
    return uni20__dtype_size(dtype);
}

const char *uni20_dtype_name(uni20_dtype dtype)
{
    switch (dtype) {
    case UNI20_F32:
        return "f32";
    case UNI20_F64:
        return "f64";
    case UNI20_C64:
        return "c64";
    case UNI20_C128:
        return "c128";
    }
    return "unknown";
}

bool uni20_dtype_is_complex(uni20_dtype dtype)
{
    return dtype == UNI20_C64 || dtype == UNI20_C128;
}

uni20_dtype uni20_dtype_real(uni20_dtype dtype)
{
    if (dtype == UNI20_C64)
        return UNI20_F32;
    return dtype == UNI20_C128 ? UNI20_F64 : dtype;
}
