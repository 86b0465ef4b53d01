"""Devices and streams."""

from __future__ import annotations

import contextlib
import weakref
from collections.abc import Callable, Iterator
from ctypes import c_void_p

from . import capsule
from .abi import UNI20_DEVICE_CUDA, library


class Resource:
    """Something of the library's that close() or the garbage collector gives back."""

    def __init__(self, destroy: Callable[..., object], *arguments: object) -> None:
        self._finalizer = weakref.finalize(self, destroy, *arguments)

    def close(self) -> None:
        self._finalizer()


class Device:
    """An open device: "cuda[:N]", "host[:N]" or "auto". It stays open until it is closed."""

    def __init__(self, name: str) -> None:
        self.handle = c_void_p()
        library().uni20_device_open(self.handle, name.encode())
        self.name: str = library().uni20_device_name(self.handle).decode()
        self.is_gpu: bool = library().uni20_device_kind_of(self.handle) == UNI20_DEVICE_CUDA

    def create_stream(self) -> Stream:
        handle = c_void_p()
        library().uni20_stream_create(handle, self.handle)
        return Stream(self, handle)

    def adopt_stream(self, native: int, owner: object = None) -> Stream:
        """Uses another library's CUDA stream.

        An export needs its stream until the consumer lets go, which may be as the interpreter
        exits, and after this Device is closed if another has the same GPU open. So `owner`, the
        object that would destroy the stream, is kept for ever.
        """
        handle = c_void_p()
        library().uni20_stream_adopt(handle, self.handle, native)
        if owner is not None:
            capsule.hold(owner)
        return Stream(self, handle)

    def synchronize(self) -> None:
        """Waits for all work, and gives closed imports back to their producers."""
        library().uni20_device_synchronize(self.handle)

    def close(self) -> None:
        """The last close raises Error while a stream, a tensor or a consumer's array remains."""
        library().uni20_device_close(self.handle)
        self.handle.value = None


def _destroy_stream(handle: c_void_p) -> None:
    library().uni20_stream_destroy(handle)
    handle.value = None


class Stream(Resource):
    """A queue of work, from Device.create_stream() or Device.adopt_stream()."""

    def __init__(self, device: Device, handle: c_void_p) -> None:
        super().__init__(_destroy_stream, handle)
        self.device = device
        self._handle = handle

    @property
    def handle(self) -> c_void_p:
        # To the calls for DLPack, a null stream would mean that there is nothing to wait for.
        if not self._handle:
            raise ValueError("the stream has been closed")
        return self._handle

    @property
    def native(self) -> int | None:
        """The cudaStream_t; None on the host."""
        native: int | None = library().uni20_stream_native(self.handle)
        return native


@contextlib.contextmanager
def consumer_stream(device: Device, stream: int | None) -> Iterator[c_void_p | None]:
    """The library's stream for the `stream` of `__dlpack__`; None makes an export block."""
    if not device.is_gpu or stream == -1:
        yield None
        return
    # None and 1 both mean CUDA's legacy stream.
    with contextlib.closing(device.adopt_stream(stream or 1)) as adopted:
        yield adopted.handle
