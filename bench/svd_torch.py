"""Times PyTorch's thin SVD of a random square matrix. A question is like `gesvd f64 1024`."""

import time

import torch
from torch_timing import DTYPES, serve

WARM_UP_SIZE = 256
LARGEST_REPEATED = 1024  # above this one call is so long that its start-up costs do not show


def time_svd(matrix: torch.Tensor, driver: str) -> float:
    """Return the time of one call, until the GPU has finished."""
    torch.cuda.synchronize()
    start = time.perf_counter()
    torch.linalg.svd(matrix, full_matrices=False, driver=driver)
    torch.cuda.synchronize()
    return time.perf_counter() - start


def best_time(driver: str, dtype: str, side: str) -> float:
    """Return the shortest time, after a smaller matrix has warmed the driver up."""
    size = int(side)
    small, matrix = (
        torch.randn(n, n, dtype=DTYPES[dtype], device="cuda") for n in (WARM_UP_SIZE, size)
    )
    time_svd(small, driver)
    return min(time_svd(matrix, driver) for _ in range(2 if size <= LARGEST_REPEATED else 1))


if __name__ == "__main__":
    serve(best_time)
