"""Tensor contractions and factorizations for the arrays of NumPy, PyTorch and CuPy.

    c = uni20.einsum("ijk,kl->ijl", a, b)
    u, s, vh = uni20.linalg.svd(m, full_matrices=False)

A function takes the arrays as they are, works on the caller's current stream, and returns arrays of
the same kind. uni20.capi has every call of the C library.
"""

from . import capi, checkpoint, errors, krylov, linalg, symmetric
from ._autoray import register_autoray
from ._borrow import Call, borrow
from ._contract import ascontiguousarray, copyto, einsum, matmul, tensordot, transpose
from ._device import Device, Stream
from ._places import empty_cache
from ._reduce import argmax_abs, cumsum, max_abs, sample, squared_norm, sum
from ._tensor import Tensor, copy, empty, from_dlpack
from .errors import Error, GradientError

__version__ = capi.UNI20_VERSION_STRING

__all__ = [
    "Call",
    "Device",
    "Error",
    "GradientError",
    "Stream",
    "Tensor",
    "argmax_abs",
    "ascontiguousarray",
    "borrow",
    "capi",
    "checkpoint",
    "copy",
    "copyto",
    "cumsum",
    "einsum",
    "empty",
    "empty_cache",
    "errors",
    "from_dlpack",
    "krylov",
    "linalg",
    "matmul",
    "max_abs",
    "register_autoray",
    "sample",
    "squared_norm",
    "sum",
    "symmetric",
    "tensordot",
    "transpose",
]
