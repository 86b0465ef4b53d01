"""The capsules in which Python libraries pass DLPack's tensors to each other.

A consumer takes the tensor by renaming its capsule. Our capsules have no destructor: one written
with ctypes would run Python code while an exception is being raised, or after the interpreter has
freed that code. Whoever makes one calls discard() later instead.
"""

from __future__ import annotations

import ctypes
import functools
from ctypes import c_char_p, c_int, c_uint32, c_void_p, py_object
from typing import Any, NamedTuple

from .abi import Error, library

kDLCPU, kDLCUDA = 1, 2
DLPACK_MAJOR_VERSION = 1


def _python_call(name: str, *types: Any) -> Any:
    """A prototype of our own, since others may set those of ctypes.pythonapi differently."""
    return ctypes.PYFUNCTYPE(*types)((name, ctypes.pythonapi))


_new = _python_call("PyCapsule_New", py_object, c_void_p, c_char_p, c_void_p)
_is_valid = _python_call("PyCapsule_IsValid", c_int, py_object, c_char_p)
_get_pointer = _python_call("PyCapsule_GetPointer", c_void_p, py_object, c_char_p)
_set_name = _python_call("PyCapsule_SetName", c_int, py_object, c_char_p)

# Adds a reference that the interpreter does not drop, even as it exits.
hold = _python_call("Py_IncRef", None, py_object)

_Deleter = ctypes.CFUNCTYPE(None, c_void_p)


class DLManagedTensor(ctypes.Structure):
    _fields_ = (("dl_tensor", c_void_p * 6), ("manager_ctx", c_void_p), ("deleter", _Deleter))


class DLManagedTensorVersioned(ctypes.Structure):
    _fields_ = (
        ("version", c_uint32 * 2),
        ("manager_ctx", c_void_p),
        ("deleter", _Deleter),
        ("flags", ctypes.c_uint64),
        ("dl_tensor", c_void_p * 6),
    )


class Form(NamedTuple):
    """One of DLPack's two forms."""

    name: bytes
    used_name: bytes
    suffix: str  # of the library's calls
    struct: type[ctypes.Structure]


UNVERSIONED = Form(b"dltensor", b"used_dltensor", "", DLManagedTensor)
VERSIONED = Form(
    b"dltensor_versioned", b"used_dltensor_versioned", "_versioned", DLManagedTensorVersioned
)

# A capsule does not copy its name.
hold((UNVERSIONED, VERSIONED))


@functools.cache
def is_supported(form: Form) -> bool:
    """Whether the library was built with the form. If not, it says so before it reads arguments."""
    try:
        getattr(library(), "uni20_dlpack_import" + form.suffix)(None, None, None, None)
    except Error as error:
        return error.status != "UNI20_ERROR_UNSUPPORTED"
    return True


def create(form: Form, managed: int | None) -> object:
    return _new(managed, form.name, None)


def peek(capsule: object) -> tuple[Form, int] | None:
    """The form and the address of the tensor, unless a consumer has taken it."""
    for form in (UNVERSIONED, VERSIONED):
        if _is_valid(capsule, form.name):
            return form, _get_pointer(capsule, form.name)
    return None


def mark_taken(capsule: object, form: Form) -> None:
    _set_name(capsule, form.used_name)


def discard(capsule: object) -> None:
    """Deletes the tensor in one of our capsules, unless a consumer has taken it."""
    if contents := peek(capsule):
        form, managed = contents
        mark_taken(capsule, form)
        form.struct.from_address(managed).deleter(managed)
