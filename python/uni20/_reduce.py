"""Sums and norms over axes, and measuring a state."""

from __future__ import annotations

import ctypes
import math
import secrets
from collections.abc import Callable
from typing import Any, Literal

import numpy as np

from . import _dtypes, capi
from ._borrow import borrow, finished, shape_of
from ._contract import Axes, normalize_axes, shape
from ._places import Array


def _reduce(
    reduction: Callable[..., int], a: Array, axis: Axes | None, keepdims: bool, *, real: bool
) -> Array:
    with borrow(a) as call:
        extents = shape_of(call.tensors[0])
        axes = normalize_axes(range(len(extents)) if axis is None else axis, len(extents))
        left = [extent for k, extent in enumerate(extents) if k not in axes]
        kept = [1 if k in axes else extent for k, extent in enumerate(extents)]
        dtype = _dtypes.REAL[call.dtype] if real else call.dtype
        result, out = call.empty(kept if keepdims else left, dtype)
        out = capi.uni20_reshape(out, len(left), left, capi.UNI20_ROW_MAJOR)
        reduction(call.stream, out, call.tensors[0], len(axes), axes)
    return finished(result)


def sum(a: Array, axis: Axes | None = None, *, keepdims: bool = False) -> Array:
    """Sum over some axes, or all. Single precision is accumulated in double precision."""
    return _reduce(capi.uni20_sum_axes, a, axis, keepdims, real=False)


def squared_norm(a: Array, axis: Axes | None = None, *, keepdims: bool = False) -> Array:
    """Sum `abs(a)**2` over some axes, in one pass. For a state, that gives probabilities."""
    return _reduce(capi.uni20_squared_norm_axes, a, axis, keepdims, real=True)


def max_abs(a: Array, axis: Axes | None = None, *, keepdims: bool = False) -> Array:
    """Find the largest magnitudes over some axes, or all."""
    return _reduce(capi.uni20_max_abs_axes, a, axis, keepdims, real=True)


def norm(
    x: Array,
    ord: float | Literal["fro"] | None = None,
    axis: Axes | None = None,
    keepdims: bool = False,
) -> Array:
    """Compute the 2-norm over any axes. `ord` may be "fro" for two axes, or 2 or inf for one."""
    rank = len(shape(x))
    count = rank if axis is None else len(normalize_axes(axis, rank))
    if ord is not None and (ord, count) not in ((2, 1), (math.inf, 1), ("fro", 2)):
        raise ValueError(f"there is no norm of order {ord!r} over {count} axes")
    reduction = capi.uni20_max_abs_axes if ord == math.inf else capi.uni20_norm_axes
    return _reduce(reduction, x, axis, keepdims, real=True)


def cumsum(a: Array, axis: int | None = None) -> Array:
    """Compute the cumulative sums along an axis, or else of all the elements in row-major order."""
    with borrow(a) as call:
        (x,) = call.tensors
        extents = shape_of(x)
        if axis is None:
            result, out = call.empty((math.prod(extents),))
            unflattened = capi.uni20_reshape(out, x.rank, extents, capi.UNI20_ROW_MAJOR)
            capi.uni20_copy(call.stream, unflattened, x)
            capi.uni20_cumsum(call.stream, out, out, 0)
        else:
            (axis,) = normalize_axes(axis, x.rank)
            result, out = call.empty(extents)
            capi.uni20_cumsum(call.stream, out, x, axis)
    return result


def argmax_abs(a: Array) -> int:
    """Find the row-major index of the first largest magnitude. The calling thread waits for it."""
    index = ctypes.c_int64()
    with borrow(a) as call:
        capi.uni20_argmax_abs(call.stream, index, call.tensors[0])
    return index.value


def sample(a: Array, count: int, *, seed: int | None = None) -> np.ndarray[Any, np.dtype[np.int64]]:
    """Draw row-major indices of `a`, with probabilities in proportion to `abs(a)**2`.

    The indices come to the host, as a NumPy array. By default the seed is fresh.
    """
    indices, seed = np.empty(count, np.int64), secrets.randbits(64) if seed is None else seed
    with borrow(a) as call:
        capi.uni20_sample(call.stream, indices, call.tensors[0], count, seed)
    return indices
