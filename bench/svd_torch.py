"""Prints PyTorch's seconds for thin SVDs of random square matrices of the sizes given.

There is a line for each size, and within that for f64 and c128, with gesvd's time and gesvdj's.
"""

import sys
import time

import torch

DTYPES = (torch.float64, torch.complex128)
DRIVERS = ("gesvd", "gesvdj")
WARM_UP_SIZE = 256
LARGEST_REPEATED = 1024  # above this one call is so long that its start-up costs do not show


def time_svd(matrix: torch.Tensor, driver: str) -> float:
    """Return the time of one call, until the GPU has finished."""
    torch.cuda.synchronize()
    start = time.perf_counter()
    torch.linalg.svd(matrix, full_matrices=False, driver=driver)
    torch.cuda.synchronize()
    return time.perf_counter() - start


def best_times(size: int, dtype: torch.dtype, calls: int) -> list[float]:
    """Return the shortest time of each driver."""
    matrix = torch.randn(size, size, dtype=dtype, device="cuda")
    return [min(time_svd(matrix, driver) for _ in range(calls)) for driver in DRIVERS]


def main() -> None:
    """Time the sizes on the command line."""
    for dtype in DTYPES:
        best_times(WARM_UP_SIZE, dtype, 1)
    for size in map(int, sys.argv[1:]):
        for dtype in DTYPES:
            print(*best_times(size, dtype, 2 if size <= LARGEST_REPEATED else 1))


if __name__ == "__main__":
    main()
