"""Linear algebra, under the names of numpy.linalg, and the truncations of tensor networks.

A function that NumPy has takes a matrix or a stack of them. The calling thread waits until the
results have been checked, and a NaN or a failure to converge raises LinAlgError. In each
eigenvector and left singular vector, the largest entry is real and positive.
"""

from __future__ import annotations

import ctypes
from typing import TYPE_CHECKING, Literal, NamedTuple, TypedDict

from . import _dtypes, _options, capi
from ._borrow import Call, borrow, shape_of
from ._errors import LinAlgError
from ._places import Array

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = [
    "LinAlgError",
    "eigh",
    "eigh_truncated",
    "eigvalsh",
    "lq",
    "qr",
    "split",
    "svd",
    "svd_low_rank",
    "svd_truncated",
    "svdvals",
]


class SVDResult(NamedTuple):
    """a = U diag(S) Vh"""

    U: Array
    S: Array
    Vh: Array


class EighResult(NamedTuple):
    """The eigenvectors are columns."""

    eigenvalues: Array
    eigenvectors: Array


class QRResult(NamedTuple):
    """a = Q R"""

    Q: Array
    R: Array


class LQResult(NamedTuple):
    """a = L Q"""

    L: Array
    Q: Array


class TruncatedSVD(NamedTuple):
    """What is kept, and the share of the squared singular values that is not."""

    U: Array
    S: Array
    Vh: Array
    discarded_weight: float


class TruncatedEigh(NamedTuple):
    """What is kept, and the share of the squared eigenvalues that is not."""

    eigenvalues: Array
    eigenvectors: Array
    discarded_weight: float


class Split(NamedTuple):
    """a is close to left right, whose singular values are S."""

    left: Array
    S: Array
    right: Array
    discarded_weight: float


def _sides(a: capi.uni20_tensor, stacks: bool = True) -> tuple[tuple[int, ...], int, int]:
    """The extents of the stack, and the numbers of rows and columns."""
    shape = shape_of(a)
    if len(shape) < 2 or (len(shape) > 2 and not stacks):
        wanted = "a matrix or a stack of matrices" if stacks else "a matrix"
        raise LinAlgError(f"expected {wanted}, but the array has shape {shape}")
    return shape[:-2], *shape[-2:]  # type: ignore[return-value]


def _square(a: capi.uni20_tensor, stacks: bool = True) -> tuple[tuple[int, ...], int]:
    stack, m, n = _sides(a, stacks)
    if m != n:
        raise LinAlgError(f"expected a square matrix, but the array has shape {shape_of(a)}")
    return stack, n


def _transposed(a: capi.uni20_tensor) -> capi.uni20_tensor:
    return capi.uni20_permute(a, a.rank, [*range(a.rank - 2), a.rank - 1, a.rank - 2])


def _columns(a: capi.uni20_tensor, start: int, stop: int) -> capi.uni20_tensor:
    return capi.uni20_slice(a, a.rank - 1, start, stop, 1)


def _lower(a: capi.uni20_tensor, uplo: str) -> capi.uni20_tensor:
    """The view of a Hermitian matrix whose lower triangle is the one to use."""
    upper = _options.choose("UPLO", uplo.upper(), {"L": False, "U": True})
    return capi.uni20_conj(_transposed(a)) if upper else a


def _complete(call: Call, basis: capi.uni20_tensor, k: int) -> None:
    """Fill the columns of square matrices after the first k, which are orthonormal."""
    shape = shape_of(basis)
    m = shape[-1]
    if k < m:
        rest, q, r = _columns(basis, k, m), call.empty(shape)[1], call.empty(shape)[1]
        capi.uni20_fill(call.stream, rest, (ctypes.c_double * 2)())
        capi.uni20_qr(call.stream, q, r, basis)
        capi.uni20_copy(call.stream, rest, _columns(q, k, m))


def svdvals(a: Array, /) -> Array:
    """Compute the singular values, in descending order."""
    with borrow(a) as call:
        stack, m, n = _sides(call.tensors[0])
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
        stack, m, n = _sides(call.tensors[0])
        k = min(m, n)
        left, u = call.empty((*stack, m, m if full_matrices else k))
        values, s = call.empty((*stack, k), _dtypes.REAL[call.dtype])
        right, vh = call.empty((*stack, n if full_matrices else k, n))
        if not full_matrices:
            capi.uni20_svd(call.stream, u, s, vh, call.tensors[0], None)
        else:
            v = _transposed(vh)
            thin_vh = _transposed(_columns(v, 0, k))
            capi.uni20_svd(call.stream, _columns(u, 0, k), s, thin_vh, call.tensors[0], None)
            _complete(call, u, k)
            _complete(call, v, k)
    return SVDResult(left, values, right)


def eigh(a: Array, UPLO: str = "L") -> EighResult:
    """Compute the eigenpairs of a Hermitian matrix from one triangle, in ascending order."""
    with borrow(a) as call:
        stack, n = _square(call.tensors[0])
        values, w = call.empty((*stack, n), _dtypes.REAL[call.dtype])
        vectors, v = call.empty((*stack, n, n))
        capi.uni20_eigh(call.stream, w, v, _lower(call.tensors[0], UPLO))
    return EighResult(values, vectors)


def eigvalsh(a: Array, UPLO: str = "L") -> Array:
    """Compute the eigenvalues of eigh()."""
    return eigh(a, UPLO).eigenvalues


def qr(a: Array, mode: Literal["reduced", "complete", "r"] = "reduced") -> QRResult | Array:
    """Compute `a = Q R`, as numpy.linalg.qr does. R's diagonal is real and not negative."""
    complete = _options.choose("mode", mode, {"reduced": False, "complete": True, "r": False})
    with borrow(a) as call:
        stack, m, n = _sides(call.tensors[0])
        k = min(m, n)
        left, q = call.empty((*stack, m, m if complete else k))
        right, r = call.empty((*stack, m if complete else k, n))
        if not complete:
            capi.uni20_qr(call.stream, q, r, call.tensors[0])
        else:
            thin_r = _transposed(_columns(_transposed(r), 0, k))
            capi.uni20_fill(call.stream, r, (ctypes.c_double * 2)())
            capi.uni20_qr(call.stream, _columns(q, 0, k), thin_r, call.tensors[0])
            _complete(call, q, k)
    return right if mode == "r" else QRResult(left, right)


def lq(a: Array) -> LQResult:
    """Compute the thin `a = L Q`. Q has orthonormal rows, and L is lower triangular."""
    with borrow(a) as call:
        stack, m, n = _sides(call.tensors[0])
        left, lower = call.empty((*stack, m, min(m, n)))
        right, q = call.empty((*stack, min(m, n), n))
        capi.uni20_lq(call.stream, lower, q, call.tensors[0])
    return LQResult(left, right)


def _room(limits: capi.uni20_truncation, m: int, n: int) -> int:
    return min(m, n, limits.max_rank) if limits.max_rank > 0 else min(m, n)


def _truncate(
    a: Array, limits: _options.Limits, split_options: capi.uni20_split_options | None
) -> tuple[Array, Array, Array, float]:
    rank, weight, truncation = ctypes.c_int64(), ctypes.c_double(), _options.truncation(limits)
    with borrow(a) as call:
        _, m, n = _sides(call.tensors[0], stacks=False)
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
    sides = {"left": capi.UNI20_LEFT, "right": capi.UNI20_RIGHT}
    options = capi.uni20_split_options(
        isometry=_options.choose("isometry", isometry, sides),
        method=_options.choose("method", method, _options.SPLIT_METHODS),
    )
    return Split(*_truncate(a, limits, options))


def eigh_truncated(a: Array, UPLO: str = "L", **limits: Unpack[_options.Limits]) -> TruncatedEigh:
    """Compute the eigenpairs of largest magnitude, with the limits of svd_truncated()."""
    rank, weight, truncation = ctypes.c_int64(), ctypes.c_double(), _options.truncation(limits)
    with borrow(a) as call:
        _, n = _square(call.tensors[0], stacks=False)
        r = _room(truncation, n, n)
        values, w = call.empty((r,), _dtypes.REAL[call.dtype])
        vectors, v = call.empty((n, r))
        matrix = _lower(call.tensors[0], UPLO)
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
        _, m, n = _sides(call.tensors[0], stacks=False)
        if not 0 <= rank <= min(m, n):
            raise ValueError(f"rank must be from 0 to {min(m, n)}, but is {rank}")
        if start is not None:
            chosen.start = call.input(start, call.dtype)
        left, u = call.empty((m, rank))
        values, s = call.empty((rank,), _dtypes.REAL[call.dtype])
        right, vh = call.empty((rank, n))
        capi.uni20_svd_low_rank(call.stream, u, s, vh, None, None, call.tensors[0], chosen)
    return SVDResult(left, values, right)
