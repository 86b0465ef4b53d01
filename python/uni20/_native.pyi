from collections.abc import Callable
from typing import Any

# An array's dtype, address, shape and strides, the strides' unit, and whether it is conjugated and
# read-only. For a uni20.Tensor, its dtype and the address of its struct.
_Layout = tuple[Any, ...]

def borrow(tensor: int, stream: int, layout: _Layout, /) -> int:
    """Fill the uni20_tensor at an address. Return the buffer to give back, or 0."""

def give_back(buffer: int, /) -> None:
    """End a borrowed buffer, without waiting for its work."""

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
