"""The operations that are compared: each as the library runs it, and as a framework checks it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import uni20

Shape = tuple[int, ...]


class Operation(NamedTuple):
    name: str
    inputs: Sequence[Shape]
    outputs: Sequence[Shape]
    # Takes the stream, the outputs and the inputs.
    run: Callable[..., None]
    # Takes the framework's module, the outputs and the inputs; gives pairs that must be equal.
    pairs: Callable[..., list[tuple[Any, Any]]]
    exact: bool = False
    blocks: bool = False
    real_output: int | None = None


def run_permutation(stream: uni20.Stream, out: uni20.Tensor, x: uni20.Tensor) -> None:
    uni20.copy(stream, out, x.permute(2, 0, 3, 1).conj())


def permutation_pairs(xp: Any, out: Any, x: Any) -> list[tuple[Any, Any]]:
    return [(out, xp.einsum("abcd->cadb", x).conj())]


def run_contraction(
    stream: uni20.Stream, out: uni20.Tensor, a: uni20.Tensor, b: uni20.Tensor
) -> None:
    uni20.contract(stream, out, "iakb,bjk->jai", a, b.conj())


def contraction_pairs(xp: Any, out: Any, a: Any, b: Any) -> list[tuple[Any, Any]]:
    return [(out, xp.einsum("iakb,bjk->jai", a, b.conj()))]


def svd_pairs(xp: Any, u: Any, s: Any, vh: Any, a: Any) -> list[tuple[Any, Any]]:
    """The vectors are unique only up to a phase each, so those are compared by modulus."""
    their_u, their_s, their_vh = xp.linalg.svd(a, full_matrices=False)
    ones = xp.ones_like(s)
    return [
        (s, their_s),
        ((u * s) @ vh, a),
        (abs((u.conj() * their_u).sum(0)), ones),
        (abs((vh.conj() * their_vh).sum(1)), ones),
    ]


OPERATIONS = (
    Operation(
        "permutation",
        [(5, 33, 7, 18)],
        [(7, 5, 18, 33)],
        run_permutation,
        permutation_pairs,
        exact=True,
    ),
    Operation(
        "contraction",
        [(9, 4, 17, 6), (6, 11, 17)],
        [(11, 4, 9)],
        run_contraction,
        contraction_pairs,
    ),
    Operation(
        "SVD",
        [(40, 23)],
        [(40, 23), (23,), (23, 23)],
        uni20.svd,
        svd_pairs,
        blocks=True,
        real_output=1,
    ),
)
