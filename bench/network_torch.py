"""Times torch.einsum on a network. A question is like `f64 ab,bc,c->a a=2,b=3,c=4`.

opt_einsum chooses the order. The result stays in whatever layout einsum leaves it.
"""

import sys

import torch
from contract_torch import operands
from torch_timing import sample_seconds, serve


def time_network(dtype: str, labels: str, sizes: str) -> float:
    """Take one sample."""
    tensors = operands(dtype, labels, sizes)
    return sample_seconds(lambda: torch.einsum(labels, *tensors))


if __name__ == "__main__":
    if not torch.backends.opt_einsum.is_available():
        sys.exit("network_torch.py needs opt_einsum, without which PyTorch goes from left to right")
    serve(time_network)
