from collections.abc import Callable
from typing import Any

# An array's dtype, address, shape and strides, the strides' unit, and whether it is conjugated and
# read-only. For a uni20.Tensor, its dtype and the address of its struct.
_Layout = tuple[Any, ...]

def loans_create(stream: int, wait: bool, owner: object, /) -> object:
    """Make what holds a call's arrays. Dropping it does what give_back() does."""

def borrow(loans: object, tensor: int, array: object, layout: _Layout, /) -> None:
    """Fill the uni20_tensor at an address, and keep the array."""

def give_back(loans: object, /) -> None:
    """Wait for the stream if that was asked for, end the buffers, and drop the arrays."""

def operator(slots: list[Any], /) -> bytes:
    """Return a uni20_operator that calls `slots[0](y, x)` with the bytes of two uni20_tensors.

    An exception goes to `slots[1]`, and ends the solver. Keep the list meanwhile.
    """

def einsum(
    stream: int,
    labels: str,
    layouts: list[_Layout],
    allocate: Callable[[tuple[int, ...], int], tuple[Any, _Layout]],
    wait: bool,
    /,
) -> Any:
    """Borrow the operands, contract them into a new array, and give them all back."""

def capsule_create(managed: int, versioned: bool, is_copy: bool, kept: object, /) -> object:
    """Make a capsule that owns an export. `kept` lives until the export ends."""

def capsule_peek(capsule: object, /) -> tuple[int, bool]:
    """Return the address of a capsule's tensor, and whether it has the versioned form."""

def capsule_mark_used(capsule: object, /) -> None:
    """Take the tensor over from a capsule."""
