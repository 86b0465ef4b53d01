"""Linear algebra, under the names of numpy.linalg, and the truncations of tensor networks.

A function that NumPy has takes a matrix or a stack of them. The calling thread waits until the
results have been checked, and a NaN or a failure to converge raises LinAlgError. In each
eigenvector and left singular vector, the largest entry is real and positive.
"""

from .._reduce import norm
from ..errors import LinAlgError
from ._factorize import cholesky, eig, eigh, eigvals, eigvalsh, lq, qr, svd, svdvals
from ._labelled import tensor_eigh, tensor_qr, tensor_split, tensor_svd
from ._solve import expm, inv, pinv, solve, solve_triangular
from ._truncate import eigh_truncated, split, svd_low_rank, svd_truncated

__all__ = [
    "LinAlgError",
    "cholesky",
    "eig",
    "eigh",
    "eigh_truncated",
    "eigvals",
    "eigvalsh",
    "expm",
    "inv",
    "lq",
    "norm",
    "pinv",
    "qr",
    "solve",
    "solve_triangular",
    "split",
    "svd",
    "svd_low_rank",
    "svd_truncated",
    "svdvals",
    "tensor_eigh",
    "tensor_qr",
    "tensor_split",
    "tensor_svd",
]
