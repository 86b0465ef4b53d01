"""Times the host's part of einsum on two 8 x 8 CUDA tensors. A question is `uni20` or `torch`."""

import importlib
import time

import torch
from torch_timing import serve

CALLS = 200  # few enough that the stream's queue never fills


def time_calls(library: str) -> float:
    """Take one sample."""
    einsum = importlib.import_module(library).einsum
    a, b = (torch.randn(8, 8, dtype=torch.float64, device="cuda") for _ in range(2))
    if not torch.allclose(einsum("ij,jk->ik", a, b), a @ b):
        raise ArithmeticError(f"{library}.einsum is wrong")
    start = time.perf_counter()
    for _ in range(CALLS):
        einsum("ij,jk->ik", a, b)
    seconds = time.perf_counter() - start
    torch.cuda.synchronize()
    return seconds / CALLS


if __name__ == "__main__":
    serve(time_calls)
