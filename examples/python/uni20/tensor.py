"""Tensors, and their exchange with other libraries through DLPack."""

from __future__ import annotations

import sys
import weakref
from collections.abc import Sequence
from ctypes import c_int, c_int64, c_void_p
from types import SimpleNamespace
from typing import Any

from . import abi, capsule
from .abi import library
from .device import Device, Resource, Stream, consumer_stream

DTYPES = {
    "float32": abi.UNI20_F32,
    "float64": abi.UNI20_F64,
    "complex64": abi.UNI20_C64,
    "complex128": abi.UNI20_C128,
}


def _destroy_tensor(value: abi.uni20_tensor) -> None:
    if value.owner:
        library().uni20_tensor_destroy(value)


class Tensor(Resource):
    """A tensor, or a view that keeps its `base` from being collected."""

    def __init__(self, device: Device, value: abi.uni20_tensor, base: Tensor | None = None) -> None:
        super().__init__(_destroy_tensor, value)
        self.device, self.value, self.base = device, value, base

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.value.extents[: self.value.rank])

    @property
    def dtype(self) -> str:
        return {code: name for name, code in DTYPES.items()}[self.value.dtype]

    def _view(self, value: abi.uni20_tensor) -> Tensor:
        library().uni20_tensor_check(value)
        return Tensor(self.device, value, self)

    def permute(self, *axes: int) -> Tensor:
        return self._view(
            library().uni20_permute(self.value, len(axes), (c_int * len(axes))(*axes))
        )

    def reverse(self, axis: int) -> Tensor:
        return self._view(library().uni20_reverse(self.value, axis))

    def conj(self) -> Tensor:
        return self._view(library().uni20_conj(self.value))

    def for_reading(self) -> Offer:
        """What to give another library's from_dlpack(). Its array holds a read lease."""
        return Offer(self, "read")

    def for_writing(self) -> Offer:
        """The same with a write lease: the tensor is busy until that array is gone."""
        return Offer(self, "write")


class Offer:
    """DLPack's Python protocol. A capsule that no consumer has taken ends with its offer."""

    def __init__(self, tensor: Tensor, mode: str) -> None:
        self._tensor, self._mode = tensor, mode

    def __dlpack_device__(self) -> tuple[int, int]:
        device = self._tensor.device
        if device.is_gpu:
            return capsule.kDLCUDA, int(device.name.partition(":")[2])
        return capsule.kDLCPU, 0

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        if copy or dl_device not in (None, self.__dlpack_device__()):
            raise BufferError("a tensor is exported where it is, and never copied")
        form = capsule.UNVERSIONED
        understood = max_version is not None and max_version[0] >= capsule.DLPACK_MAJOR_VERSION
        if understood and capsule.is_supported(capsule.VERSIONED):
            form = capsule.VERSIONED
        export = getattr(library(), f"uni20_dlpack_export_{self._mode}{form.suffix}")
        managed = c_void_p()
        with consumer_stream(self._tensor.device, stream) as consumer:
            export(managed, self._tensor.value, consumer)
        made = capsule.create(form, managed.value)
        weakref.finalize(self, capsule.discard, made)
        return made


def empty(stream: Stream, dtype: str, shape: Sequence[int]) -> Tensor:
    """A new row-major tensor. `dtype` is one of DTYPES."""
    value = abi.uni20_tensor()
    extents = (c_int64 * len(shape))(*shape)
    library().uni20_tensor_create(
        value, stream.handle, DTYPES[dtype], len(shape), extents, abi.UNI20_ROW_MAJOR
    )
    return Tensor(stream.device, value)


def _ask_for_capsule(array: Any, stream: int | None) -> object:
    if capsule.is_supported(capsule.VERSIONED):
        try:
            return array.__dlpack__(stream=stream, max_version=(capsule.DLPACK_MAJOR_VERSION, 0))
        except TypeError:  # a producer from before DLPack 1.0
            pass
    return array.__dlpack__(stream=stream)


def _writable_alias(array: Any) -> Any:
    """For a read-only NumPy array, one over the same memory that is not marked so; else None.

    NumPy will not export a read-only array in DLPack's unversioned form, which has no such flag.
    """
    numpy = sys.modules.get("numpy")
    if not numpy or not isinstance(array, numpy.ndarray) or array.flags.writeable:
        return None
    interface = {**array.__array_interface__, "data": (array.ctypes.data, False)}
    return numpy.asarray(SimpleNamespace(__array_interface__=interface, keeps_alive=array))


def from_dlpack(stream: Stream, array: Any) -> Tensor:
    """A tensor over another library's array, which that library must leave alone meanwhile.

    On a GPU the producer makes `stream` wait for its current stream, unless the two are one. Work
    on the tensor then follows `stream`, on whichever stream it is. A read-only array gives a
    read-only tensor.
    """
    alias = None
    try:
        given = _ask_for_capsule(array, stream.native)
    except BufferError:
        if (alias := _writable_alias(array)) is None:
            raise
        given = _ask_for_capsule(alias, stream.native)
    contents = capsule.peek(given)
    if not contents:
        raise BufferError("__dlpack__ gave no capsule, or one that has been used")
    form, managed = contents
    value = abi.uni20_tensor()
    # If this raises, the capsule's own destructor still deletes the tensor.
    getattr(library(), "uni20_dlpack_import" + form.suffix)(
        value, stream.device.handle, managed, stream.handle if stream.device.is_gpu else None
    )
    capsule.mark_taken(given, form)
    value.read_only |= alias is not None
    return Tensor(stream.device, value)
