"""The four dtypes, and how NumPy's others become one of them."""

from __future__ import annotations

from typing import Any

import numpy as np

from . import capi

NUMPY: dict[int, np.dtype[Any]] = {
    capi.UNI20_F32: np.dtype(np.float32),
    capi.UNI20_F64: np.dtype(np.float64),
    capi.UNI20_C64: np.dtype(np.complex64),
    capi.UNI20_C128: np.dtype(np.complex128),
}
CODES = {dtype: code for code, dtype in NUMPY.items()}
REAL = {code: capi.uni20_dtype_real(code) for code in NUMPY}
COMPLEX = {code: CODES[np.result_type(dtype, np.complex64)] for code, dtype in NUMPY.items()}


def _unsuitable(dtype: object) -> TypeError:
    return TypeError(f"the dtype must be float32, float64, complex64 or complex128, not {dtype}")


def as_numpy(dtype: Any) -> np.dtype[Any]:
    """NumPy's dtype for a name, or for a dtype of NumPy or PyTorch."""
    if type(dtype).__module__ == "torch":
        dtype = str(dtype).removeprefix("torch.")
        if dtype not in np.sctypeDict:
            raise _unsuitable(dtype)
    found: np.dtype[Any] = np.dtype(dtype)
    return found


def code_of(dtype: Any) -> int:
    """The library's code for one of the four dtypes."""
    code = CODES.get(as_numpy(dtype))
    if code is None:
        raise _unsuitable(dtype)
    return code


def common(dtypes: list[np.dtype[Any]]) -> int:
    """The dtype of a result, by NumPy's rules. Integers alone give float64."""
    dtype = np.result_type(*dtypes)
    return capi.UNI20_F64 if dtype.kind in "iu" else code_of(dtype.newbyteorder("="))
