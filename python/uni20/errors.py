"""The exceptions for the library's statuses."""

from __future__ import annotations

from typing import Any, NoReturn

import numpy as np


class Error(Exception):
    """A call of the library failed. `status` is a name such as "UNI20_ERROR_BUSY".

    The exception that is raised is also the built-in one that fits, such as ValueError.
    """

    status = ""


class GradientError(Error, RuntimeError):
    """A PyTorch tensor needs a gradient, which the library cannot record."""


class LinAlgError(Error, np.linalg.LinAlgError):
    """A matrix is singular, indefinite or not finite, or a solver did not converge."""

    result: Any = None  # the best estimates of a Krylov solver


class ArgumentError(Error, ValueError):
    """A shape, a string or an option is wrong."""


class BoundsError(Error, IndexError, ValueError):
    """An axis or an index is out of range."""


class DTypeError(Error, TypeError):
    """An element type is unsuitable."""


class SizeError(Error, OverflowError, ValueError):
    """A size exceeds 64 bits or a stated limit."""


class OutOfMemoryError(Error, MemoryError):
    """Host or device memory ran out."""


class UnsupportedError(Error, NotImplementedError):
    """This device or this build cannot do that."""


class FileError(Error, OSError):
    """A file is damaged, or cannot be read or written."""


class NotFoundError(Error, FileNotFoundError, KeyError):
    """There is no such file, or no such name in it."""


class StateError(Error, RuntimeError):
    """The state of a device, a stream or a tensor forbids the call."""


_STATUSES: dict[type[Error], str] = {
    LinAlgError: "NOT_FINITE NOT_CONVERGED SINGULAR NOT_POSITIVE_DEFINITE",
    ArgumentError: "NULL_ARGUMENT INVALID_ARGUMENT NEGATIVE_EXTENT RANK SHAPE MISALIGNED "
    "WRONG_DEVICE STALE READ_ONLY OVERLAP NOT_OWNER NEEDS_COPY",
    BoundsError: "OUT_OF_BOUNDS",
    DTypeError: "DTYPE",
    SizeError: "OVERFLOW",
    OutOfMemoryError: "OUT_OF_MEMORY",
    UnsupportedError: "UNSUPPORTED",
    FileError: "IO BAD_FILE",
    NotFoundError: "NOT_FOUND",
}
_CLASSES = {
    f"UNI20_ERROR_{name}": kind for kind, names in _STATUSES.items() for name in names.split()
}


def fail(status: str, message: bytes) -> NoReturn:
    """Raise the exception for a status's name."""
    error = _CLASSES.get(status, StateError)(message.decode(errors="replace"))
    error.status = status
    try:
        raise error
    finally:
        del error  # or the traceback's cycle would keep the caller's arrays until a collection
