"""What the PyTorch baselines share. Each answers a line of words from bench/run with a time."""

import sys
from collections.abc import Callable

import torch

CALLS = 3
DTYPES = {
    "f32": torch.float32,
    "f64": torch.float64,
    "c64": torch.complex64,
    "c128": torch.complex128,
}


def sample_seconds(call: Callable[[], object]) -> float:
    """Return the time of one call on the GPU's clock, as bench_compare() takes a sample."""
    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    call()  # keeps the GPU busy as the clock starts
    start.record()
    for _ in range(CALLS):
        call()
    end.record()
    end.synchronize()
    return float(start.elapsed_time(end)) / 1000 / CALLS


def serve(answer: Callable[..., float]) -> None:
    """Answer each line of standard input, whose words are the arguments."""
    for line in sys.stdin:
        print(answer(*line.split()), flush=True)
