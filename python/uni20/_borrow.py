"""Lending the caller's arrays to the library for the length of one call."""

from __future__ import annotations

import ctypes
from collections.abc import Sequence
from typing import Any

import numpy as np

from . import _dtypes, _native, capi
from ._places import HOST, NUMPY, Array, Layout, Place, place_of


def admit(place: Place, operand: Array) -> Array:
    """Return an array of the place as it is. What may join it there becomes a NumPy array."""
    own = place_of(operand)
    if own is NUMPY and (place.device == HOST or not getattr(operand, "ndim", 0)):
        return np.asarray(operand)
    if own.name != place.name:
        raise TypeError(f"the arrays must be in one place, not in {place.name} and in {own.name}")
    return operand


def usable(place: Place, array: Array, dtype: int) -> tuple[Array, Layout]:
    """Return an admitted array and its layout, or else those of a converted copy."""
    layout = place.layout(array)
    if layout is None or layout[0] != dtype:
        array = place.convert(array, dtype)
        layout = place.layout(array)
    assert layout
    return array, layout


def gather(
    operands: Sequence[Array], mixed: bool, dtype: int | None = None
) -> tuple[Place, Sequence[Array], list[Layout], int]:
    """Find the operands' place and dtype, and give each a layout. Keep the arrays that come back.

    With `mixed`, a real operand stays real beside a complex one.
    """
    place = place_of(operands[0])
    layouts: list[Any] = [*map(place.layout, operands)]
    first = layouts[0][0] if layouts[0] else 0
    for layout in layouts:
        if layout is None or layout[0] != (dtype or first):
            return _convert(operands, mixed, dtype)
    return place, operands, layouts, first


def _convert(
    operands: Sequence[Array], mixed: bool, dtype: int | None
) -> tuple[Place, Sequence[Array], list[Layout], int]:
    place = next((each for each in map(place_of, operands) if each is not NUMPY), NUMPY)
    arrays = [admit(place, operand) for operand in operands]
    dtypes = [_dtypes.as_numpy(array.dtype) for array in arrays]
    dtype = dtype or _dtypes.common(dtypes)
    layouts = []
    for k, own in enumerate(dtypes):
        if not np.can_cast(own, _dtypes.NUMPY[dtype], "same_kind"):
            raise TypeError(f"cannot convert {own} to {_dtypes.NUMPY[dtype]}")
        wanted = _dtypes.REAL[dtype] if mixed and own.kind != "c" else dtype
        arrays[k], layout = usable(place, arrays[k], wanted)
        layouts.append(layout)
    return place, arrays, layouts, dtype


class Call:
    """Arrays that the library may use until the end of a `with` block. See borrow().

    `tensors` has a tensor for each array that was given, `dtype` is their common dtype, `stream` is
    the caller's current stream, and `device` is a GPU's ordinal, or -1 for the host. Dtypes here
    are those that uni20.capi takes, such as UNI20_F64.
    """

    def __init__(self, place: Place, dtype: int = 0) -> None:
        self.place, self.dtype, self.device = place, dtype, place.device
        self.tensors: list[capi.uni20_tensor] = []
        self._stream = place.stream()
        self.stream = self._stream.handle
        self._loans = _native.loans_create(self.stream.value or 0, place.waits, self._stream)
        self._outputs: list[tuple[Array, Array]] = []

    def _borrow(self, array: Array, layout: Layout) -> capi.uni20_tensor:
        tensor = capi.uni20_tensor.__new__(capi.uni20_tensor)
        _native.borrow(self._loans, ctypes.addressof(tensor), array, layout)
        return tensor

    def input(self, array: Array, dtype: int | None = None) -> capi.uni20_tensor:
        """Borrow one more array to read. It keeps its own dtype, unless one is given."""
        layout = self.place.layout(array)
        if layout is None or layout[0] != (dtype or layout[0]):
            array = admit(self.place, array)
            own = _dtypes.as_numpy(array.dtype)
            dtype = dtype or _dtypes.common([own])
            if not np.can_cast(own, _dtypes.NUMPY[dtype], "same_kind"):
                raise TypeError(f"cannot convert {own} to {_dtypes.NUMPY[dtype]}")
            array, layout = usable(self.place, array, dtype)
        return self._borrow(array, layout)

    def output(self, array: Array, dtype: int | None = None) -> capi.uni20_tensor:
        """Borrow an array to write. If a dtype is given, the array must be able to hold it."""
        if place_of(array).name != self.place.name or not hasattr(array, "shape"):
            raise TypeError(f"the output must be an array of {self.place.name}")
        if isinstance(array, (np.ndarray, np.generic)) and not array.flags.writeable:
            raise ValueError("the output is read-only")
        own = _dtypes.as_numpy(array.dtype)
        dtype = dtype or _dtypes.code_of(own.newbyteorder("="))
        if not np.can_cast(_dtypes.NUMPY[dtype], own, "same_kind"):
            raise TypeError(f"the output has dtype {own}, but must hold {_dtypes.NUMPY[dtype]}")
        layout, written = self.place.layout(array), array
        if layout is None or layout[0] != dtype or getattr(array, "is_conj", bool)():
            # The stand-in starts with the array's values, unless the dtype cannot hold those.
            if np.can_cast(own, _dtypes.NUMPY[dtype], "same_kind"):
                written = self.place.convert(array, dtype)
                written, layout = usable(self.place, written, dtype)
            else:
                written, layout = self.place.empty(array.shape, dtype)
        self._outputs.append((array, written))
        return self._borrow(written, layout)

    def empty(
        self, shape: Sequence[int], dtype: int | None = None
    ) -> tuple[Array, capi.uni20_tensor]:
        """Make a row-major array of the caller's kind. Return it and its tensor."""
        array, layout = self.place.empty(shape, dtype or self.dtype)
        return array, self._borrow(array, layout)

    def copy(self, tensor: capi.uni20_tensor) -> Array:
        """Make a row-major array of the caller's kind with a tensor's values."""
        array, target = self.empty(shape_of(tensor), tensor.dtype)
        capi.uni20_copy(self.stream, target, tensor)
        return array

    def take(self, tensor: capi.uni20_tensor) -> Array:
        """Copy a tensor that the library has made, as copy() does, and destroy it."""
        try:
            return self.copy(tensor)
        finally:
            capi.uni20_tensor_destroy(tensor)

    def __enter__(self) -> Call:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        _native.give_back(self._loans)
        for array, written in self._outputs if failure is None else ():
            if written is not array:
                self.place.assign(array, written)
            self.place.mark_written(array)


def borrow(*arrays: Array, mixed: bool = False, dtype: int | None = None) -> Call:
    """Lend arrays to the calls of uni20.capi, on the caller's current stream:

        with uni20.borrow(x) as call:
            y, out = call.empty(x.shape)
            uni20.capi.uni20_exp(call.stream, out, call.tensors[0])

    The arrays get the given dtype, or else their common one. With `mixed`, only the precision is
    made common. On the host, leaving the block waits for the work. Each array gets a buffer of its
    own, so a ragged plan does not notice if its output's array overlaps an input's.
    """
    if not arrays:
        raise TypeError("there must be at least one array")
    place, arrays_used, layouts, dtype = gather(arrays, mixed, dtype)
    call = Call(place, dtype)
    call.tensors = [*map(call._borrow, arrays_used, layouts)]
    return call


def shape_of(tensor: capi.uni20_tensor) -> tuple[int, ...]:
    return tuple(tensor.extents[: tensor.rank])


def finished(array: Array) -> Array:
    """NumPy's functions give a number instead of an array without axes."""
    return array[()] if type(array) is np.ndarray and not array.ndim else array


def as_number(value: Any) -> Any:
    """The element of an array without axes. Anything else is returned as it is."""
    if getattr(value, "ndim", None) == 0 and hasattr(value, "item"):
        place_of(value).layout(value)  # refuses a tensor that needs a gradient
        return value.item()
    return value


def require_exact(array: Array) -> None:
    """For a call that only moves elements, where turning integers into floats would be a loss."""
    _dtypes.code_of(_dtypes.as_numpy(admit(place_of(array), array).dtype).newbyteorder("="))
