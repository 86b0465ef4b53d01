"""Linear systems, inverses and the exponential."""

from __future__ import annotations

import math

import numpy as np

from .. import capi
from .._borrow import Call, borrow
from .._places import Array
from ._matrices import sides, square


def _solution(call: Call) -> tuple[Array, capi.uni20_tensor]:
    a, b = call.tensors
    stack, n = square(a)
    if b.rank == 1:
        return call.empty((*stack, n))
    others, _, k = sides(b)
    return call.empty((*np.broadcast_shapes(stack, others), n, k))


def solve(a: Array, b: Array) -> Array:
    """Solve `a x = b`. `b` is a vector if it has one axis, and otherwise holds matrices."""
    with borrow(a, b) as call:
        result, x = _solution(call)
        capi.uni20_solve(call.stream, x, *call.tensors)
    return result


def solve_triangular(a: Array, b: Array, *, lower: bool = False) -> Array:
    """Solve `a x = b` as solve() does, using only the upper or the `lower` triangle of `a`."""
    triangle = capi.UNI20_LOWER if lower else capi.UNI20_UPPER
    with borrow(a, b) as call:
        result, x = _solution(call)
        capi.uni20_solve_triangular(call.stream, x, call.tensors[0], call.tensors[1], triangle)
    return result


def inv(a: Array) -> Array:
    """Compute the inverse."""
    with borrow(a) as call:
        stack, n = square(call.tensors[0])
        result, out = call.empty((*stack, n, n))
        capi.uni20_inv(call.stream, out, call.tensors[0])
    return result


def pinv(a: Array, rcond: float | None = None, *, rtol: float | None = None) -> Array:
    """Compute the pseudo-inverse. Singular values up to `rtol` times the largest count as zero.

    `rcond` is another name for `rtol`. The default is the longer side times the machine epsilon.
    """
    if rcond is not None and rtol is not None:
        raise ValueError("give either rcond or rtol")
    given = rtol if rcond is None else rcond
    # To the library, zero would mean the default.
    cutoff = 0 if given is None else given or math.ulp(0)
    with borrow(a) as call:
        stack, m, n = sides(call.tensors[0])
        result, out = call.empty((*stack, n, m))
        capi.uni20_pinv(call.stream, out, call.tensors[0], cutoff)
    return result


def expm(a: Array) -> Array:
    """Compute the matrix exponential."""
    with borrow(a) as call:
        stack, n = square(call.tensors[0])
        result, out = call.empty((*stack, n, n))
        capi.uni20_expm(call.stream, out, call.tensors[0])
    return result
