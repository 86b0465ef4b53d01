"""The part of the C interface that this binding uses, as ctypes sees it.

Names are those of the C headers; tests/dlpack/test_python_abi.py has the compiler check them.
"""

from __future__ import annotations

import ctypes
import functools
import os
from ctypes import POINTER, c_bool, c_char_p, c_double, c_int, c_int64, c_uint64, c_void_p
from typing import Any

UNI20_MAX_RANK = 64
UNI20_ROW_MAJOR = 0
UNI20_DEVICE_CUDA = 2
UNI20_F32, UNI20_F64, UNI20_C64, UNI20_C128 = 1, 2, 3, 4


class uni20_buffer(ctypes.Structure):
    _fields_ = (("id", c_uint64),)


class uni20_tensor(ctypes.Structure):
    _fields_ = (
        ("buffer", uni20_buffer),
        ("offset", c_int64),
        ("dtype", c_int),
        ("rank", c_int),
        ("status", c_int),
        ("conjugate", c_bool),
        ("read_only", c_bool),
        ("owner", c_bool),
        ("extents", c_int64 * UNI20_MAX_RANK),
        ("strides", c_int64 * UNI20_MAX_RANK),
    )


class uni20_scalar(ctypes.Structure):
    _fields_ = (("re", c_double), ("im", c_double), ("tensor", c_void_p), ("on_device", c_bool))


# Devices, streams and DLPack's structs are opaque pointers here.
_handle, _handle_out = c_void_p, POINTER(c_void_p)
_tensor, _tensor_out = uni20_tensor, POINTER(uni20_tensor)
_scalar = uni20_scalar

# The arguments of the calls that return a status.
CHECKED_CALLS: dict[str, tuple[Any, ...]] = {
    "uni20_device_open": (_handle_out, c_char_p),
    "uni20_device_close": (_handle,),
    "uni20_device_synchronize": (_handle,),
    "uni20_stream_create": (_handle_out, _handle),
    "uni20_stream_adopt": (_handle_out, _handle, c_void_p),
    "uni20_stream_destroy": (_handle,),
    "uni20_stream_call": (_handle, c_void_p, c_void_p),
    "uni20_tensor_create": (_tensor_out, _handle, c_int, c_int, POINTER(c_int64), c_int),
    "uni20_tensor_destroy": (_tensor_out,),
    "uni20_tensor_check": (_tensor,),
    "uni20_copy": (_handle, _tensor, _tensor),
    "uni20_contract": (_handle, _tensor, _scalar, _tensor, _tensor, _scalar, c_char_p),
    "uni20_svd": (_handle, _tensor, _tensor, _tensor, _tensor, c_void_p),
    "uni20_dlpack_import": (_tensor_out, _handle, c_void_p, _handle),
    "uni20_dlpack_import_versioned": (_tensor_out, _handle, c_void_p, _handle),
    "uni20_dlpack_export_read": (_handle_out, _tensor, _handle),
    "uni20_dlpack_export_write": (_handle_out, _tensor, _handle),
    "uni20_dlpack_export_read_versioned": (_handle_out, _tensor, _handle),
    "uni20_dlpack_export_write_versioned": (_handle_out, _tensor, _handle),
}

# The result and the arguments of the others.
PLAIN_CALLS: dict[str, tuple[Any, ...]] = {
    "uni20_last_error": (c_char_p,),
    "uni20_status_name": (c_char_p, c_int),
    "uni20_device_name": (c_char_p, _handle),
    "uni20_device_kind_of": (c_int, _handle),
    "uni20_stream_native": (c_void_p, _handle),
    "uni20_permute": (_tensor, _tensor, c_int, POINTER(c_int)),
    "uni20_reverse": (_tensor, _tensor, c_int),
    "uni20_conj": (_tensor, _tensor),
}


class Error(RuntimeError):
    """A call failed. `status` is a name such as "UNI20_ERROR_BUSY"."""

    def __init__(self, status: str, message: str) -> None:
        super().__init__(f"{message} ({status})")
        self.status = status


def _raise_on_failure(status: Any, *_: object) -> Any:
    if status:
        message = library().uni20_last_error().decode(errors="replace")
        raise Error(library().uni20_status_name(status).decode(), message)


@functools.cache
def library() -> ctypes.CDLL:
    """Loads `$UNI20_LIBRARY`, or else the installed library. A failed call raises Error."""
    loaded = ctypes.CDLL(os.environ.get("UNI20_LIBRARY", "libuni20cuda.so.1"))
    for name, arguments in CHECKED_CALLS.items():
        call = getattr(loaded, name)
        call.restype, call.argtypes, call.errcheck = c_int, arguments, _raise_on_failure
    for name, types in PLAIN_CALLS.items():
        call = getattr(loaded, name)
        call.restype, call.argtypes = types[0], types[1:]
    return loaded
