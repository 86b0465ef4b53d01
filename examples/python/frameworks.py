"""What differs between NumPy, PyTorch and CuPy. Their modules do the rest alike."""

from __future__ import annotations

import abc
import contextlib
import importlib
from typing import Any, NamedTuple

import uni20


class SideStream(NamedTuple):
    """One of a framework's own streams."""

    ours: uni20.Stream  # the same stream, as the library knows it
    theirs: Any


class Framework(abc.ABC):
    module_name: str
    device_name = "cuda"

    def __init__(self) -> None:
        self.xp: Any = importlib.import_module(self.module_name)

    @abc.abstractmethod
    def side_stream(self, device: uni20.Device) -> SideStream: ...

    @abc.abstractmethod
    def on(self, stream: SideStream) -> Any:
        """A context in which the stream is the framework's current one."""

    @abc.abstractmethod
    def upload(self, values: Any) -> Any:
        """A copy of a NumPy array, with no work left on it."""

    def is_writable(self, array: Any) -> bool:
        return True


class NumPy(Framework):
    """It has no streams: its work is over when its call returns."""

    module_name, device_name = "numpy", "host"

    def side_stream(self, device: uni20.Device) -> SideStream:
        return SideStream(device.create_stream(), None)

    def on(self, stream: SideStream) -> Any:
        return contextlib.nullcontext()

    def upload(self, values: Any) -> Any:
        return values.copy()

    def is_writable(self, array: Any) -> bool:
        return bool(array.flags.writeable)


class PyTorch(Framework):
    module_name = "torch"

    def side_stream(self, device: uni20.Device) -> SideStream:
        stream = self.xp.cuda.Stream()
        return SideStream(device.adopt_stream(stream.cuda_stream, stream), stream)

    def on(self, stream: SideStream) -> Any:
        return self.xp.cuda.stream(stream.theirs)

    def upload(self, values: Any) -> Any:
        array = self.xp.asarray(values, device="cuda")
        self.xp.cuda.synchronize()
        return array


class CuPy(Framework):
    module_name = "cupy"

    def side_stream(self, device: uni20.Device) -> SideStream:
        stream = self.xp.cuda.Stream(non_blocking=True)
        return SideStream(device.adopt_stream(stream.ptr, stream), stream)

    def on(self, stream: SideStream) -> Any:
        return stream.theirs

    def upload(self, values: Any) -> Any:
        array = self.xp.asarray(values)
        self.xp.cuda.runtime.deviceSynchronize()
        return array


FRAMEWORKS: dict[str, type[Framework]] = {"numpy": NumPy, "torch": PyTorch, "cupy": CuPy}
