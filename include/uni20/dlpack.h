/** @file
 * DLPack.
 */
#ifndef UNI20_DLPACK_H
#define UNI20_DLPACK_H

#include <uni20/tensor.h>

#endif
