"""The factorizations that NumPy has, and LQ."""

from __future__ import annotations

import ctypes
from typing import Literal

from .. import _dtypes, _options, capi
from .._borrow import Call, borrow, shape_of
from .._places import Array
from ._matrices import as_lower, columns, sides, square, transposed
from ._results import (
    EighResult,
    EigResult,
    LQResult,
    QRResult,
    SVDResult,
)


def _complete(call: Call, basis: capi.uni20_tensor, k: int) -> None:
    """Fill the columns of square matrices after the first k, which are orthonormal."""
    shape = shape_of(basis)
    m = shape[-1]
    if k < m:
        rest, q, r = columns(basis, k, m), call.empty(shape)[1], call.empty(shape)[1]
        capi.uni20_fill(call.stream, rest, (ctypes.c_double * 2)())
        capi.uni20_qr(call.stream, q, r, basis)
        capi.uni20_copy(call.stream, rest, columns(q, k, m))


def svdvals(a: Array, /) -> Array:
    """Compute the singular values, in descending order."""
    with borrow(a) as call:
        stack, m, n = sides(call.tensors[0])
        values, s = call.empty((*stack, min(m, n)), _dtypes.REAL[call.dtype])
        capi.uni20_svd_values(call.stream, s, call.tensors[0], None)
    return values


def svd(a: Array, full_matrices: bool = True, compute_uv: bool = True) -> SVDResult | Array:
    """Compute `a = U diag(S) Vh`, as numpy.linalg.svd does.

    U and Vh are square, unless `full_matrices` is False, which is faster. Without `compute_uv`, the
    result is S alone.
    """
    if not compute_uv:
        return svdvals(a)
    with borrow(a) as call:
        stack, m, n = sides(call.tensors[0])
        k = min(m, n)
        left, u = call.empty((*stack, m, m if full_matrices else k))
        values, s = call.empty((*stack, k), _dtypes.REAL[call.dtype])
        right, vh = call.empty((*stack, n if full_matrices else k, n))
        if not full_matrices:
            capi.uni20_svd(call.stream, u, s, vh, call.tensors[0], None)
        else:
            v = transposed(vh)
            thin_vh = transposed(columns(v, 0, k))
            capi.uni20_svd(call.stream, columns(u, 0, k), s, thin_vh, call.tensors[0], None)
            _complete(call, u, k)
            _complete(call, v, k)
    return SVDResult(left, values, right)


def eigh(a: Array, UPLO: str = "L") -> EighResult:
    """Compute the eigenpairs of a Hermitian matrix from one triangle, in ascending order."""
    with borrow(a) as call:
        stack, n = square(call.tensors[0])
        values, w = call.empty((*stack, n), _dtypes.REAL[call.dtype])
        vectors, v = call.empty((*stack, n, n))
        capi.uni20_eigh(call.stream, w, v, as_lower(call.tensors[0], UPLO))
    return EighResult(values, vectors)


def eigvalsh(a: Array, UPLO: str = "L") -> Array:
    """Compute the eigenvalues of eigh()."""
    return eigh(a, UPLO).eigenvalues


def qr(a: Array, mode: Literal["reduced", "complete", "r"] = "reduced") -> QRResult | Array:
    """Compute `a = Q R`, as numpy.linalg.qr does. R's diagonal is real and not negative."""
    complete = _options.choose("mode", mode, {"reduced": False, "complete": True, "r": False})
    with borrow(a) as call:
        stack, m, n = sides(call.tensors[0])
        k = min(m, n)
        left, q = call.empty((*stack, m, m if complete else k))
        right, r = call.empty((*stack, m if complete else k, n))
        if not complete:
            capi.uni20_qr(call.stream, q, r, call.tensors[0])
        else:
            thin_r = transposed(columns(transposed(r), 0, k))
            capi.uni20_fill(call.stream, r, (ctypes.c_double * 2)())
            capi.uni20_qr(call.stream, columns(q, 0, k), thin_r, call.tensors[0])
            _complete(call, q, k)
    return right if mode == "r" else QRResult(left, right)


def lq(a: Array) -> LQResult:
    """Compute the thin `a = L Q`. Q has orthonormal rows, and L is lower triangular."""
    with borrow(a) as call:
        stack, m, n = sides(call.tensors[0])
        left, lower = call.empty((*stack, m, min(m, n)))
        right, q = call.empty((*stack, min(m, n), n))
        capi.uni20_lq(call.stream, lower, q, call.tensors[0])
    return LQResult(left, right)


def cholesky(a: Array, /, *, upper: bool = False) -> Array:
    """Compute L in `a = L L^H` from the lower triangle, or with `upper` L^H from the other."""
    with borrow(a) as call:
        stack, n = square(call.tensors[0])
        factor, out = call.empty((*stack, n, n))
        views = (transposed(each) if upper else each for each in (out, call.tensors[0]))
        capi.uni20_cholesky(call.stream, *views)
    return factor


def eig(a: Array) -> EigResult:
    """Compute the eigenpairs of any square matrix, in descending order of magnitude.

    The results are complex, even if all the values are real.
    """
    with borrow(a) as call:
        stack, n = square(call.tensors[0])
        values, w = call.empty((*stack, n), _dtypes.COMPLEX[call.dtype])
        vectors, v = call.empty((*stack, n, n), _dtypes.COMPLEX[call.dtype])
        capi.uni20_eig(call.stream, w, v, call.tensors[0])
    return EigResult(values, vectors)


def eigvals(a: Array) -> Array:
    """Compute the eigenvalues of eig()."""
    with borrow(a) as call:
        stack, n = square(call.tensors[0])
        values, w = call.empty((*stack, n), _dtypes.COMPLEX[call.dtype])
        capi.uni20_eig_values(call.stream, w, call.tensors[0])
    return values
