"""What the PyTorch baselines share."""

import statistics
from collections.abc import Callable, Iterator
from pathlib import Path

import torch

CALLS = 3


def median_seconds(call: Callable[[], object], samples: int) -> float:
    """Return the median time of one call, on the GPU's clock, as bench_compare() takes it."""
    times = []
    for _ in range(samples):
        start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        call()  # warms up, and keeps the GPU busy as the clock starts
        start.record()
        for _ in range(CALLS):
            call()
        end.record()
        end.synchronize()
        times.append(float(start.elapsed_time(end)) / 1000 / CALLS)
    return statistics.median(times)


def read_cases(path: str) -> Iterator[list[str]]:
    """Yield the fields after each case's name, from a file that bench/run has checked."""
    for line in Path(path).read_text(encoding="utf-8").splitlines():
        if fields := line.partition("#")[0].split():
            yield fields[1:]
