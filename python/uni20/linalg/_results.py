"""The tuples that factorizations return."""

from __future__ import annotations

from typing import NamedTuple

from .._places import Array


class SVDResult(NamedTuple):
    """a = U diag(S) Vh"""

    U: Array
    S: Array
    Vh: Array


class EighResult(NamedTuple):
    """The eigenvectors are columns."""

    eigenvalues: Array
    eigenvectors: Array


class EigResult(NamedTuple):
    """The right eigenvectors are columns."""

    eigenvalues: Array
    eigenvectors: Array


class QRResult(NamedTuple):
    """a = Q R"""

    Q: Array
    R: Array


class LQResult(NamedTuple):
    """a = L Q"""

    L: Array
    Q: Array


class TruncatedSVD(NamedTuple):
    """What is kept, and the share of the squared singular values that is not."""

    U: Array
    S: Array
    Vh: Array
    discarded_weight: float


class TruncatedEigh(NamedTuple):
    """What is kept, and the share of the squared eigenvalues that is not."""

    eigenvalues: Array
    eigenvectors: Array
    discarded_weight: float


class Split(NamedTuple):
    """a is close to left right, whose singular values are S."""

    left: Array
    S: Array
    right: Array
    discarded_weight: float
