"""A small binding to libuni20cuda.so: enough to show how, and to check it against others."""

from __future__ import annotations

from .abi import Error, library, uni20_scalar
from .device import Device, Stream
from .tensor import DTYPES, Tensor, empty, from_dlpack

__all__ = [
    "DTYPES",
    "Device",
    "Error",
    "Stream",
    "Tensor",
    "contract",
    "copy",
    "empty",
    "from_dlpack",
    "svd",
]


def copy(stream: Stream, dst: Tensor, src: Tensor) -> None:
    """dst = src, for any two views of one shape."""
    library().uni20_copy(stream.handle, dst.value, src.value)


def contract(stream: Stream, out: Tensor, labels: str, a: Tensor, b: Tensor) -> None:
    """out = einsum(labels, a, b)."""
    one, zero = uni20_scalar(re=1), uni20_scalar()
    library().uni20_contract(stream.handle, out.value, one, a.value, b.value, zero, labels.encode())


def svd(stream: Stream, u: Tensor, s: Tensor, vh: Tensor, a: Tensor) -> None:
    """a = u diag(s) vh. Blocks."""
    library().uni20_svd(stream.handle, u.value, s.value, vh.value, a.value, None)
