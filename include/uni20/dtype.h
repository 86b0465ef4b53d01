/** @file
 * The four element types, or dtypes. As in NumPy, the number in a name is the width of a whole
 * element in bits, so c128 is two doubles.
 */
#ifndef UNI20_DTYPE_H
#define UNI20_DTYPE_H

#include <uni20/compiler.h>

UNI20__BEGIN_DECLS

/** Identifies an element type at run time. */
typedef enum uni20_dtype UNI20__GROWS {
    UNI20_F32 = 1, /**< float */
    UNI20_F64 = 2, /**< double */
    UNI20_C64 = 3, /**< uni20_c64 */
    UNI20_C128 = 4 /**< uni20_c128 */
} uni20_dtype;

/** Two floats, laid out like `float _Complex` but aligned to 8 bytes, as CUDA needs. */
typedef struct uni20_c64 {
    UNI20__ALIGNAS(8) float re; /**< The real part. */
    float im;                   /**< The imaginary part. */
} uni20_c64;

/** Two doubles, laid out like `double _Complex` but aligned to 16 bytes, as CUDA needs. */
typedef struct uni20_c128 {
    UNI20__ALIGNAS(16) double re; /**< The real part. */
    double im;                    /**< The imaginary part. */
} uni20_c128;

/** Returns the size of one element in bytes, which is also its alignment, or 0 for an unknown
 * dtype. */
int64_t uni20_dtype_size(uni20_dtype dtype);

/** Returns "f32", "f64", "c64", "c128" or "unknown". The text is static. */
const char *uni20_dtype_name(uni20_dtype dtype);

/** Returns whether the dtype is c64 or c128. */
bool uni20_dtype_is_complex(uni20_dtype dtype);

/** Returns the real dtype of the same precision: f32 for c64, and f64 for c128. Any other dtype is
 * returned unchanged. */
uni20_dtype uni20_dtype_real(uni20_dtype dtype);

UNI20__END_DECLS

#endif
