"""Devices and streams."""

from __future__ import annotations

import sys
import weakref
from collections.abc import Callable
from typing import Any, TypeVar

from . import capi

_Self = TypeVar("_Self", bound="Resource")


class Resource:
    """Something of the library's that close(), a `with` block or the garbage collector ends."""

    def __init__(self, destroy: Callable[..., object], *arguments: object) -> None:
        self._finalizer = finalize(self, destroy, *arguments)

    def close(self) -> None:
        """Give it back now. Closing twice is harmless."""
        self._finalizer()

    def __enter__(self: _Self) -> _Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __reduce__(self) -> Any:
        raise TypeError(f"a {type(self).__name__} cannot be pickled or copied in this way")


def finalize(
    owner: object, destroy: Callable[..., object], *arguments: object
) -> Callable[[], object]:
    """Call `destroy` once, when the owner is collected or the result is called."""
    finalizer = weakref.finalize(owner, _destroy, destroy, *arguments)
    finalizer.atexit = False  # other exit handlers may still use it, and the process's end frees it
    return finalizer


def _destroy(destroy: Callable[..., object], *arguments: object) -> None:
    try:
        destroy(*arguments)
    except RuntimeError as error:
        # What the child of a fork inherits is its parent's to destroy.
        if getattr(error, "status", "") != "UNI20_ERROR_FORKED":
            raise


class Device:
    """An open device: "cuda[:N]", "host[:N]" or "auto". It stays open until it is closed."""

    def __init__(self, name: str) -> None:
        self.handle = capi.uni20_device()
        capi.uni20_device_open(self.handle, name)
        self.name = capi.uni20_device_name(self.handle).decode()
        self.is_gpu = capi.uni20_device_kind_of(self.handle) == capi.UNI20_DEVICE_CUDA
        self.ordinal = int(self.name.partition(":")[2])

    def __repr__(self) -> str:
        return f"uni20.Device({self.name!r})"

    def create_stream(self) -> Stream:
        """Make a stream of the library's own."""
        handle = capi.uni20_stream()
        capi.uni20_stream_create(handle, self.handle)
        return Stream(self, handle, None)

    def adopt_stream(self, native: int, owner: object = None) -> Stream:
        """Use another library's CUDA stream.

        `owner` is the object that would destroy the stream, such as a cupy.cuda.Stream. It is kept
        until the result is closed or collected, and the exports to that stream have ended.
        """
        handle = capi.uni20_stream()
        capi.uni20_stream_adopt(handle, self.handle, native)
        return Stream(self, handle, owner)

    def synchronize(self) -> None:
        """Wait for all work, and give closed imports back to their producers."""
        capi.uni20_device_synchronize(self.handle)

    def close(self) -> None:
        """Undo the opening. The last close raises while a stream, tensor or export remains."""
        capi.uni20_device_close(self.handle)
        self.handle.value = None


# The owners of the adopted streams that are open, by the identity of our handles.
_owners: dict[int, tuple[int | None, object]] = {}


def _destroy_stream(handle: capi.uni20_stream) -> None:
    try:
        capi.uni20_stream_destroy(handle)
    finally:
        handle.value = None
        _owners.pop(id(handle), None)


class Stream(Resource):
    """A queue of work, from Device.create_stream() or Device.adopt_stream()."""

    def __init__(self, device: Device, handle: capi.uni20_stream, owner: object) -> None:
        super().__init__(_destroy_stream, handle)
        self.device = device
        self._handle = handle
        if owner is not None:
            _owners[id(handle)] = (self.native, owner)

    @property
    def handle(self) -> capi.uni20_stream:
        """What the calls of uni20.capi take."""
        # To the calls for DLPack, a null stream would mean that there is nothing to wait for.
        if not self._handle:
            raise ValueError("the stream has been closed")
        return self._handle

    @property
    def native(self) -> int | None:
        """The cudaStream_t, or None on the host."""
        return capi.uni20_stream_native(self.handle)

    def synchronize(self) -> None:
        """Wait for the work submitted so far."""
        capi.uni20_stream_synchronize(self.handle)


def owner_of(native: int) -> object:
    """The object that keeps a CUDA stream alive, or None if none is known."""
    cupy = sys.modules.get("cupy")
    if cupy and (current := cupy.cuda.get_current_stream()).ptr == native:
        return current
    return next((owner for stream, owner in list(_owners.values()) if stream == native), None)
