"""Prints PyTorch's seconds for each permuted copy in a file: a line for each case and type.

It does what bench/permute.c does: one copy into an output that exists, conjugating complex types.
"""

import sys

import torch
from torch_timing import median_seconds, read_cases

DTYPES = (torch.float32, torch.float64, torch.complex64, torch.complex128)
SAMPLES = 5


def time_copy(extents: list[int], axes: list[int], dtype: torch.dtype) -> float:
    """Return the median time of one copy."""
    view = torch.rand(extents, dtype=dtype, device="cuda").permute(axes).conj()
    target = torch.empty(view.shape, dtype=dtype, device="cuda")
    return median_seconds(lambda: target.copy_(view), SAMPLES)


def main() -> None:
    """Time the cases of the file named on the command line."""
    for fields in read_cases(sys.argv[1]):
        extents, axes = ([int(item) for item in field.split(",")] for field in fields)
        for dtype in DTYPES:
            print(time_copy(extents, axes, dtype))


if __name__ == "__main__":
    main()
