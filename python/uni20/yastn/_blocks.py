"""The backend's functions that move, add and multiply blocks. _tables.py describes their tables."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from functools import reduce
from math import prod
from typing import Any

import numpy as np
import torch
from torch import Tensor
from yastn.backend import backend_torch

from . import _tables
from ._fallback import needs_pytorch, replacement
from ._plans import Same, copy, multiply, overwrite
from ._tables import Axes, Integers, Rows

Masks = Mapping[Hashable, Any]


@replacement(arrays=1)
def transpose(data: Tensor, order: Axes, rows: Rows) -> Tensor:
    """Permute each block's axes."""
    return copy(data.numel(), data, _tables.transpose, rows, order)


@replacement(arrays=1)
def transpose_and_merge(data: Tensor, order: Axes, merged: Rows, rows: Rows, size: int) -> Tensor:
    """Permute each block's axes, and put it in a window of a larger block."""
    return copy(size, data, _tables.merge, Same(rows), order, merged, size)


@replacement(arrays=1)
def unmerge(data: Tensor, rows: Rows) -> Tensor:
    """Cut each block into windows, which become blocks."""
    return copy(data.numel(), data, _tables.unmerge, Same(rows))


@replacement(arrays=1)
def merge_to_dense(data: Tensor, shape: Axes, rows: Rows) -> Tensor:
    """Put each block in a window of one dense array."""
    size = prod(shape)
    blocks = tuple(((), (place.start, place.stop), window) for place, window in rows)
    return copy(size, data, _tables.embed, blocks, (((), shape, (0, size)),))


def merge_super_blocks(tensors: Mapping[Axes, Any], merged: Rows, rows: Rows, size: int) -> Tensor:
    """Put the blocks of several tensors in windows of larger blocks."""
    arrays = [tensor.data for tensor in tensors.values()]
    if needs_pytorch(arrays):
        return backend_torch.merge_super_blocks(tensors, merged, rows, size)
    blocks: dict[Axes, list[Any]] = {position: [] for position in tensors}
    for charges, source, _, position, window in rows:
        blocks[position].append((charges, source, window))
    dtype = reduce(torch.promote_types, (data.dtype for data in arrays))
    result = arrays[0].new_zeros(size, dtype=dtype)
    for data, own in zip(arrays, blocks.values()):
        overwrite(result, 1, data, _tables.embed, tuple(own), merged)
    return result


@replacement(arrays=1)
def diag_1dto2d(data: Tensor, rows: Rows, size: int) -> Tensor:
    """Make a square block from each diagonal."""
    return copy(size, data, _tables.diagonals, rows, True)


@replacement(arrays=1)
def diag_2dto1d(data: Tensor, rows: Rows, size: int) -> Tensor:
    """Take each square block's diagonal."""
    return copy(size, data, _tables.diagonals, rows, False)


def to_mask(values: Tensor) -> Integers:
    """Give the indices of the nonzero values, on the host, where plans are made from them."""
    return np.flatnonzero(values.numpy(force=True))


@replacement(arrays=1)
def apply_mask(data: Tensor, masks: Masks, rows: Rows, size: int, axis: int, rank: int) -> Tensor:
    """Keep some indices of one axis."""
    return copy(size, data, _tables.mask, Same(rows), Same(masks), axis, False)


@replacement(arrays=1)
def embed_mask(data: Tensor, masks: Masks, rows: Rows, size: int, axis: int, rank: int) -> Tensor:
    """Move one axis to some indices of a longer one."""
    return copy(size, data, _tables.mask, Same(rows), Same(masks), axis, True)


@replacement(arrays=1)
def negate_blocks(data: Tensor, ranges: Rows) -> Tensor:
    """Change the signs in some ranges."""
    result = data.clone()
    if ranges:
        overwrite(result, -1, data, _tables.keep, Same(ranges))
    return result


def _moved(data: Tensor, rows: Rows, size: int) -> Tensor:
    """Lay blocks out as another tensor's. They keep their order, so equal sizes mean no move."""
    return data if data.numel() == size else copy(size, data, _tables.move, Same(rows), size)


def add(arrays: Sequence[Tensor], tables: Sequence[Rows], size: int) -> Tensor:
    """Add two or more tensors, which need not have the same blocks."""
    if needs_pytorch(arrays):
        return backend_torch.add(arrays, tables, size)
    return reduce(torch.add, (_moved(data, rows, size) for data, rows in zip(arrays, tables)))


@replacement(arrays=2)
def sub(left: Tensor, right: Tensor, tables: Sequence[Rows], size: int) -> Tensor:
    """Subtract two tensors, which need not have the same blocks."""
    return _moved(left, tables[0], size) - _moved(right, tables[1], size)


@replacement(arrays=2)
def vdot(left: Tensor, right: Tensor, rows: Rows) -> Tensor:
    """Sum the products of the elements in pairs of ranges."""
    dtype = torch.promote_types(left.dtype, right.dtype)
    size = sum(stop - start for (start, stop), _ in rows)
    shared = [
        data[slice(*rows[0][column])]
        if len(rows) == 1
        else copy(size, data, _tables.gather, Same(rows), column)
        for column, data in enumerate((left, right))
    ]
    return torch.dot(shared[0].to(dtype), shared[1].to(dtype))


@replacement(arrays=2)
def dot(left: Tensor, right: Tensor, rows: Rows, size: int) -> Tensor:
    """Multiply pairs of matrices."""
    return multiply(size, left, right, _tables.products, Same(rows))


def _each_transposed(data: Tensor, rows: Rows, order: Axes) -> Tensor:
    if not rows or order == tuple(range(len(order))):
        return data
    return copy(data.numel(), data, _tables.transpose_each, Same(rows), order)


@replacement(arrays=2)
def transpose_dot_sum(
    left: Tensor,
    right: Tensor,
    rows: Rows,
    left_rows: Rows,
    right_rows: Rows,
    left_order: Axes,
    right_order: Axes,
    size: int,
) -> Tensor:
    """Permute each block into a matrix, and add up products of those."""
    left = _each_transposed(left, left_rows, left_order)
    right = _each_transposed(right, right_rows, right_order)
    tables = Same(rows), Same(left_rows), Same(right_rows)
    return multiply(size, left, right, _tables.sums_of_products, *tables)


@replacement(arrays=2)
def dot_diag(diagonal: Tensor, data: Tensor, rows: Rows, size: int, axis: int, rank: int) -> Tensor:
    """Scale one axis of each block by a diagonal."""
    return copy(size, diagonal, _tables.spread, Same(rows), axis) * _moved(data, rows, size)


@replacement(arrays=1)
def trace(data: Tensor, order: Axes, rows: Rows, size: int) -> Tensor:
    """Add up blocks' partial traces."""
    permuted = (
        copy(data.numel(), data, _tables.transpose_traced, Same(rows), order) if rows else data
    )
    return multiply(size, data.new_ones(1), permuted, _tables.traces, Same(rows))
