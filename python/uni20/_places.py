"""What differs between the arrays of NumPy, PyTorch, CuPy and this library.

A *place* is one of those libraries on one device. PyTorch and CuPy are never imported here: a
caller who has one of their arrays has imported them already.
"""

from __future__ import annotations

import abc
import ctypes
import functools
import math
import sys
import threading
from collections import OrderedDict
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from . import _dtypes, _tensor, capi
from ._device import Device, Stream
from ._tensor import Tensor
from .errors import GradientError

Array = Any
Layout = tuple[Any, ...]  # see _native.pyi

HOST = -1
_KEPT_STREAMS = 32


class _HostStreams(threading.local):
    """A stream for each thread, so that one thread does not wait for another's work."""

    def __init__(self) -> None:
        self.stream: Stream | None = None

    def current(self) -> Stream:
        if self.stream is None:
            self.stream = _open("host").create_stream()
        return self.stream


class _GpuStreams:
    """The adoptions of one GPU's recent streams, which keep their workspaces between calls."""

    def __init__(self, ordinal: int) -> None:
        self._device = _open(f"cuda:{ordinal}")
        self._default = self._device.adopt_stream(0)
        self._recent: OrderedDict[int | None, Stream] = OrderedDict()
        self._lock = threading.Lock()

    def adopt(self, native: int, find_owner: Callable[[], object]) -> Stream:
        """A stream without an owner to hold may be destroyed at any time, so it is not kept."""
        if not native:
            return self._default
        # An address may name a new stream by now, which only another adoption tells.
        handle = capi.uni20_stream()
        capi.uni20_stream_adopt(handle, self._device.handle, native)
        with self._lock:
            if stream := self._recent.get(handle.value):
                capi.uni20_stream_destroy(handle)
                self._recent.move_to_end(handle.value)
                return stream
            owner = find_owner()
            stream = Stream(self._device, handle, owner)
            if owner is not None:
                self._recent[handle.value] = stream
            if len(self._recent) > _KEPT_STREAMS:
                self._recent.popitem(last=False)
            return stream


def _open(name: str) -> Device:
    return _devices.get(name) or _devices.setdefault(name, Device(name))


def empty_cache() -> None:
    """Return to the system the memory that the library keeps for reuse on the arrays' devices."""
    for device in list(_devices.values()):
        capi.uni20_device_trim(device.handle)


_devices: dict[str, Device] = {}
_gpu_streams = functools.cache(_GpuStreams)
_host_streams = _HostStreams()


class Place(abc.ABC):
    """One array library on one device."""

    name: str
    device = HOST  # or a GPU's ordinal
    waits = True  # whether the library takes work to be over when a call returns

    @abc.abstractmethod
    def stream(self) -> Stream:
        """The stream that orders the library's own work now."""

    @abc.abstractmethod
    def layout(self, array: Array) -> Layout | None:
        """An array's layout, or None unless it is from here and can be used as it is."""

    @abc.abstractmethod
    def empty(self, shape: Sequence[int], dtype: int) -> tuple[Array, Layout]:
        """A new row-major array, and its layout."""

    @abc.abstractmethod
    def convert(self, array: Array, dtype: int) -> Array:
        """A copy that has a layout, of an array from here or of a NumPy array."""

    def permute(self, array: Array, axes: Sequence[int]) -> Array:
        return array.transpose(axes)

    def narrow(self, array: Array, axis: int, extent: int) -> Array:
        """A view of the first indices of one axis."""
        return array[(slice(None),) * axis + (slice(extent),)]

    def assign(self, target: Array, source: Array) -> None:
        target[...] = source

    def mark_written(self, array: Array) -> None:  # noqa: B027
        """Tell the library that one of its arrays has changed."""


class NumPy(Place):
    name = "NumPy"

    def stream(self) -> Stream:
        return _host_streams.current()

    def layout(self, array: Array) -> Layout | None:
        if not isinstance(array, np.ndarray) or not (dtype := _dtypes.CODES.get(array.dtype)):
            return None
        if type(array) is not np.ndarray:
            place_of(array)  # refuses a masked array
        address, strides, size = array.ctypes.data, array.strides, array.itemsize
        if array.size and math.gcd(address, *strides) % size:
            return None
        return dtype, address, array.shape, strides, size, False, not array.flags.writeable

    def empty(self, shape: Sequence[int], dtype: int) -> tuple[Array, Layout]:
        array = np.empty(shape, _dtypes.NUMPY[dtype])
        return array, (dtype, array.ctypes.data, array.shape, array.strides, array.itemsize, 0, 0)

    def convert(self, array: Array, dtype: int) -> Array:
        return np.array(array, _dtypes.NUMPY[dtype])


class PyTorch(Place):
    def __init__(self, device: Any) -> None:
        if device.type not in ("cpu", "cuda"):
            raise TypeError(f"a PyTorch tensor must be on the CPU or a CUDA GPU, not on {device}")
        torch = self._torch = sys.modules["torch"]
        self.name, self._device = f"PyTorch on {device}", device
        self._dtypes = {code: getattr(torch, dtype.name) for code, dtype in _dtypes.NUMPY.items()}
        self._codes = {
            self._dtypes[code]: (code, dtype.itemsize) for code, dtype in _dtypes.NUMPY.items()
        }
        self._forward = torch.autograd.forward_ad
        self._is_tracing = getattr(torch._C, "_is_tracing", torch.jit.is_tracing)
        if device.type == "cuda":
            self.device, self.waits = device.index, False
            self._streams = _gpu_streams(device.index)
            # The public call builds a Python object, which takes as long as a kernel's launch.
            self._current: Callable[[int], int] = getattr(
                torch._C,
                "_cuda_getCurrentRawStream",
                lambda index: torch.cuda.current_stream(index).cuda_stream,
            )

    def stream(self) -> Stream:
        if self.waits:
            return _host_streams.current()
        return self._streams.adopt(self._current(self.device), self._stream_owner)

    def _stream_owner(self) -> object:
        # PyTorch never destroys its own streams. It knows an external one by its address.
        current = self._torch.cuda.current_stream(self.device)
        return None if current.stream_id == current.cuda_stream else current

    def _refuse_gradient(self, array: Array) -> None:
        if (array.requires_grad and self._torch.is_grad_enabled()) or (
            self._forward.unpack_dual(array).tangent is not None
        ):
            raise GradientError(
                "a tensor needs a gradient, which uni20 does not record; use PyTorch's own "
                "function, or call under torch.no_grad(), or pass tensor.detach()"
            )

    def layout(self, array: Array) -> Layout | None:
        if not isinstance(array, self._torch.Tensor) or array.device != self._device:
            return None
        if self._is_tracing():
            raise RuntimeError("torch.jit.trace cannot record the calls of uni20")
        if array.requires_grad or getattr(self._forward, "_current_level", 0) >= 0:
            self._refuse_gradient(array)
        dtype, size = self._codes.get(array.dtype, (0, 1))
        address = array.data_ptr()
        if not dtype or address % size or array.is_neg():
            return None
        return dtype, address, array.shape, array.stride(), 1, array.is_conj(), False

    def empty(self, shape: Sequence[int], dtype: int) -> tuple[Array, Layout]:
        array = self._torch.empty(shape, dtype=self._dtypes[dtype], device=self._device)
        return array, (dtype, array.data_ptr(), tuple(shape), array.stride(), 1, False, False)

    def convert(self, array: Array, dtype: int) -> Array:
        if isinstance(array, np.ndarray):
            return self._torch.from_numpy(np.array(array, _dtypes.NUMPY[dtype])).to(self._device)
        return self.empty(array.shape, dtype)[0].copy_(array)

    def permute(self, array: Array, axes: Sequence[int]) -> Array:
        return array.permute(axes)

    def mark_written(self, array: Array) -> None:
        # A backward pass that has saved the tensor then refuses it, instead of being wrong.
        if not array.is_inference():
            self._torch.autograd.graph.increment_version(array)


class CuPy(Place):
    waits = False

    def __init__(self, device: int) -> None:
        self._cupy = sys.modules["cupy"]
        self.name, self.device = f"CuPy on cuda:{device}", device
        self._streams = _gpu_streams(device)

    def stream(self) -> Stream:
        current = self._cupy.cuda.get_current_stream(self.device)
        external = getattr(self._cupy.cuda, "ExternalStream", ())
        return self._streams.adopt(
            current.ptr, lambda: None if isinstance(current, external) else current
        )

    def layout(self, array: Array) -> Layout | None:
        if not isinstance(array, self._cupy.ndarray) or array.data.device_id != self.device:
            return None
        dtype, address, size = _dtypes.CODES.get(array.dtype), array.data.ptr, array.itemsize
        if not dtype or (array.size and math.gcd(address, *array.strides) % size):
            return None
        return dtype, address, array.shape, array.strides, size, False, False

    def empty(self, shape: Sequence[int], dtype: int) -> tuple[Array, Layout]:
        with self._cupy.cuda.Device(self.device):
            array = self._cupy.empty(shape, _dtypes.NUMPY[dtype])
        return array, (dtype, array.data.ptr, array.shape, array.strides, array.itemsize, 0, 0)

    def _aligned(self, array: Array) -> Array:
        """CuPy's kernels fault on a misaligned element, so such an array is copied as bytes."""
        if math.gcd(array.data.ptr, *array.strides) % array.itemsize == 0:
            return array
        shape, strides = (*array.shape, array.itemsize), (*array.strides, 1)
        as_bytes = self._cupy.ndarray(shape, np.uint8, array.data, strides)
        return as_bytes.copy(order="C").view(array.dtype).reshape(array.shape)

    def convert(self, array: Array, dtype: int) -> Array:
        with self._cupy.cuda.Device(self.device):
            if not isinstance(array, np.ndarray):
                array = self._aligned(array)
            return self._cupy.array(array, _dtypes.NUMPY[dtype])


class Ours(Place):
    """The Tensors of one device. Their leases order the work, so any stream will do."""

    waits = False

    def __init__(self, stream: Stream) -> None:
        self.name, self._stream = f"uni20 on {stream.device.name}", stream
        self.device = stream.device.ordinal if stream.device.is_gpu else HOST

    def stream(self) -> Stream:
        return self._stream

    def layout(self, array: Array) -> Layout | None:
        if not isinstance(array, Tensor):
            return None
        return array.value.dtype, ctypes.addressof(array.value)

    def empty(self, shape: Sequence[int], dtype: int) -> tuple[Array, Layout]:
        array = _tensor.empty(self._stream, _dtypes.NUMPY[dtype], shape)
        return array, (dtype, ctypes.addressof(array.value))

    def convert(self, array: Array, dtype: int) -> Array:
        result = self.empty(array.shape, dtype)[0]
        if isinstance(array, np.ndarray):
            values = np.array(array, _dtypes.NUMPY[dtype], order="C")
            capi.uni20_upload(self._stream.handle, result.value, values)
        else:
            self.assign(result, array)
        return result

    def permute(self, array: Array, axes: Sequence[int]) -> Array:
        return array.permute(*axes)

    def narrow(self, array: Array, axis: int, extent: int) -> Array:
        return array._view(capi.uni20_slice(array.value, axis, 0, extent, 1))

    def assign(self, target: Array, source: Array) -> None:
        capi.uni20_convert(self._stream.handle, target.value, source.value)


NUMPY = NumPy()
_pytorch = functools.cache(PyTorch)
_cupy = functools.cache(CuPy)


@functools.cache
def _finder(kind: type) -> Callable[[Array], Place]:
    if (masked := sys.modules.get("numpy.ma")) and issubclass(kind, masked.MaskedArray):
        raise TypeError("a masked array would lose its mask; pass array.filled()")
    if issubclass(kind, (np.ndarray, np.generic, int, float, complex, list, tuple)):
        return lambda _: NUMPY
    if issubclass(kind, Tensor):
        return lambda array: Ours(array.stream)
    if (torch := sys.modules.get("torch")) and issubclass(kind, torch.Tensor):
        return lambda array: _pytorch(array.device)
    if (cupy := sys.modules.get("cupy")) and issubclass(kind, cupy.ndarray):
        return lambda array: _cupy(array.data.device_id)
    raise TypeError(
        f"expected an array of NumPy, PyTorch, CuPy or uni20, not {kind.__module__}.{kind.__name__}"
    )


def place_of(array: Array) -> Place:
    """Where an array is. Numbers and lists count as NumPy's."""
    return _finder(array.__class__)(array)
