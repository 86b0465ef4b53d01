"""The backend's factorizations. Each takes all the sectors of a matrix in one call."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from torch import Tensor
from yastn.backend import backend_torch

import uni20
from uni20 import capi

from ._fallback import replacement
from ._tables import Rows, starts

# CTMRG inverts singular values that are near rounding, and stalls unless those of its graded
# matrices are right relative to themselves. Jacobi rotations give that, and cost little up to here.
_JACOBI_SIDE = 64
_JACOBI = capi.uni20_svd_options(driver=capi.UNI20_SVD_JACOBI)

_VIEW = np.dtype(capi.uni20_tensor)
_REAL = {capi.UNI20_C64: capi.UNI20_F32, capi.UNI20_C128: capi.UNI20_F64}


def _views(flat: Any, ranges: Rows, shapes: Rows | None = None) -> Any:
    """Give a uni20_tensor for each range of a flat one: a matrix of that shape, or a vector."""
    views = np.zeros(len(ranges), _VIEW)
    views["buffer"]["id"] = flat.buffer.id
    views["dtype"] = flat.dtype
    views["conjugate"] = flat.conjugate
    views["offset"] = starts(ranges)
    if shapes is None:
        views["rank"] = views["strides"][:, 0] = 1
        views["extents"][:, 0] = [stop - start for start, stop in ranges]
    else:
        views["rank"] = 2
        views["extents"][:, :2] = shapes
        views["strides"][:, 0] = views["extents"][:, 1]
        views["strides"][:, 1] = 1
    return views


def _matrices(call: Any, size: int, ranges: Rows, shapes: Rows) -> tuple[Tensor, Any]:
    array, flat = call.empty((size,))
    return array, _views(flat, ranges, shapes)


def _values(call: Any, size: int, ranges: Rows) -> tuple[Tensor, Any]:
    array, flat = call.empty((size,), dtype=_REAL.get(call.dtype, call.dtype))
    return array, _views(flat, ranges)


@replacement(arrays=1)
def svd(
    data: Tensor, rows: Rows, sizes: Sequence[int], **options: Any
) -> tuple[Tensor, Tensor, Tensor]:
    """Give U, S and Vh. A row has the range and shape of a, those of U, S's range, and Vh's two.

    The options concern only gradients.
    """
    columns = tuple(zip(*rows))
    with uni20.borrow(data.contiguous()) as call:
        u, u_views = _matrices(call, sizes[0], *columns[2:4])
        s, s_views = _values(call, sizes[1], columns[4])
        vh, vh_views = _matrices(call, sizes[2], *columns[5:7])
        a = _views(call.tensors[0], *columns[:2])
        arguments = call.stream, len(rows), u_views, s_views, vh_views, None, a
        if max(map(max, columns[1])) <= _JACOBI_SIDE:
            with suppress(uni20.linalg.LinAlgError):  # a chosen algorithm has no second attempt
                capi.uni20_ragged_svd(*arguments, _JACOBI)
                return u, s, vh
        capi.uni20_ragged_svd(*arguments, None)
    return u, s, vh


@replacement(arrays=1)
def svdvals(data: Tensor, rows: Rows, size: int, **options: Any) -> Tensor:
    """Give the S of svd()."""
    sizes = max(row[2][1] for row in rows), size, max(row[5][1] for row in rows)
    return svd(data, rows, sizes)[1]


@replacement(arrays=1)
def eigh(
    data: Tensor, rows: Rows | None = None, sizes: Sequence[int] = (1, 1), **options: Any
) -> Any:
    """Give the values and the vectors. A row is as in svd(), without Vh.

    Without rows, `data` is one small matrix, such as that of a Krylov space.
    """
    if rows is None or options:
        return backend_torch.eigh(data, rows, sizes, **options)
    columns = tuple(zip(*rows))
    with uni20.borrow(data.contiguous()) as call:
        w, w_views = _values(call, sizes[0], columns[4])
        v, v_views = _matrices(call, sizes[1], *columns[2:4])
        a = _views(call.tensors[0], *columns[:2])
        capi.uni20_ragged_eigh(call.stream, len(rows), w_views, v_views, None, a)
    return w, v


@replacement(arrays=1)
def qr(data: Tensor, rows: Rows, sizes: Sequence[int]) -> tuple[Tensor, Tensor]:
    """Give Q and R. A row has the range and the shape of a, of Q and of R."""
    columns = tuple(zip(*rows))
    with uni20.borrow(data.contiguous()) as call:
        q, q_views = _matrices(call, sizes[0], *columns[2:4])
        r, r_views = _matrices(call, sizes[1], *columns[4:6])
        a = _views(call.tensors[0], *columns[:2])
        capi.uni20_ragged_qr(call.stream, len(rows), q_views, r_views, None, a)
    return q, r
