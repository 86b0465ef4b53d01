"""Checkpoints: named arrays, symmetric tensors and attributes in an HDF5 file.

    with uni20.checkpoint.create("run.h5") as file:
        file.save("mps/7", tensor)
        file.set_attribute("sweep", 12)

    with uni20.checkpoint.open("run.h5") as file:
        tensor, sweep = file.load("mps/7"), file.get_attribute("sweep")

docs/checkpoints.md has the rules and the file's layout.
"""

from __future__ import annotations

import contextlib
import ctypes
import os
import threading
from typing import Any

from . import capi
from ._borrow import Call, as_number, borrow, require_exact
from ._device import Resource
from ._places import Array
from .errors import DTypeError
from .symmetric import _tensor as symmetric

__all__ = ["Reader", "Writer", "create", "open"]


def _close(handle: capi.uni20_checkpoint, lock: threading.Lock) -> None:
    with lock:
        try:
            capi.uni20_checkpoint_close(handle)
        finally:
            handle.value = None


class _File(Resource):
    def __init__(self) -> None:
        self._handle, self._lock = capi.uni20_checkpoint(), threading.Lock()
        super().__init__(_close, self._handle, self._lock)

    def _turn(self) -> threading.Lock:
        """Only one thread at a time may use a checkpoint."""
        if not self._handle:
            raise ValueError("the checkpoint has been closed")
        return self._lock


class Writer(_File):
    """A new file. A `with` block commits it, unless an exception ends the block."""

    _committed = False

    def save(self, name: str, tensor: Any) -> None:
        """Add an array or a symmetric tensor. A `/` in the name separates groups."""
        if isinstance(tensor, symmetric.Tensor):
            with self._turn(), symmetric.begin(tensor) as call:
                capi.uni20_checkpoint_save_sym(call.stream, self._handle, name, tensor.value)
        else:
            require_exact(tensor)
            with self._turn(), borrow(tensor) as call:
                capi.uni20_checkpoint_save(call.stream, self._handle, name, call.tensors[0])

    def set_attribute(self, name: str, value: float | str) -> None:
        """Set an attribute to an integer, a real number or a text."""
        value = as_number(value)
        if not isinstance(value, (str, int, float)):
            raise TypeError(f"an attribute is an integer, a real number or a text, not {value!r}")
        with self._turn():
            if isinstance(value, str):
                capi.uni20_checkpoint_set_text(self._handle, name, value)
            elif isinstance(value, int):
                capi.uni20_checkpoint_set_integer(self._handle, name, value)
            else:
                capi.uni20_checkpoint_set_real(self._handle, name, value)

    def commit(self) -> None:
        """Flush the file, and replace the old one in one step. close() alone leaves the old one."""
        with self._turn():
            capi.uni20_checkpoint_commit(self._handle)
            self._committed = True

    def __exit__(self, *failure: object) -> None:
        try:
            if failure[0] is None and self._handle and not self._committed:
                self.commit()
        finally:
            self.close()


class Reader(_File):
    """A file that is open for reading. A missing name raises KeyError."""

    def load(self, name: str, *, like: Array = None) -> Any:
        """Read an array or a symmetric tensor, for arrays such as `like`, or else for NumPy's."""
        with self._turn(), Call(symmetric.place_like(like)) as call:
            try:
                dense, order = capi.uni20_tensor(), capi.UNI20_ROW_MAJOR
                capi.uni20_checkpoint_load(call.stream, dense, self._handle, name, order)
            except DTypeError:
                with contextlib.suppress(DTypeError):
                    result = symmetric.Tensor(call.place)
                    capi.uni20_checkpoint_load_sym(call.stream, result.value, self._handle, name)
                    return result
                raise
            return call.take(dense)

    def get_attribute(self, name: str) -> int | float | str:
        """Read an attribute."""
        integer, real, text = ctypes.c_int64(), ctypes.c_double(), capi.uni20_checkpoint_text()
        with self._turn():
            with contextlib.suppress(DTypeError):
                capi.uni20_checkpoint_get_integer(integer, self._handle, name)
                return integer.value
            with contextlib.suppress(DTypeError):
                capi.uni20_checkpoint_get_real(real, self._handle, name)
                return real.value
            capi.uni20_checkpoint_get_text(text, self._handle, name)
            return os.fsdecode(text.text)


def create(path: str | os.PathLike[str]) -> Writer:
    """Begin a new file, which replaces the one at `path` only when it is committed."""
    file = Writer()
    capi.uni20_checkpoint_create(file._handle, path)
    return file


def open(path: str | os.PathLike[str]) -> Reader:
    """Open a checkpoint, or any other HDF5 file. A missing one raises FileNotFoundError."""
    file = Reader()
    capi.uni20_checkpoint_open(file._handle, path)
    return file
