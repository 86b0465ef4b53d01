"""Contractions and permutations, under NumPy's names."""

from __future__ import annotations

import functools
import operator
from collections.abc import Sequence
from typing import Any, Union

import numpy as np

from . import _dtypes, _native, capi
from ._borrow import Call, borrow, finished, gather, require_exact, shape_of
from ._places import NUMPY, Array, place_of

Axes = Union[int, Sequence[int]]

# Integer labels become characters from here on, which keeps their order. Surrogates follow.
_FIRST_LABEL, _LABELS = 0x100, 0xD000


def _label(number: Any) -> str:
    if number is Ellipsis:
        return "..."
    if not 0 <= operator.index(number) < _LABELS:
        raise ValueError(f"a label must be from 0 to {_LABELS - 1}, but is {number}")
    return chr(_FIRST_LABEL + operator.index(number))


def _from_sublists(arguments: Sequence[Any]) -> tuple[str, tuple[Array, ...]]:
    """Read `a, [0, 1], b, [1, 2], [0, 2]`, whose last list is optional."""
    pairs = len(arguments) // 2
    terms = ["".join(map(_label, labels)) for labels in arguments[1::2]]
    output = "->" + "".join(map(_label, arguments[-1])) if len(arguments) % 2 else ""
    return ",".join(terms) + output, tuple(arguments[: 2 * pairs : 2])


def einsum(
    subscripts: Any,
    /,
    *operands: Any,
    out: Array = None,
    dtype: Any = None,
    optimize: bool | str | Sequence[Any] = True,
    memory_limit: int | None = None,
) -> Array:
    """Contract 1 to 64 arrays, as numpy.einsum does, with a string or with lists of labels.

    The library always looks for a good order, unless `optimize` is a path of pairs such as
    numpy.einsum_path gives. `memory_limit` bounds the bytes of the temporaries, by slicing if need
    be. The result is a new row-major array, or `out`, which may overlap the operands.
    """
    if isinstance(subscripts, bytes):
        subscripts = subscripts.decode()
    elif not isinstance(subscripts, str):
        subscripts, operands = _from_sublists((subscripts, *operands))
    if not operands:
        raise ValueError("einsum needs at least one operand")
    code = None if dtype is None else _dtypes.code_of(dtype)
    searches = optimize is True or not optimize or isinstance(optimize, str)
    if out is None and memory_limit is None and code is None and searches:
        place, _kept, layouts, _ = gather(operands, True)
        stream = place.stream()
        result = _native.einsum(
            stream.handle.value or 0, subscripts, layouts, place.empty, place.waits
        )
        return finished(result) if place is NUMPY else result
    options = capi.uni20_einsum_options()
    if memory_limit is not None:
        if memory_limit <= 0:
            raise ValueError(f"memory_limit must be positive, but is {memory_limit}")
        options.memory_limit = memory_limit
    if not searches:
        _set_path(options, optimize, len(operands))
    with borrow(*operands, mixed=code is None, dtype=code) as call:
        result = _einsum_by_plan(call, subscripts, out, options)
    return finished(result) if out is None else out


def _set_path(options: capi.uni20_einsum_options, path: Any, count: int) -> None:
    steps = [step for step in path if not isinstance(step, str)]
    # A search stands in for ("greedy", 1000), and for steps of one or of several operands.
    if any(np.shape(step) != (2,) for step in steps):
        return
    if len(steps) != count - 1:
        raise ValueError(f"a path for {count} operands must have {count - 1} pairs, not {steps}")
    options.has_path = True
    options.path = [capi.uni20_einsum_pair(first=first, second=second) for first, second in steps]


def _einsum_by_plan(
    call: Call, labels: str, out: Array, options: capi.uni20_einsum_options
) -> Array:
    count = len(call.tensors)
    if out is None:
        shape = capi.uni20_tensor_shape()
        capi.uni20_einsum_shape(shape, labels.encode(), count, call.tensors)
        out, result = call.empty(shape.extents[: shape.rank], shape.dtype)
    else:
        dtypes = [_dtypes.NUMPY[tensor.dtype] for tensor in call.tensors]
        result = call.output(out, _dtypes.common(dtypes))
    plan = capi.uni20_einsum_plan()
    capi.uni20_einsum_plan_create(plan, result, labels.encode(), count, call.tensors, options)
    try:
        capi.uni20_einsum_run(call.stream, plan, result, 1, 0, count, call.tensors)
    finally:
        capi.uni20_einsum_plan_destroy(plan)
    return out


def normalize_axes(axes: Axes, rank: int) -> tuple[int, ...]:
    """Count negative axes from the end. Refuse one that is out of range or repeated."""
    given = [operator.index(axis) for axis in _as_tuple(axes)]
    for axis in given:
        if not -rank <= axis < rank:
            raise np.exceptions.AxisError(f"axis {axis} is out of bounds for {rank} axes")
    found = tuple(axis % rank for axis in given)
    if len(set(found)) < len(found):
        raise ValueError(f"an axis is repeated in {tuple(given)}")
    return found


def shape(array: Array) -> tuple[int, ...]:
    return tuple(array.shape) if hasattr(array, "shape") else np.shape(array)


@functools.lru_cache(maxsize=4096)
def _tensordot_labels(
    a_rank: int, b_rank: int, a_axes: tuple[int, ...], b_axes: tuple[int, ...]
) -> tuple[str, tuple[tuple[int, int], ...]]:
    if len(a_axes) != len(b_axes):
        raise ValueError(f"the axes {a_axes} and {b_axes} differ in number")
    pairs = tuple(zip(normalize_axes(a_axes, a_rank), normalize_axes(b_axes, b_rank)))
    a = [_label(axis) for axis in range(a_rank)]
    b = [_label(a_rank + axis) for axis in range(b_rank)]
    for i, j in pairs:
        b[j] = a[i]
    kept = [label for label in a + b if (label in a) != (label in b)]
    return f"{''.join(a)},{''.join(b)}->{''.join(kept)}", pairs


def _as_tuple(axes: Any) -> tuple[int, ...]:
    return tuple(axes) if hasattr(axes, "__len__") else (axes,)


def tensordot(a: Array, b: Array, axes: int | Sequence[Axes] = 2) -> Array:
    """Sum the products of two arrays over pairs of their axes, as numpy.tensordot does."""
    a_shape, b_shape = shape(a), shape(b)
    if isinstance(axes, (int, np.integer)):
        if not 0 <= axes <= min(len(a_shape), len(b_shape)):
            raise ValueError(f"cannot sum over {axes} axes of shapes {a_shape} and {b_shape}")
        axes = range(-axes, 0), range(axes)
    a_axes, b_axes = map(_as_tuple, axes)
    labels, pairs = _tensordot_labels(len(a_shape), len(b_shape), a_axes, b_axes)
    for i, j in pairs:
        if a_shape[i] != b_shape[j]:
            raise ValueError(
                f"axis {i} of a has extent {a_shape[i]}, but axis {j} of b has {b_shape[j]}"
            )
    result = einsum(labels, a, b)
    return np.asarray(result) if isinstance(result, np.generic) else result


def matmul(a: Array, b: Array, /, out: Array = None) -> Array:
    """Multiply matrices, vectors or stacks of matrices, as numpy.matmul does."""
    a_shape, b_shape = shape(a), shape(b)
    if not a_shape or not b_shape or a_shape[-1] != b_shape[-min(2, len(b_shape))]:
        raise ValueError(f"cannot multiply the shapes {a_shape} and {b_shape}")
    rows, columns = "i" * (len(a_shape) > 1), "j" * (len(b_shape) > 1)
    return einsum(f"...{rows}k,...k{columns}->...{rows}{columns}", a, b, out=out)


def transpose(a: Array, axes: Sequence[int] | None = None) -> Array:
    """Return a view with permuted axes, as numpy.transpose does. See ascontiguousarray()."""
    place = place_of(a)
    a = np.asanyarray(a) if place is NUMPY else a
    order = normalize_axes(range(a.ndim)[::-1] if axes is None else axes, a.ndim)
    if len(order) != a.ndim:
        raise ValueError(f"the array has {a.ndim} axes, but {len(order)} are given")
    return place.permute(a, order)


def ascontiguousarray(a: Array, dtype: Any = None) -> Array:
    """Return `a` if it is dense and row-major, and otherwise such a copy of it."""
    if dtype is None:
        require_exact(a)
    with borrow(a, dtype=None if dtype is None else _dtypes.code_of(dtype)) as call:
        (source,) = call.tensors
        layout = call.place.layout(a)
        dense = capi.uni20_tensor_is_dense(source, capi.UNI20_ROW_MAJOR) and not source.conjugate
        if dense and layout and layout[0] == call.dtype:
            return a
        return call.copy(source)


def copyto(dst: Array, src: Array) -> None:
    """Copy `src` into `dst`, broadcasting it as numpy.copyto does. The two may overlap."""
    with Call(place_of(dst)) as call:
        target = call.output(dst)
        source = call.input(src, target.dtype)
        while source.rank > target.rank and source.extents[0] == 1:
            source = capi.uni20_select(source, 0, 0)
        source = capi.uni20_broadcast(source, target.rank, shape_of(target))
        capi.uni20_copy(call.stream, target, source)
