"""Checks permutations, contractions and SVDs against other libraries, on their memory and ours.

    python3 compare.py numpy         on the host device
    python3 compare.py torch cupy    on a GPU

It prints TAP. On a GPU a producer, the library and a consumer each have a stream. The producer's is
held back until all three have been given their work, so a missing wait gives a wrong result, and a
call that blocks the host is noticed.
"""

from __future__ import annotations

import argparse
import contextlib
import itertools
import sys
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import uni20
from frameworks import FRAMEWORKS, Framework
from gate import Gate
from operations import OPERATIONS, Operation


class Skip(Exception):
    """The check cannot run here."""


class Bench:
    """A framework, and the streams that it and the library work on."""

    def __init__(self, framework: Framework) -> None:
        self.framework, self.xp = framework, framework.xp
        self.device = uni20.Device(framework.device_name)
        self.stream = self.device.create_stream()
        self.producer = framework.side_stream(self.device)
        self.consumer = framework.side_stream(self.device)
        self.random = np.random.default_rng(20)

    def close(self) -> None:
        """This fails if any lease or tensor has been left behind."""
        for stream in (self.stream, self.producer.ours, self.consumer.ours):
            stream.close()
        self.device.close()

    def random_array(self, shape: Sequence[int], dtype: str) -> Any:
        values: Any = self.random.standard_normal(shape)
        if dtype.startswith("complex"):
            values = values + 1j * self.random.standard_normal(shape)
        return self.framework.upload(values.astype(dtype))

    def gate(self, operation: Operation) -> Gate:
        if self.device.is_gpu:
            return Gate(self.producer.ours, host_blocks=operation.blocks)
        return Gate(self.stream, host_blocks=True)

    def consume(self, tensor: uni20.Tensor) -> Any:
        """The framework's own copy. It lets go of ours as soon as the copy is enqueued."""
        with self.framework.on(self.consumer):
            return self.xp.from_dlpack(tensor.for_reading()) * 1


# A way to come by a tensor, which the producer's stream fills with the values.
Way = Callable[[Bench, Any, str], uni20.Tensor]


def in_their_memory(bench: Bench, values: Any, dtype: str) -> uni20.Tensor:
    """Imports a strided view of one of the framework's arrays."""
    with bench.framework.on(bench.producer):
        view = bench.xp.stack([values * 0, values], -1)[..., 1]
        return uni20.from_dlpack(bench.producer.ours, view)


def in_our_memory(bench: Bench, values: Any, dtype: str) -> uni20.Tensor:
    """Lets the framework write into a strided view of one of our tensors."""
    rank = len(values.shape)
    tensor = uni20.empty(bench.stream, dtype, values.shape[::-1]).permute(*reversed(range(rank)))
    with bench.framework.on(bench.producer):
        array = bench.xp.from_dlpack(tensor.for_writing())
        if not bench.framework.is_writable(array):
            raise Skip("NumPy writes only through the versioned form, from 2.2.5 on")
        array[...] = values
    return tensor


def deviation(bench: Bench, way: Way, operation: Operation, dtype: str, *, gated: bool) -> float:
    """The largest error of one run, in units of the dtype's epsilon."""
    real = np.finfo(dtype).dtype.name
    dtypes = [real if i == operation.real_output else dtype for i in range(len(operation.outputs))]
    inputs = [bench.random_array(shape, dtype) for shape in operation.inputs]
    noise = [bench.random_array(*each) for each in zip(operation.outputs, dtypes)]
    with bench.gate(operation) if gated else contextlib.nullcontext():
        outputs = [way(bench, *each) for each in zip(noise, dtypes)]
        operation.run(bench.stream, *outputs, *(way(bench, x, dtype) for x in inputs))
        results = [bench.consume(tensor) for tensor in outputs]
    bench.device.synchronize()
    pairs = operation.pairs(bench.xp, *results, *inputs)
    errors = [float(abs(got - want).max() / abs(want).max()) for got, want in pairs]
    return float(np.max(errors) / np.finfo(dtype).eps)


def check(bench: Bench, way: Way, operation: Operation, dtype: str) -> tuple[bool, str]:
    """Whether it passed, and a remark. The first run loads kernels, which a gate would hold up."""
    try:
        errors = [deviation(bench, way, operation, dtype, gated=gated) for gated in (False, True)]
    except Skip as reason:
        return True, f"SKIP {reason}"
    except uni20.Error as error:
        if error.status != "UNI20_ERROR_UNSUPPORTED":
            raise
        return True, f"SKIP {error}"
    limit = 0 if operation.exact else 200
    return all(error <= limit for error in errors), f"off by {np.max(errors):.3g} epsilon"


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("frameworks", nargs="+", choices=FRAMEWORKS)
    names = parser.parse_args().frameworks
    cases = list(itertools.product((in_their_memory, in_our_memory), OPERATIONS, uni20.DTYPES))
    print(f"1..{len(names) * len(cases)}")
    failures = 0
    for name in names:
        bench = Bench(FRAMEWORKS[name]())
        print(f"# {name} {bench.xp.__version__} on {bench.device.name}")
        for way, operation, dtype in cases:
            passed, remark = check(bench, way, operation, dtype)
            failures += not passed
            title = f"{name}: {operation.name} of {dtype} {way.__name__.replace('_', ' ')}"
            print(f"{'ok' if passed else 'not ok'} - {title} # {remark}", flush=True)
        bench.close()
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
