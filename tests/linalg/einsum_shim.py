"""The library's einsum, with the arguments of NumPy's."""

from __future__ import annotations

import contextlib
import functools
import os
from collections.abc import Iterator, Sequence
from ctypes import byref, c_int64, c_void_p
from typing import Any

import numpy as np
from uni20 import abi

DTYPES = [np.dtype(name) for name in ("float32", "float64", "complex64", "complex128")]


def call(name: str, *arguments: Any) -> None:
    if getattr(abi.library(), name)(*arguments):
        raise ValueError(abi.library().uni20_last_error().decode(errors="replace"))


@functools.cache
def stream() -> c_void_p:
    device, made = c_void_p(), c_void_p()
    call("uni20_device_open", byref(device), os.environ.get("UNI20_DEVICE", "auto").encode())
    call("uni20_stream_create", byref(made), device)
    return made


@contextlib.contextmanager
def new_scope() -> Iterator[c_void_p]:
    scope = c_void_p()
    call("uni20_scope_create", byref(scope))
    try:
        yield scope
    finally:
        call("uni20_scope_destroy", scope)


def upload(scope: c_void_p, array: Any) -> abi.uni20_tensor:
    tensor, extents = abi.uni20_tensor(), (c_int64 * array.ndim)(*array.shape)
    dtype = abi.UNI20_F32 + DTYPES.index(array.dtype)
    call("uni20_tensor_create", tensor, stream(), dtype, array.ndim, extents, abi.UNI20_ROW_MAJOR)
    call("uni20_scope_adopt", scope, byref(tensor))
    call("uni20_upload", stream(), tensor, c_void_p(array.ctypes.data))
    return tensor


def einsum(labels: str, arrays: Sequence[Any], dtype: Any) -> Any:
    """Real operands stay real, in the dtype's precision. Raise ValueError if refused."""
    dtypes = [dtype if np.iscomplexobj(array) else np.finfo(dtype).dtype for array in arrays]
    with new_scope() as scope:
        tensors = [upload(scope, np.array(*pair, order="C")) for pair in zip(arrays, dtypes)]
        operands, made = (abi.uni20_tensor * len(tensors))(*tensors), abi.uni20_tensor()
        text = labels.encode()
        call("uni20_einsum_new", stream(), byref(made), scope, text, len(tensors), operands)
        result = np.empty(made.extents[: made.rank], DTYPES[made.dtype - abi.UNI20_F32])
        call("uni20_download", stream(), c_void_p(result.ctypes.data), made)
        return result


def as_string(arguments: Sequence[Any]) -> tuple[str, Sequence[Any]]:
    """Return the labels and the operands of a call, which may give a list after each operand."""
    if isinstance(arguments[0], (str, bytes)):
        return os.fsdecode(arguments[0]), arguments[1:]
    pairs = len(arguments) // 2
    lists = [*arguments[1::2], *arguments[2 * pairs :]]
    names = sorted({label for labels in lists for label in labels} - {...})
    letters = {...: "...", **{name: chr(0x100 + i) for i, name in enumerate(names)}}
    words = ["".join(map(letters.get, labels)) for labels in lists]
    return "->".join([",".join(words[:pairs]), *words[pairs:]]), arguments[: 2 * pairs : 2]
