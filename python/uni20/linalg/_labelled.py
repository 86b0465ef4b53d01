"""Factorizations of an array of any rank, whose axes are grouped by labels."""

from __future__ import annotations

import ctypes
from typing import TYPE_CHECKING

from .. import _options, capi
from .._borrow import Call, borrow
from .._places import Array
from ._results import (
    QRResult,
    Split,
    TruncatedEigh,
    TruncatedSVD,
)

if TYPE_CHECKING:
    from typing_extensions import Unpack


def _take(call: Call, *made: capi.uni20_tensor) -> list[Array]:
    try:
        return [*map(call.take, made)]
    finally:
        for tensor in made:
            capi.uni20_tensor_destroy(tensor)


def tensor_svd(a: Array, labels: str, **limits: Unpack[_options.Limits]) -> TruncatedSVD:
    """Compute an SVD by labels such as "lstr->lsm,mtr", with any limits of svd_truncated().

    Each label of `a` goes to one of the two factors, and both have one more, for the new axis.
    """
    u, s, vh = (capi.uni20_tensor() for _ in range(3))
    weight, truncation = ctypes.c_double(), _options.truncation_if_any(limits)
    with borrow(a) as call:
        capi.uni20_tensor_svd(
            call.stream, u, s, vh, None, weight, call.tensors[0], labels, truncation
        )
        return TruncatedSVD._make([*_take(call, u, s, vh), weight.value])


def tensor_split(
    a: Array, labels: str, method: _options.SplitMethod = "svd", **limits: Unpack[_options.Limits]
) -> Split:
    """Compute split() by the labels of tensor_svd(). The first of their results is the isometry."""
    left, s, rest = (capi.uni20_tensor() for _ in range(3))
    weight, truncation = ctypes.c_double(), _options.truncation_if_any(limits)
    code = _options.choose("method", method, _options.SPLIT_METHODS)
    with borrow(a) as call:
        capi.uni20_tensor_split(
            call.stream, left, s, rest, None, weight, call.tensors[0], labels, truncation, code
        )
        return Split._make([*_take(call, left, s, rest), weight.value])


def tensor_eigh(a: Array, labels: str, **limits: Unpack[_options.Limits]) -> TruncatedEigh:
    """Compute eigh(), or with limits eigh_truncated(), by labels such as "ijkl->ijm"."""
    w, v = capi.uni20_tensor(), capi.uni20_tensor()
    weight, truncation = ctypes.c_double(), _options.truncation_if_any(limits)
    with borrow(a) as call:
        capi.uni20_tensor_eigh(call.stream, w, v, None, weight, call.tensors[0], labels, truncation)
        return TruncatedEigh._make([*_take(call, w, v), weight.value])


def tensor_qr(a: Array, labels: str) -> QRResult:
    """Compute the thin QR factorization by labels such as "lsr->lsm,mr"."""
    q, r = capi.uni20_tensor(), capi.uni20_tensor()
    with borrow(a) as call:
        capi.uni20_tensor_qr(call.stream, q, r, None, call.tensors[0], labels)
        return QRResult._make(_take(call, q, r))
