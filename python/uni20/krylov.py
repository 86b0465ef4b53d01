"""Krylov solvers for an operator that is too large to store.

    values, vectors, residuals = lowest(lambda x: h @ x, start)
    later = exp(lambda x: h @ x, -0.05j, psi)

A vector is an array of any shape, or a symmetric tensor. The operator gets one of the start's kind,
which it may keep, and returns another. If a solver misses its tolerance, the LinAlgError's `result`
has the best estimates. docs/krylov.md has the rules.
"""

from __future__ import annotations

import contextlib
import numbers
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypedDict

from . import _dtypes, _native, _options, capi
from ._borrow import Call, as_number, borrow, shape_of
from ._places import Array
from .errors import Error, LinAlgError
from .symmetric import _tensor as symmetric

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["Eigenpairs", "exp", "largest", "lowest"]

Operator = Callable[[Any], Any]


class Eigenpairs(NamedTuple):
    """An array of eigenvalues, a list of their vectors, and each `norm(H v - value v)`."""

    eigenvalues: Array
    eigenvectors: list[Any]
    residuals: Array


class _Stopping(TypedDict, total=False):
    steps: int | None
    tolerance: float | None
    max_steps: int | None
    basis: int | None


class _Arrays:
    """How the solver's tensors stand for vectors like the first start."""

    def __init__(self, call: Call, first: Any) -> None:
        self.call, self.first = call, first

    def read(self, call: Call, vector: Any) -> capi.uni20_tensor:
        return call.input(vector, call.dtype)

    def make(
        self, call: Call, like: capi.uni20_tensor, dtype: int
    ) -> tuple[Any, capi.uni20_tensor]:
        return call.empty(shape_of(like), dtype)

    def store(self, call: Call, target: capi.uni20_tensor, vector: Any) -> None:
        capi.uni20_copy(call.stream, target, self.read(call, vector))


class _Symmetric(_Arrays):
    def __init__(self, call: Call, first: Any) -> None:
        super().__init__(call, first)
        self._copies: list[symmetric.Tensor] = []

    def read(self, call: Call, vector: Any) -> capi.uni20_tensor:
        self._copies.append(symmetric.laid_out(call, vector, self.first._describe()))
        return self._copies[-1].value.data

    def make(
        self, call: Call, like: capi.uni20_tensor, dtype: int
    ) -> tuple[Any, capi.uni20_tensor]:
        made = symmetric.create(call, self.first._describe(), dtype)
        return made, made.value.data

    def store(self, call: Call, target: capi.uni20_tensor, vector: Any) -> None:
        if not isinstance(vector, symmetric.Tensor):
            raise TypeError(
                f"the operator returned {type(vector).__name__}, not a symmetric tensor"
            )
        source = symmetric.as_dtype(vector, call.dtype)
        capi.uni20_sym_copy(
            call.stream, capi.uni20_sym_view(self.first.value, target), source.value
        )


@contextlib.contextmanager
def _space(vectors: Sequence[Any]) -> Iterator[_Arrays]:
    is_symmetric = isinstance(vectors[0], symmetric.Tensor)
    with symmetric.begin(*vectors) if is_symmetric else borrow(*vectors) as call:
        yield (_Symmetric if is_symmetric else _Arrays)(call, vectors[0])


@contextlib.contextmanager
def _operator(space: _Arrays, h: Operator, result: object) -> Iterator[capi.uni20_operator]:
    """The solver's own vectors are never lent out, so `h` cannot keep one busy."""
    place, dtype = space.call.place, space.call.dtype

    def apply(*structs: bytes) -> None:
        y, x = map(capi.uni20_tensor.from_buffer_copy, structs)
        with Call(place, dtype) as call:
            vector, target = space.make(call, x, dtype)
            capi.uni20_copy(call.stream, target, x)
        product = h(vector)
        is_complex = _dtypes.as_numpy(getattr(product, "dtype", float)).kind == "c"
        if is_complex and dtype == _dtypes.REAL[dtype]:
            raise TypeError("the operator gave a complex vector, so the start must be complex too")
        with Call(place, dtype) as call:
            space.store(call, y, product)

    slots: list[Any] = [apply, None]
    try:
        yield capi.uni20_operator.from_buffer_copy(_native.operator(slots))
    except Error as error:
        if slots[1] is not None:
            raise slots.pop() from None
        if isinstance(error, LinAlgError) and error.status == "UNI20_ERROR_NOT_CONVERGED":
            error.result = result
        raise


def _eigenpairs(
    h: Operator,
    start: Any,
    count: int | None,
    orthogonal: Sequence[Any],
    stopping: _Stopping,
    hermitian: bool,
) -> Eigenpairs:
    options = _options.fill(capi.uni20_krylov_options, _Stopping, stopping)
    several = isinstance(start, (list, tuple)) and all(getattr(x, "ndim", 0) for x in start)
    starts = list(start) if several else [start]
    count = len(starts) if count is None else count
    if not 1 <= len(starts) <= count <= capi.UNI20_MAX_KRYLOV_COUNT:
        raise ValueError(
            f"count is {count} and there are {len(starts)} starts, but a solver finds 1 to "
            f"{capi.UNI20_MAX_KRYLOV_COUNT} pairs, and takes at most one start for each"
        )
    with _space([*starts, *orthogonal]) as space:
        call = space.call
        guesses = [space.read(call, each) for each in starts]
        options.orthogonal = [space.read(call, each) for each in orthogonal]
        options.orthogonal_count = len(orthogonal)
        # The solver replaces a start that depends on the others by a random vector.
        guesses += guesses[:1] * (count - len(guesses))
        dtype = call.dtype if hermitian else _dtypes.COMPLEX[call.dtype]
        vectors, targets = zip(*(space.make(call, guesses[0], dtype) for _ in range(count)))
        values, w = call.empty((count,), _dtypes.REAL[dtype] if hermitian else dtype)
        residuals, r = call.empty((count,), _dtypes.REAL[dtype])
        result = Eigenpairs(values, list(vectors), residuals)
        solve = capi.uni20_krylov_lowest if hermitian else capi.uni20_krylov_largest
        with _operator(space, h, result) as operator:
            solve(call.stream, w, r, count, targets, guesses, operator, options)
    return result


def lowest(
    h: Operator,
    start: Any,
    count: int | None = None,
    *,
    orthogonal: Sequence[Any] = (),
    **stopping: Unpack[_Stopping],
) -> Eigenpairs:
    """Find the `count` lowest eigenpairs of a Hermitian operator, by the block Lanczos method.

    `start` is a guess, or a list of guesses, which is then the default for `count`. The
    eigenvectors stay orthogonal to the vectors in `orthogonal`. The solver takes a fixed number of
    `steps`, or else meets `tolerance` within `max_steps`. It restarts at `basis` vectors.
    """
    return _eigenpairs(h, start, count, orthogonal, stopping, hermitian=True)


def largest(
    h: Operator,
    start: Any,
    count: int | None = None,
    *,
    orthogonal: Sequence[Any] = (),
    **stopping: Unpack[_Stopping],
) -> Eigenpairs:
    """Find the eigenpairs of largest magnitude of any operator, with the arguments of lowest().

    The results are complex, even if the operator sees only real vectors.
    """
    return _eigenpairs(h, start, count, orthogonal, stopping, hermitian=False)


def exp(h: Operator, t: complex, v: Any, **stopping: Unpack[_Stopping]) -> Any:
    """Compute `exp(t H) v` for any operator, with the keywords of lowest() for when to stop."""
    options = _options.fill(capi.uni20_krylov_options, _Stopping, stopping)
    t = as_number(t)
    with _space([v]) as space:
        call = space.call
        if not isinstance(t, numbers.Real):
            call.dtype = _dtypes.COMPLEX[call.dtype]
        source = space.read(call, v)
        result, out = space.make(call, source, call.dtype)
        with _operator(space, h, result) as operator:
            none = capi.uni20_tensor()
            capi.uni20_krylov_exp(call.stream, out, none, t, source, operator, options)
    return result
