"""Prints torch.einsum's seconds for each contraction in a file, for f64 and then c128.

Each gets two lines: the time to a row-major result, which is what bench/contract.c makes, and the
time to a result in whatever layout einsum leaves it.
"""

import sys

import torch
from torch_timing import median_seconds, read_cases

DTYPES = (torch.float64, torch.complex128)
SAMPLES = 9


def make_operand(labels: str, extents: dict[str, int], dtype: torch.dtype) -> torch.Tensor:
    """Return a row-major tensor of normal values, conjugated lazily if its labels end in a star."""
    shape = [extents[label] for label in labels.rstrip("*")]
    tensor = torch.randn(shape, dtype=dtype, device="cuda")
    return tensor.conj() if labels.endswith("*") else tensor


def print_times(labels: str, extents: dict[str, int], dtype: torch.dtype) -> None:
    """Time one case and type."""
    a, b = (make_operand(part, extents, dtype) for part in labels.partition("->")[0].split(","))
    equation = labels.replace("*", "")
    print(median_seconds(lambda: torch.einsum(equation, a, b).contiguous(), SAMPLES))
    print(median_seconds(lambda: torch.einsum(equation, a, b), SAMPLES))


def main() -> None:
    """Time the cases of the file named on the command line."""
    for labels, sizes in read_cases(sys.argv[1]):
        extents = {item[0]: int(item[2:]) for item in sizes.split(",")}
        for dtype in DTYPES:
            print_times(labels, extents, dtype)


if __name__ == "__main__":
    main()
