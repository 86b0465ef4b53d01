"""Tensors in the library's own care, and their exchange with other libraries through DLPack."""

from __future__ import annotations

import ctypes
from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

import numpy as np

from . import _dtypes, _native, capi
from ._device import Resource, Stream, owner_of

_DLPACK_VERSION = (1, 0)
_DL_CPU, _DL_CUDA = 1, 2
_LEGACY_STREAM = 1


def _destroy_tensor(value: capi.uni20_tensor) -> None:
    if value.owner:
        capi.uni20_tensor_destroy(value)


class Tensor(Resource):
    """A tensor whose uses the library orders across streams, or a view of one.

    `value` is what the calls of uni20.capi take. Functions without a stream argument, such as
    uni20.einsum, work on the `stream` of their first tensor.
    """

    def __init__(
        self, stream: Stream, value: capi.uni20_tensor, base: Tensor | None = None
    ) -> None:
        super().__init__(_destroy_tensor, value)
        self.stream, self.device, self.value, self.base = stream, stream.device, value, base

    def __repr__(self) -> str:
        if not self.value.buffer.id:
            return "<uni20.Tensor, closed>"
        return f"<uni20.Tensor {self.dtype} {self.shape} on {self.device.name}>"

    @property
    def shape(self) -> tuple[int, ...]:
        """The length of each axis."""
        return tuple(self.value.extents[: self.value.rank])

    @property
    def ndim(self) -> int:
        """The number of axes."""
        return self.value.rank

    @property
    def dtype(self) -> np.dtype[Any]:
        """The element type."""
        capi.uni20_tensor_check(self.value)
        return _dtypes.NUMPY[self.value.dtype]

    def _view(self, value: capi.uni20_tensor) -> Tensor:
        capi.uni20_tensor_check(value)
        return Tensor(self.stream, value, self.base or self)

    def permute(self, *axes: int) -> Tensor:
        """Return a view whose axis i is axis `axes[i]`."""
        return self._view(capi.uni20_permute(self.value, len(axes), axes))

    def reverse(self, axis: int) -> Tensor:
        """Return a view in which one axis runs backwards."""
        return self._view(capi.uni20_reverse(self.value, axis))

    def conj(self) -> Tensor:
        """Return a view of the complex conjugates."""
        return self._view(capi.uni20_conj(self.value))

    def for_reading(self) -> Offer:
        """Return what another library's from_dlpack() takes. Its array holds a read lease."""
        return Offer(self, write=False)

    def for_writing(self) -> Offer:
        """The same with a write lease: the tensor is busy until that array is gone."""
        return Offer(self, write=True)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray[Any, Any]:
        if copy is False:
            raise ValueError("numpy.asarray copies a tensor; numpy.from_dlpack does not")
        array = np.empty(self.shape, self.dtype)
        capi.uni20_download(self.stream.handle, array, self.value)
        return np.asarray(array, dtype)

    def __dlpack__(self, **options: Any) -> object:
        return self.for_reading().__dlpack__(**options)

    def __dlpack_device__(self) -> tuple[int, int]:
        return (_DL_CUDA, self.device.ordinal) if self.device.is_gpu else (_DL_CPU, 0)


class Offer:
    """A tensor as the producer of DLPack's Python protocol."""

    def __init__(self, tensor: Tensor, *, write: bool) -> None:
        self._tensor, self._write = tensor, write

    def __dlpack_device__(self) -> tuple[int, int]:
        return self._tensor.__dlpack_device__()

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        if dl_device is not None and tuple(dl_device) != self.__dlpack_device__():
            raise BufferError(f"the tensor is on {self._tensor.device.name}, and is exported there")
        versioned = bool(capi.UNI20_WITH_DLPACK_VERSIONED and max_version and max_version[0] >= 1)
        if not (copy or _needs_copy(self._tensor.value)):
            return _export(self._tensor, stream, self._write, versioned, is_copy=False)
        if not copy and (self._write or copy is not None):
            raise BufferError(
                "a reversed or conjugated view is exported only as a copy, for reading"
            )
        tensor = self._tensor
        with tensor.device.create_stream() as own, empty(own, tensor.dtype, tensor.shape) as dense:
            capi.uni20_copy(own.handle, dense.value, tensor.value)
            return _export(dense, stream, True, versioned, is_copy=True)


def _needs_copy(view: capi.uni20_tensor) -> bool:
    """DLPack has no conjugation. PyTorch aborts on a negative stride, and may be any consumer."""
    axes = range(view.rank)
    return view.conjugate or any(view.strides[k] < 0 and view.extents[k] > 1 for k in axes)


def _export(
    tensor: Tensor, native: int | None, write: bool, versioned: bool, *, is_copy: bool
) -> object:
    export = getattr(
        capi, f"uni20_dlpack_export_{'write' if write else 'read'}{'_versioned' * versioned}"
    )
    managed, owner = ctypes.c_void_p(), None
    if not tensor.device.is_gpu or native == -1:
        export(managed, tensor.value, None)
    else:
        native = native or _LEGACY_STREAM
        owner = owner_of(native)
        with tensor.device.adopt_stream(native) as consumer:
            export(managed, tensor.value, consumer.handle)
    return _native.capsule_create(managed.value or 0, versioned, is_copy, owner)


def empty(stream: Stream, dtype: Any, shape: Sequence[int]) -> Tensor:
    """Make a row-major tensor on the stream's device. Its elements are uninitialised."""
    value = capi.uni20_tensor()
    capi.uni20_tensor_create(
        value, stream.handle, _dtypes.code_of(dtype), len(shape), tuple(shape), capi.UNI20_ROW_MAJOR
    )
    return Tensor(stream, value)


def copy(stream: Stream, dst: Tensor, src: Tensor) -> None:
    """Compute `dst = src` on a stream, for any two views of one dtype and shape."""
    capi.uni20_copy(stream.handle, dst.value, src.value)


def _ask_for_capsule(array: Any, stream: int | None) -> object:
    if capi.UNI20_WITH_DLPACK_VERSIONED:
        try:
            return array.__dlpack__(stream=stream, max_version=_DLPACK_VERSION)
        except TypeError:  # a producer from before DLPack 1.0
            pass
    return array.__dlpack__(stream=stream)


def _writable_alias(array: np.ndarray[Any, Any]) -> np.ndarray[Any, Any]:
    """NumPy will not export a read-only array in the unversioned form, which has no such flag."""
    interface = {**array.__array_interface__, "data": (array.ctypes.data, False)}
    return np.asarray(SimpleNamespace(__array_interface__=interface, keeps_alive=array))


def from_dlpack(stream: Stream, array: Any) -> Tensor:
    """Make a tensor over another library's array, which that library must leave alone meanwhile.

    On a GPU the producer makes `stream` wait for its current stream, unless the two are one. Work
    on the tensor then follows `stream`, on whichever stream it is. A read-only array gives a
    read-only tensor.
    """
    if getattr(array, "is_neg", bool)():
        raise BufferError("DLPack cannot express a lazily negated tensor; call resolve_neg()")
    read_only = isinstance(array, np.ndarray) and not array.flags.writeable
    native = (stream.native or _LEGACY_STREAM) if stream.device.is_gpu else None
    capsule = _ask_for_capsule(_writable_alias(array) if read_only else array, native)
    managed, versioned = _native.capsule_peek(capsule)
    value = capi.uni20_tensor()
    # If this raises, the capsule's own destructor still deletes the tensor.
    (capi.uni20_dlpack_import_versioned if versioned else capi.uni20_dlpack_import)(
        value, stream.device.handle, managed, stream.handle if stream.device.is_gpu else None
    )
    _native.capsule_mark_used(capsule)
    value.read_only |= read_only
    return Tensor(stream, value)
