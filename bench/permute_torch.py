"""Times PyTorch's permuted copies. A question is like `c128 2,3,4 2,0,1`: dtype, extents, axes.

It does what bench/permute.c does: one copy into an output that exists, conjugating complex types.
"""

import functools

import torch
from torch_timing import DTYPES, sample_seconds, serve


@functools.lru_cache(maxsize=1)
def operands(dtype: str, extents: str, axes: str) -> tuple[torch.Tensor, torch.Tensor]:
    """Return the output and the view to copy."""
    shape, order = ([int(item) for item in field.split(",")] for field in (extents, axes))
    view = torch.rand(shape, dtype=DTYPES[dtype], device="cuda").permute(order).conj()
    return torch.empty(view.shape, dtype=view.dtype, device="cuda"), view


def time_copy(dtype: str, extents: str, axes: str) -> float:
    """Take one sample."""
    target, view = operands(dtype, extents, axes)
    return sample_seconds(lambda: target.copy_(view))


if __name__ == "__main__":
    serve(time_copy)
