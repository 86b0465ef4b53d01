"""The library's einsum, with the arguments of NumPy's."""

from __future__ import annotations

import functools
import os
from collections.abc import Sequence
from typing import Any

import numpy as np
import uni20
from uni20 import capi

DTYPES = [np.dtype(name) for name in ("float32", "float64", "complex64", "complex128")]


@functools.cache
def stream() -> uni20.Stream:
    return uni20.Device(os.environ.get("UNI20_DEVICE", "auto")).create_stream()


def upload(array: Any) -> uni20.Tensor:
    tensor = uni20.empty(stream(), array.dtype, array.shape)
    capi.uni20_upload(stream().handle, tensor.value, array)
    return tensor


def einsum(labels: str, arrays: Sequence[Any], dtype: Any) -> Any:
    """Real operands stay real, in the dtype's precision. Raise ValueError if refused."""
    dtypes = [dtype if np.iscomplexobj(array) else np.finfo(dtype).dtype for array in arrays]
    tensors = [upload(np.array(*pair, order="C")) for pair in zip(arrays, dtypes)]
    made, operands = capi.uni20_tensor(), [tensor.value for tensor in tensors]
    capi.uni20_einsum_new(stream().handle, made, None, labels.encode(), len(operands), operands)
    with uni20.Tensor(stream(), made) as tensor:
        result = np.empty(tensor.shape, tensor.dtype)
        capi.uni20_download(stream().handle, result, made)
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
