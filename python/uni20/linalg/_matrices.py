"""The last two axes of a tensor, as a matrix."""

from __future__ import annotations

from .. import _options, capi
from .._borrow import shape_of
from ..errors import LinAlgError


def sides(a: capi.uni20_tensor, stacks: bool = True) -> tuple[tuple[int, ...], int, int]:
    """The extents of the stack, and the numbers of rows and columns."""
    shape = shape_of(a)
    if len(shape) < 2 or (len(shape) > 2 and not stacks):
        wanted = "a matrix or a stack of matrices" if stacks else "a matrix"
        raise LinAlgError(f"expected {wanted}, but the array has shape {shape}")
    return shape[:-2], shape[-2], shape[-1]


def square(a: capi.uni20_tensor, stacks: bool = True) -> tuple[tuple[int, ...], int]:
    stack, m, n = sides(a, stacks)
    if m != n:
        raise LinAlgError(f"expected a square matrix, but the array has shape {shape_of(a)}")
    return stack, n


def transposed(a: capi.uni20_tensor) -> capi.uni20_tensor:
    return capi.uni20_permute(a, a.rank, [*range(a.rank - 2), a.rank - 1, a.rank - 2])


def columns(a: capi.uni20_tensor, start: int, stop: int) -> capi.uni20_tensor:
    return capi.uni20_slice(a, a.rank - 1, start, stop, 1)


def as_lower(a: capi.uni20_tensor, uplo: str) -> capi.uni20_tensor:
    """The view of a Hermitian matrix whose lower triangle is the one to use."""
    upper = _options.choose("UPLO", uplo.upper(), {"L": False, "U": True})
    return capi.uni20_conj(transposed(a)) if upper else a
