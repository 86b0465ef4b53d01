"""Times torch.einsum. A question is like `dense c128 ik*,kj->ij i=2,j=3,k=4`.

`dense` asks for the time to a row-major result, which is what bench/contract.c makes, and `any` for
the time to a result in whatever layout einsum leaves it.
"""

import functools

import torch
from torch_timing import DTYPES, sample_seconds, serve


def make_operand(labels: str, extents: dict[str, int], dtype: torch.dtype) -> torch.Tensor:
    """Return a row-major tensor of normal values, conjugated lazily if its labels end in a star."""
    shape = [extents[label] for label in labels.rstrip("*")]
    tensor = torch.randn(shape, dtype=dtype, device="cuda")
    return tensor.conj() if labels.endswith("*") else tensor


@functools.lru_cache(maxsize=1)
def operands(dtype: str, labels: str, sizes: str) -> list[torch.Tensor]:
    """Return the inputs."""
    extents = {item[0]: int(item[2:]) for item in sizes.split(",")}
    inputs = labels.partition("->")[0].split(",")
    return [make_operand(part, extents, DTYPES[dtype]) for part in inputs]


def time_einsum(layout: str, dtype: str, labels: str, sizes: str) -> float:
    """Take one sample."""
    a, b = operands(dtype, labels, sizes)
    equation = labels.replace("*", "")
    if layout == "dense":
        return sample_seconds(lambda: torch.einsum(equation, a, b).contiguous())
    return sample_seconds(lambda: torch.einsum(equation, a, b))


if __name__ == "__main__":
    serve(time_einsum)
