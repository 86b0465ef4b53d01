"""Factorizations of a matrix that keep only its largest values."""

from __future__ import annotations

import ctypes
from typing import TYPE_CHECKING, Literal, TypedDict

from .. import _dtypes, _options, capi
from .._borrow import borrow
from .._places import Array
from ._matrices import as_lower, sides, square
from ._results import (
    Split,
    SVDResult,
    TruncatedEigh,
    TruncatedSVD,
)

if TYPE_CHECKING:
    from typing_extensions import Unpack


def _room(limits: capi.uni20_truncation, m: int, n: int) -> int:
    return min(m, n, limits.max_rank) if limits.max_rank > 0 else min(m, n)


def _truncate(
    a: Array, limits: _options.Limits, split_options: capi.uni20_split_options | None
) -> tuple[Array, Array, Array, float]:
    rank, weight, truncation = ctypes.c_int64(), ctypes.c_double(), _options.truncation(limits)
    with borrow(a) as call:
        _, m, n = sides(call.tensors[0], stacks=False)
        r = _room(truncation, m, n)
        left, u = call.empty((m, r))
        values, s = call.empty((r,), _dtypes.REAL[call.dtype])
        right, vh = call.empty((r, n))
        arguments = call.stream, u, s, vh, rank, weight, call.tensors[0], truncation
        if split_options is None:
            capi.uni20_svd_truncated(*arguments, None)
        else:
            capi.uni20_split(*arguments, split_options)
    narrow, kept = call.place.narrow, rank.value
    return narrow(left, 1, kept), narrow(values, 0, kept), narrow(right, 0, kept), weight.value


def svd_truncated(a: Array, **limits: Unpack[_options.Limits]) -> TruncatedSVD:
    """Compute the SVD of a matrix, and keep the largest values. Zeros are always dropped.

    - `max_rank`, `min_rank`: keep at most, and at least, this many values.
    - `max_weight`: drop values up to this share of the sum of all the squares.
    - `absolute_cutoff`, `relative_cutoff`: drop those up to this, or up to this times the largest.
    - `multiplet_tolerance`: keep or drop together the values that differ by this share at most.
    - `renormalize`: scale the values that are kept to the norm of `a`.
    - `absorb`: multiply the "left" factor, the "right" one or "both" by the values.
    """
    return TruncatedSVD(*_truncate(a, limits, None))


def split(
    a: Array,
    isometry: Literal["left", "right"] = "left",
    method: _options.SplitMethod = "svd",
    **limits: Unpack[_options.Limits],
) -> Split:
    """Split a matrix into an isometry and the remainder, with the limits of svd_truncated().

    This is faster than an SVD, and "density_matrix" is faster still. With that method, values below
    about 1e-8 of the largest are noise, or 3e-4 in single precision.
    """
    choices = {"left": capi.UNI20_LEFT, "right": capi.UNI20_RIGHT}
    options = capi.uni20_split_options(
        isometry=_options.choose("isometry", isometry, choices),
        method=_options.choose("method", method, _options.SPLIT_METHODS),
    )
    return Split(*_truncate(a, limits, options))


def eigh_truncated(a: Array, UPLO: str = "L", **limits: Unpack[_options.Limits]) -> TruncatedEigh:
    """Compute the eigenpairs of largest magnitude, with the limits of svd_truncated()."""
    rank, weight, truncation = ctypes.c_int64(), ctypes.c_double(), _options.truncation(limits)
    with borrow(a) as call:
        _, n = square(call.tensors[0], stacks=False)
        r = _room(truncation, n, n)
        values, w = call.empty((r,), _dtypes.REAL[call.dtype])
        vectors, v = call.empty((n, r))
        matrix = as_lower(call.tensors[0], UPLO)
        capi.uni20_eigh_truncated(call.stream, w, v, rank, weight, matrix, truncation)
    narrow = call.place.narrow
    return TruncatedEigh(
        narrow(values, 0, rank.value), narrow(vectors, 1, rank.value), weight.value
    )


class _LowRankOptions(TypedDict, total=False):
    seed: int
    tolerance: float | None
    max_iterations: int | None
    oversampling: int | None


def svd_low_rank(
    a: Array, rank: int, *, start: Array = None, **options: Unpack[_LowRankOptions]
) -> SVDResult:
    """Compute the `rank` largest singular values and their vectors, by subspace iteration.

    `start` is a guess at U. `seed`, `tolerance`, `max_iterations` and `oversampling` are the fields
    of uni20_low_rank_options.
    """
    chosen = _options.fill(capi.uni20_low_rank_options, _LowRankOptions, options)
    with borrow(a) as call:
        _, m, n = sides(call.tensors[0], stacks=False)
        if not 0 <= rank <= min(m, n):
            raise ValueError(f"rank must be from 0 to {min(m, n)}, but is {rank}")
        if start is not None:
            chosen.start = call.input(start, call.dtype)
        left, u = call.empty((m, rank))
        values, s = call.empty((rank,), _dtypes.REAL[call.dtype])
        right, vh = call.empty((rank, n))
        capi.uni20_svd_low_rank(call.stream, u, s, vh, None, None, call.tensors[0], chosen)
    return SVDResult(left, values, right)
