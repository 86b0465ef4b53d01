"""A backend for YASTN, the library of symmetric tensor networks.

    import uni20.yastn
    config = yastn.make_config(backend=uni20.yastn, sym="U1", default_device="cuda")

It is YASTN's PyTorch backend, but each function that loops over a tensor's blocks is replaced by
one that takes them all at once. Work that needs a gradient still goes to PyTorch.
"""

from yastn.backend.backend_torch import *  # noqa: F403
from yastn.backend.backend_torch import BACKEND_ID

from ._blocks import (
    add,
    apply_mask,
    diag_1dto2d,
    diag_2dto1d,
    dot,
    dot_diag,
    embed_mask,
    merge_super_blocks,
    merge_to_dense,
    negate_blocks,
    sub,
    to_mask,
    trace,
    transpose,
    transpose_and_merge,
    transpose_dot_sum,
    unmerge,
    vdot,
)
from ._factorize import eigh, qr, svd, svdvals
from ._fallback import checkpoint
from ._plans import clear_cache

# The data are PyTorch's, so the ID stays: tensors of the two backends mix, and either loads what
# the other has saved.
__all__ = [
    "BACKEND_ID",
    "add",
    "apply_mask",
    "checkpoint",
    "clear_cache",
    "diag_1dto2d",
    "diag_2dto1d",
    "dot",
    "dot_diag",
    "eigh",
    "embed_mask",
    "merge_super_blocks",
    "merge_to_dense",
    "negate_blocks",
    "qr",
    "sub",
    "svd",
    "svdvals",
    "to_mask",
    "trace",
    "transpose",
    "transpose_and_merge",
    "transpose_dot_sum",
    "unmerge",
    "vdot",
]
