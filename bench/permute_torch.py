"""Prints PyTorch's seconds for each permuted copy in a file: a line for each case and type.

It does what bench/permute.c does: one copy into an output that exists, conjugating complex types.
"""

import statistics
import sys
from pathlib import Path

import torch

DTYPES = (torch.float32, torch.float64, torch.complex64, torch.complex128)
CALLS = 3
SAMPLES = 5


def time_copy(extents: list[int], axes: list[int], dtype: torch.dtype) -> float:
    """Return the median time of one copy, on the GPU's clock."""
    view = torch.rand(extents, dtype=dtype, device="cuda").permute(axes).conj()
    target = torch.empty(view.shape, dtype=dtype, device="cuda")
    samples = []
    for _ in range(SAMPLES):
        start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        target.copy_(view)  # warms up, and keeps the GPU busy as the clock starts
        start.record()
        for _ in range(CALLS):
            target.copy_(view)
        end.record()
        end.synchronize()
        samples.append(float(start.elapsed_time(end)) / 1000 / CALLS)
    return statistics.median(samples)


def main() -> None:
    """Time the cases of the file named on the command line, which bench/run has checked."""
    for line in Path(sys.argv[1]).read_text(encoding="utf-8").splitlines():
        if fields := line.partition("#")[0].split():
            extents, axes = ([int(item) for item in field.split(",")] for field in fields[1:])
            for dtype in DTYPES:
                print(time_copy(extents, axes, dtype))


if __name__ == "__main__":
    main()
