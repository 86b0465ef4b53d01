"""Contractions and factorizations of symmetric tensors, by strings of labels."""

from __future__ import annotations

import ctypes
from collections.abc import Sequence
from typing import TYPE_CHECKING

from .. import _dtypes, _options, capi
from .._borrow import finished
from .._contract import normalize_axes
from .._places import Array
from ..linalg._results import QRResult, Split, TruncatedEigh, TruncatedSVD
from ._legs import Leg
from ._tensor import Tensor, aligned, as_dtype, begin

if TYPE_CHECKING:
    from typing_extensions import Unpack


def _matched(own: int, common: int) -> int:
    """An operand's dtype in the common precision. A real operand stays real."""
    return _dtypes.REAL[common] if _dtypes.REAL[own] == own else common


def _in_precision(tensor: Tensor, common: int) -> Tensor:
    return as_dtype(tensor, _matched(tensor.value.data.dtype, common))


def einsum(labels: str, /, *operands: Tensor) -> Tensor:
    """Contract, permute or trace 1 to 64 tensors, with labels such as "lsr,lsq*->rq".

    Each label names two legs of the operands, or one and a leg of the result. A `*` after an
    operand's labels conjugates it at no cost.
    """
    if not operands:
        raise ValueError("einsum needs at least one operand")
    with begin(*operands) as call:
        result, used = Tensor(call.place), [_in_precision(each, call.dtype) for each in operands]
        values = [each.value for each in used]
        capi.uni20_sym_einsum(call.stream, result.value, labels, len(values), values)
    return result


def vdot(a: Tensor, b: Tensor) -> Array:
    """Return the sum of conj(a) * b over all the elements, as an array without axes."""
    with begin(a, b) as call:
        x, y = aligned(call, a, b)
        array, out = call.empty(())
        capi.uni20_dot(call.stream, out, capi.uni20_conj(x.value.data), y.value.data)
    return finished(array)


def scale_leg(a: Tensor, axis: int, diagonal: Array) -> Tensor:
    """Multiply along one leg by a vector, such as the singular values."""
    with begin(a) as call:
        vector = call.input(diagonal)
        dtype = _dtypes.common([a.dtype, _dtypes.NUMPY[vector.dtype]])
        a, vector = _in_precision(a, dtype), call.input(diagonal, _matched(vector.dtype, dtype))
        result, (axis,) = Tensor(call.place), normalize_axes(axis, a.ndim)
        capi.uni20_sym_scale_leg(call.stream, result.value, a.value, axis, vector)
    return result


def fuse(a: Tensor, first: int, count: int) -> Tensor:
    """Replace `count` neighbouring legs, from `first` on, by one."""
    with begin(a) as call:
        result, (first,) = Tensor(call.place), normalize_axes(first, a.ndim)
        capi.uni20_sym_fuse(call.stream, result.value, a.value, first, count)
    return result


def unfuse(a: Tensor, axis: int, legs: Sequence[Leg]) -> Tensor:
    """Split a leg into the legs that were fused into it."""
    with begin(a) as call:
        result, (axis,) = Tensor(call.place), normalize_axes(axis, a.ndim)
        values = [leg.value for leg in legs]
        capi.uni20_sym_unfuse(call.stream, result.value, a.value, axis, len(values), values)
    return result


def svd(a: Tensor, labels: str, **limits: Unpack[_options.Limits]) -> TruncatedSVD:
    """Compute `a = U diag(S) Vh`, with labels such as "lsr->lsm,mr".

    S follows the new leg's indices. All the sectors are truncated together, by the limits of
    uni20.linalg.svd_truncated(). Without limits, the calling thread does not wait on a GPU, and the
    factors of a sector that fails are NaNs.
    """
    spectrum, weight = capi.uni20_tensor(), ctypes.c_double()
    with begin(a) as call:
        u, vh = Tensor(call.place), Tensor(call.place)
        capi.uni20_sym_svd(
            call.stream,
            u.value,
            spectrum,
            vh.value,
            weight,
            a.value,
            labels,
            _options.truncation_if_any(limits),
        )
        return TruncatedSVD(u, call.take(spectrum), vh, weight.value)


def split(
    a: Tensor, labels: str, method: _options.SplitMethod = "svd", **limits: Unpack[_options.Limits]
) -> Split:
    """Split into an isometry, which is the first of the labels' results, and the remainder."""
    spectrum, weight = capi.uni20_tensor(), ctypes.c_double()
    options = (
        _options.truncation_if_any(limits),
        _options.choose("method", method, _options.SPLIT_METHODS),
    )
    with begin(a) as call:
        left, rest = Tensor(call.place), Tensor(call.place)
        capi.uni20_sym_split(
            call.stream, left.value, spectrum, rest.value, weight, a.value, labels, *options
        )
        return Split(left, call.take(spectrum), rest, weight.value)


def eigh(a: Tensor, labels: str, **limits: Unpack[_options.Limits]) -> TruncatedEigh:
    """Compute the eigenpairs of a Hermitian tensor, with labels such as "ijkl->ijm"."""
    spectrum, weight = capi.uni20_tensor(), ctypes.c_double()
    with begin(a) as call:
        v = Tensor(call.place)
        capi.uni20_sym_eigh(
            call.stream,
            spectrum,
            v.value,
            weight,
            a.value,
            labels,
            _options.truncation_if_any(limits),
        )
        return TruncatedEigh(call.take(spectrum), v, weight.value)


def qr(a: Tensor, labels: str) -> QRResult:
    """Compute the thin `a = Q R`, with labels such as "lsr->lsm,mr"."""
    with begin(a) as call:
        q, r = Tensor(call.place), Tensor(call.place)
        capi.uni20_sym_qr(call.stream, q.value, r.value, a.value, labels)
    return QRResult(q, r)
