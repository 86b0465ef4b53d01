"""Making symmetric tensors, looking into them, and their arithmetic."""

from __future__ import annotations

import numbers
import secrets
from collections.abc import Sequence
from typing import Any, NoReturn

import numpy as np

from .. import _dtypes, capi
from .._borrow import Call, as_number, borrow, finished
from .._device import Resource
from .._places import NUMPY, Array, Place, place_of
from . import _legs
from ._legs import Charge, Leg


class Tensor(Resource):
    """A symmetric tensor, from zeros(), random(), identity() or from_dense().

    `value` is what the calls of uni20.capi take.

    Tensors can be added, subtracted, negated, and multiplied or divided by a number. A sector that
    one term of a sum lacks counts as zero.
    """

    __array_ufunc__ = None  # NumPy's numbers then leave a product to __rmul__

    def __init__(self, place: Place) -> None:
        self.value, self._place = capi.uni20_sym_tensor(), place
        super().__init__(capi.uni20_sym_destroy, self.value)

    def _describe(self) -> capi.uni20_sym_shape:
        shape = capi.uni20_sym_shape()
        capi.uni20_sym_get_shape(shape, self.value)
        return shape

    @property
    def legs(self) -> tuple[Leg, ...]:
        """Its legs."""
        shape = self._describe()
        return tuple(map(_legs.read_leg, shape.legs[: shape.rank]))

    @property
    def charge(self) -> Charge:
        """In each block, the charges of the outgoing legs less those of the incoming ones."""
        shape = self._describe()
        return _legs.read_charge(shape.charge, _legs.read_symmetry(shape.symmetry))

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of its dense form."""
        shape = self._describe()
        return tuple(map(_legs.extent_of, shape.legs[: shape.rank]))

    @property
    def ndim(self) -> int:
        """The number of legs."""
        return self._describe().rank

    @property
    def dtype(self) -> np.dtype[Any]:
        """The element type."""
        capi.uni20_tensor_check(self.value.data)
        return _dtypes.NUMPY[self.value.data.dtype]

    def __repr__(self) -> str:
        if not self.value.id:
            return "<uni20.symmetric.Tensor, closed>"
        blocks = capi.uni20_sym_block_count(self.value)
        return (
            f"<uni20.symmetric.Tensor {self.dtype} {self.shape} of charge {self.charge}, "
            f"{blocks} blocks, for {self._place.name}>"
        )

    def __array__(self, *_: object, **__: object) -> NoReturn:
        raise TypeError("a symmetric tensor is not an array; call to_dense()")

    def item(self) -> Any:
        """Return the value of a tensor without legs, as a Python number."""
        if self.ndim:
            raise TypeError(f"a tensor with {self.ndim} legs is not a number")
        return self.to_dense().item()

    def __float__(self) -> float:
        return float(self.item())

    def __complex__(self) -> complex:
        return complex(self.item())

    def __deepcopy__(self, _: object) -> Tensor:
        return self.copy()

    def to_dense(self) -> Array:
        """Return an array with the blocks, and zeros elsewhere."""
        with begin(self) as call:
            array, dense = call.empty(self.shape)
            capi.uni20_sym_to_dense(call.stream, dense, self.value)
        return array

    def blocks(self) -> dict[tuple[Charge, ...], Array]:
        """Return a copy of each block, under its charge on each leg."""
        shape, block, found = self._describe(), capi.uni20_sym_block(), {}
        symmetry = _legs.read_symmetry(shape.symmetry)
        with begin(self) as call:
            for index in range(capi.uni20_sym_block_count(self.value)):
                capi.uni20_sym_get_block(block, self.value, index)
                charges = (
                    _legs.read_charge(each, symmetry) for each in block.charges[: shape.rank]
                )
                found[tuple(charges)] = call.copy(block.view)
        return found

    def copy(self, *, like: Array = None) -> Tensor:
        """Return a copy. With `like`, it is for arrays of that kind, and on that device."""
        result = Tensor(place_like(self if like is None else like))
        with Call(result._place) as call:
            capi.uni20_sym_copy(call.stream, result.value, self.value)
        return result

    def conj(self) -> Tensor:
        """Return the conjugate, whose legs have the other directions."""
        result = Tensor(self._place)
        with begin(self) as call:
            capi.uni20_sym_conjugate(call.stream, result.value, self.value)
        return result

    def astype(self, dtype: Any) -> Tensor:
        """Return a copy with another dtype. A complex tensor cannot become real."""
        with begin(self) as call:
            result = create(call, self._describe(), _dtypes.code_of(dtype))
            capi.uni20_convert(call.stream, result.value.data, self.value.data)
        return result

    def norm(self) -> Array:
        """Return the 2-norm of all the elements, as an array without axes."""
        with begin(self) as call:
            array, out = call.empty((), _dtypes.REAL[call.dtype])
            capi.uni20_norm(call.stream, out, self.value.data)
        return finished(array)

    def __mul__(self, factor: Any) -> Tensor:
        factor = factor.item() if isinstance(factor, Tensor) else as_number(factor)
        if not isinstance(factor, numbers.Complex):
            return NotImplemented
        real = isinstance(factor, numbers.Real)
        with begin(self) as call:
            result = self.astype(_dtypes.NUMPY[call.dtype if real else _dtypes.COMPLEX[call.dtype]])
            capi.uni20_scale(call.stream, result.value.data, complex(factor), result.value.data)
        return result

    __rmul__ = __mul__

    def __truediv__(self, divisor: Any) -> Tensor:
        return self.__mul__(1 / divisor)

    def __neg__(self) -> Tensor:
        return self * -1

    def _plus(self, sign: int, other: Tensor) -> Tensor:
        with begin(self, other) as call:
            a, b = aligned(call, self, other)
            result = a.copy() if a is self else a
            capi.uni20_axpby(call.stream, result.value.data, sign, b.value.data, 1)
        return result

    def __add__(self, other: Tensor) -> Tensor:
        return self._plus(+1, other) if isinstance(other, Tensor) else NotImplemented

    def __sub__(self, other: Tensor) -> Tensor:
        return self._plus(-1, other) if isinstance(other, Tensor) else NotImplemented


def begin(*tensors: Tensor) -> Call:
    """A call on the first tensor's place, with the tensors' common dtype."""
    for tensor in tensors:
        if not isinstance(tensor, Tensor):
            raise TypeError(f"expected a symmetric tensor, not {type(tensor).__name__}")
    return Call(tensors[0]._place, _dtypes.common([tensor.dtype for tensor in tensors]))


def as_dtype(tensor: Tensor, dtype: int) -> Tensor:
    return tensor if tensor.value.data.dtype == dtype else tensor.astype(_dtypes.NUMPY[dtype])


def create(call: Call, shape: capi.uni20_sym_shape, dtype: int) -> Tensor:
    result = Tensor(call.place)
    capi.uni20_sym_create(call.stream, result.value, dtype, shape)
    return result


def laid_out(call: Call, tensor: Tensor, shape: capi.uni20_sym_shape) -> Tensor:
    """A copy with the call's dtype and a shape that has all the tensor's sectors."""
    result, source = create(call, shape, call.dtype), as_dtype(tensor, call.dtype)
    view = capi.uni20_sym_view(result.value, result.value.data)
    capi.uni20_sym_copy(call.stream, view, source.value)
    return result


def aligned(call: Call, a: Tensor, b: Tensor) -> tuple[Tensor, Tensor]:
    """Two tensors with the values of these, whose data correspond element by element."""
    if capi.uni20_sym_same_shape(a.value, b.value):
        return as_dtype(a, call.dtype), as_dtype(b, call.dtype)
    # If the legs do not fit together, the copies say why.
    shape, legs = a._describe(), list(a.legs)
    for axis, (ours, theirs) in enumerate(zip(legs, b.legs)):
        if ours.symmetry == theirs.symmetry:
            sectors = ours.sectors
            sectors |= {charge: n for charge, n in theirs.sectors.items() if charge not in sectors}
            legs[axis] = Leg(ours.symmetry, sectors, ours.direction)
    shape.legs = [leg.value for leg in legs]
    return laid_out(call, a, shape), laid_out(call, b, shape)


def _shape(legs: Sequence[Leg], charge: Charge | None) -> capi.uni20_sym_shape:
    if not legs:
        raise ValueError("a new tensor needs at least one leg")
    shape = capi.uni20_sym_shape(rank=len(legs), legs=[leg.value for leg in legs])
    if charge is not None:
        shape.charge = _legs.write_charge(charge, legs[0].symmetry)
    return shape


def place_like(like: Array) -> Place:
    if isinstance(like, Tensor):
        return like._place
    return NUMPY if like is None else place_of(like)


def zeros(
    legs: Sequence[Leg], dtype: Any = "float64", *, charge: Charge | None = None, like: Array = None
) -> Tensor:
    """Make a tensor of zeros, for arrays such as `like`, or else for NumPy's."""
    with Call(place_like(like)) as call:
        return create(call, _shape(legs, charge), _dtypes.code_of(dtype))


def random(
    legs: Sequence[Leg],
    dtype: Any = "float64",
    *,
    seed: int | None = None,
    charge: Charge | None = None,
    like: Array = None,
) -> Tensor:
    """Make a tensor as zeros() does, of normal random numbers. By default the seed is fresh."""
    if seed is None:
        seed = secrets.randbits(64)
    result = Tensor(place_like(like))
    with Call(result._place) as call:
        code = _dtypes.code_of(dtype)
        capi.uni20_sym_random(call.stream, result.value, code, _shape(legs, charge), seed)
    return result


def identity(leg: Leg, dtype: Any = "float64", *, like: Array = None) -> Tensor:
    """Make the identity, whose legs are `leg` and its dual."""
    result = Tensor(place_like(like))
    with Call(result._place) as call:
        capi.uni20_sym_identity(call.stream, result.value, _dtypes.code_of(dtype), leg.value)
    return result


def from_dense(
    array: Array, legs: Sequence[Leg], *, charge: Charge | None = None, tolerance: float = 0
) -> Tensor:
    """Make a tensor from the allowed blocks of an array.

    No other element may exceed `tolerance` times the largest magnitude. math.inf skips that check.
    """
    with borrow(array) as call:
        result, shape = Tensor(call.place), _shape(legs, charge)
        capi.uni20_sym_from_dense(call.stream, result.value, shape, call.tensors[0], tolerance)
    return result
