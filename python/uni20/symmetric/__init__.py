"""Symmetric tensors, which store only the blocks that conserve a charge.

    spin = Leg(U1, {+1: 1, -1: 1})
    psi = random([spin] * 4, seed=1)
    left, s, rest, lost = split(psi, "abcd->abm,mcd", max_rank=3)

The library owns their memory. A tensor remembers the kind of array that it was made from, or made
`like`. It works on that library's current stream, and gives its dense form and its spectra as such
arrays. docs/symmetric-tensors.md has the rules for labels, layouts and fermions.
"""

from ._legs import U1, Leg, Symmetry
from ._operations import eigh, einsum, fuse, qr, scale_leg, split, svd, unfuse, vdot
from ._tensor import Tensor, from_dense, identity, random, zeros

__all__ = [
    "U1",
    "Leg",
    "Symmetry",
    "Tensor",
    "eigh",
    "einsum",
    "from_dense",
    "fuse",
    "identity",
    "qr",
    "random",
    "scale_leg",
    "split",
    "svd",
    "unfuse",
    "vdot",
    "zeros",
]
