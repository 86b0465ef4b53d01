"""Conversions for the generated binding. ctypes itself would let an integer wrap around."""

from __future__ import annotations

import ctypes
import functools
import operator
import os
import struct
from typing import TYPE_CHECKING, Any, Union

import numpy as np

from . import _native

# What a pointer takes: None, a ctypes value or array, or a contiguous NumPy array.
if TYPE_CHECKING:
    Memory = Union[None, ctypes._CData, np.ndarray[Any, Any]]
else:
    Memory = Any
Text = Union[None, str, bytes, os.PathLike[str]]

_INTEGERS = (ctypes.c_int, ctypes.c_int64, ctypes.c_uint64, ctypes.c_size_t)
_library = ctypes.CDLL(_native.__file__)


class Complex(ctypes.Structure):
    """uni20_c128, which only pointers refer to."""

    _fields_ = (("re", ctypes.c_double), ("im", ctypes.c_double))


class Struct(ctypes.Structure):
    """A struct whose fields take what parameters of their types take. It sets `struct_size`."""

    def __init__(self, **fields: object) -> None:
        if hasattr(self, "struct_size"):
            self.struct_size = ctypes.sizeof(self)
        for name, value in fields.items():
            setattr(self, name, value)

    def __setattr__(self, name: str, value: object) -> None:
        ctype = _field_types(self.__class__).get(name)
        if ctype is None:
            raise AttributeError(f"{type(self).__name__} has no field {name!r}")
        if ctype is ctypes.c_void_p:
            vars(self)[f"_{name}"] = value  # ctypes keeps nothing alive for an address
        super().__setattr__(name, _convert(value, ctype, name))


@functools.cache
def _field_types(kind: Any) -> dict[str, Any]:
    return dict(kind._fields_)


@functools.cache
def _dtype(ctype: Any) -> np.dtype[Any]:
    return np.dtype(np.complex128 if ctype is Complex else ctype)


def _convert(value: Any, ctype: Any, name: str) -> Any:
    """The value to store in a field or an element."""
    if ctype in _INTEGERS:
        return integer(value, ctype, name)
    if ctype is ctypes.c_void_p:
        return address(value, name, True)
    if isinstance(value, ctype):
        return value
    if issubclass(ctype, ctypes._Pointer):
        target = pointer(value, ctype._type_, name, True)
        return ctypes.pointer(target) if isinstance(target, ctype._type_) else target
    if issubclass(ctype, ctypes.Array) and ctype._type_ is not ctypes.c_char:
        if len(value) > ctype._length_:
            raise ValueError(f"{name} has {len(value)} items, but holds at most {ctype._length_}")
        return ctype(*(_convert(item, ctype._type_, name) for item in value))
    return value


def declare(name: str, result: Any, *parameters: Any) -> Any:
    function = _library[name]
    function.restype, function.argtypes = result, parameters
    return function


def integer(value: Any, ctype: Any, name: str) -> int:
    exact = operator.index(value)
    if ctype(exact).value != exact:
        kind = "a signed" if ctype(-1).value < 0 else "an unsigned"
        bits = 8 * ctypes.sizeof(ctype)
        raise OverflowError(f"{name}: {exact} does not fit in {kind} integer of {bits} bits")
    return exact


def number(value: complex, size: int) -> bytes:
    """The bytes of a uni20_scalar on the host."""
    value = complex(value)
    return struct.pack("dd", value.real, value.imag).ljust(size, b"\0")


def text(value: Text, name: str) -> bytes | None:
    if value is None:
        return None
    encoded = os.fsencode(value)
    if b"\0" in encoded:
        raise ValueError(f"{name} contains a null character")
    return encoded


def _array_address(array: np.ndarray[Any, Any], name: str, const: bool) -> int:
    if not array.flags.c_contiguous:
        raise ValueError(f"{name} must be a contiguous array")
    if not const and not array.flags.writeable:
        raise ValueError(f"{name} must be a writable array")
    return int(array.ctypes.data)


def address(value: Any, name: str, const: bool) -> int | None:
    """For `void *`, and for a pointer to a function or to a foreign type."""
    if value is None:
        return None
    if isinstance(value, np.ndarray):
        return _array_address(value, name, const)
    if isinstance(value, (int, np.integer)):
        return integer(value, ctypes.c_size_t, name)
    if isinstance(value, (ctypes.c_void_p, ctypes._Pointer, ctypes._CFuncPtr)):  # type: ignore[attr-defined]
        return ctypes.cast(value, ctypes.c_void_p).value
    return ctypes.addressof(value)


def pointer(value: Any, ctype: Any, name: str, const: bool) -> Any:
    """For a pointer to `ctype`: None, one such value, or a ctypes array of them."""
    if value is None or isinstance(value, (ctype, ctypes.Array, ctypes._Pointer)):
        return value
    if isinstance(value, np.ndarray):
        if value.dtype != _dtype(ctype):
            raise TypeError(f"{name} must have dtype {_dtype(ctype)}, but has {value.dtype}")
        start = _array_address(value, name, const)
        if start % (16 if ctype is Complex else ctypes.alignment(ctype)):
            raise ValueError(f"{name} must be an aligned array")
        elements = (ctype * 0).from_address(start)
        elements.owner = value
        return elements
    if not const:
        raise TypeError(f"{name} is written, so it needs a ctypes value or a NumPy array")
    if ctype is Complex:
        return pointer(np.array(value, np.complex128), ctype, name, const)
    items = [_convert(item, ctype, name) for item in value]
    return (ctype * len(items))(*items)
