"""Turns YASTN's tables of blocks into the tables of ragged plans.

A YASTN table is a sequence of rows, each a tuple. A block's place in a flat array is a range
`(start, stop)`, and a window of a block is a range for each axis. Blocks are dense and row-major.
Each function's docstring lists the fields of a row, and there is at least one row.

Sectors change at each truncation, so most tables serve only a few runs. They are therefore read by
columns, with no Python statement for each row.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import chain
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.int64]
Rows = Sequence[Any]
Axes = tuple[int, ...]

_flatten = chain.from_iterable


class Blocks(NamedTuple):
    """Where one operand's blocks lie, as in a uni20_block_table."""

    offsets: Integers
    strides: Integers | None = None


class Table(NamedTuple):
    """Sums of blocks if there is one input, and matrix products if there are two."""

    extents: Integers
    output: Blocks
    inputs: tuple[Blocks, ...]
    fills_output: bool = True


def _vector(numbers: Iterable[int]) -> Integers:
    return np.fromiter(numbers, np.int64)


def _matrix(tuples: Sequence[Iterable[int]]) -> Integers:
    return _vector(_flatten(tuples)).reshape(len(tuples), -1)


def starts(ranges: Iterable[Sequence[int]]) -> Integers:
    """Give the start of each range."""
    return _vector(map(itemgetter(0), ranges))


def _lengths(ranges: Rows) -> Integers:
    bounds = _matrix(ranges)
    return bounds[:, 1:] - bounds[:, :1]


def _shapes(shapes: Rows) -> Integers:
    """The shape of a diagonal block is a bare number."""
    return _matrix(shapes) if isinstance(shapes[0], Sequence) else _vector(shapes)[:, None]


def _dense_strides(extents: Integers) -> Integers:
    strides = np.empty_like(extents)
    strides[:, -1:] = 1
    np.multiply.accumulate(extents[:, :0:-1], axis=1, out=strides[:, -2::-1])
    return strides


def _windows(offsets: Integers, shapes: Integers, windows: Rows) -> tuple[Integers, Blocks]:
    """Give the extents and the places of a window in each of some blocks."""
    bounds = _vector(_flatten(_flatten(windows))).reshape(*shapes.shape, 2)
    first, strides = bounds[..., 0], _dense_strides(shapes)
    return bounds[..., 1] - first, Blocks(offsets + (first * strides).sum(axis=1), strides)


def _merged_windows(merged: Rows, charges: Rows, windows: Rows) -> tuple[Integers, Blocks]:
    """The same, for blocks that are named by their charges. `merged`: charges, shape, range."""
    names, shapes, ranges = zip(*merged)
    numbers = _vector(map(dict(zip(names, range(len(names)))).__getitem__, charges))
    return _windows(starts(ranges)[numbers], _matrix(shapes)[numbers], windows)


def _permuted(ranges: Rows, shapes: Rows, order: Axes) -> tuple[Integers, Blocks]:
    extents = _matrix(shapes)
    strides = _dense_strides(extents).take(order, axis=1)
    return extents.take(order, axis=1), Blocks(starts(ranges), strides)


def transpose(rows: Rows, order: Axes) -> Table:
    """New range, new shape, old range, old shape."""
    targets, _, sources, shapes = zip(*rows)
    extents, source = _permuted(sources, shapes, order)
    return Table(extents, Blocks(starts(targets)), (source,))


def transpose_each(rows: Rows, order: Axes) -> Table:
    """Range, shape, and any more. Each block keeps its range, and the rest is never read."""
    ranges, shapes, *_ = zip(*rows)
    extents, source = _permuted(ranges, shapes, order)
    return Table(extents, Blocks(source.offsets), (source,))


def merge(rows: Rows, order: Axes, merged: Rows, size: int) -> Table:
    """New charges, old range, old shape, window, window's shape."""
    charges, sources, shapes, windows, _ = zip(*rows)
    extents, source = _permuted(sources, shapes, order)
    widths, target = _merged_windows(merged, charges, windows)
    assert target.strides is not None
    # YASTN does not say which axes it fuses. But a step along an axis of the permuted block moves
    # on by some number of elements, and that number's digits are a step within the window.
    steps = _dense_strides(extents)[:, :, None] // _dense_strides(widths)[:, None] % widths[:, None]
    strides = (steps @ target.strides[:, :, None]).reshape(extents.shape)
    filled = widths.prod(axis=1).sum() == size
    return Table(extents, Blocks(target.offsets, strides), (source,), bool(filled))


def unmerge(rows: Rows) -> Table:
    """New range, window's shape, old range, old shape, window."""
    targets, _, sources, shapes, windows = zip(*rows)
    extents, source = _windows(starts(sources), _matrix(shapes), windows)
    return Table(extents, Blocks(starts(targets)), (source,))


def embed(rows: Rows, merged: Rows) -> Table:
    """New charges, old range, window."""
    charges, sources, windows = zip(*rows)
    extents, target = _merged_windows(merged, charges, windows)
    return Table(extents, target, (Blocks(starts(sources)),), fills_output=False)


def move(rows: Rows, size: int) -> Table:
    """New range, old range, and any more."""
    targets, sources, *_ = zip(*rows)
    lengths = _lengths(sources)
    filled = lengths.sum() == size
    return Table(lengths, Blocks(starts(targets)), (Blocks(starts(sources)),), bool(filled))


def keep(ranges: Rows) -> Table:
    """Each row is just a range, which stays where it is."""
    places = Blocks(starts(ranges))
    return Table(_lengths(ranges), places, (places,), fills_output=False)


def gather(rows: Rows, column: int) -> Table:
    """Each field is a range. Those of one column are put end to end."""
    sources = list(map(itemgetter(column), rows))
    lengths = _lengths(sources)
    return Table(lengths, Blocks(lengths.cumsum() - lengths[:, 0]), (Blocks(starts(sources)),))


def spread(rows: Rows, axis: int) -> Table:
    """New range, other range, shape, range of a diagonal, which is repeated along other axes."""
    targets, _, shapes, diagonals = zip(*rows)
    extents = _shapes(shapes)
    strides = np.zeros_like(extents)
    strides[:, axis] = 1
    return Table(extents, Blocks(starts(targets)), (Blocks(starts(diagonals), strides),))


def _stretches(indices: Sequence[Integers]) -> tuple[Integers, Integers, Integers, Integers]:
    """Cut lists of indices into stretches of consecutive ones.

    Gives each stretch's list, its position in that list, its first index and its length.
    """
    lengths = _vector(map(len, indices))
    joined, begins = np.concatenate(indices), lengths.cumsum() - lengths
    cuts = np.empty(len(joined) + 1, bool)
    cuts[1:-1] = joined[1:] != joined[:-1] + 1
    cuts[begins] = cuts[-1] = True
    places = cuts.nonzero()[0]
    first = places[:-1]
    owners = begins.searchsorted(first, side="right") - 1
    return owners, first - begins[owners], joined[first], places[1:] - first


def mask(rows: Rows, masks: Mapping[Hashable, Any], axis: int, embeds: bool) -> Table:
    """New range, new shape, old range, old shape, charge.

    The mask of that charge indexes an axis of the old block, or of the new one if this embeds.
    """
    columns = tuple(zip(*rows))
    new, old = ((starts(columns[i]), _shapes(columns[i + 1])) for i in (0, 2))
    wide, narrow = (new, old) if embeds else (old, new)
    every = np.arange(wide[1][:, axis].max())
    owners, positions, indices, lengths = _stretches(
        [every[:width][masks[t]] for t, width in zip(columns[4], wide[1][:, axis].tolist())]
    )
    extents = narrow[1][owners]
    extents[:, axis] = lengths

    def place(offsets: Integers, shapes: Integers, first: Integers) -> Blocks:
        strides = _dense_strides(shapes)[owners]
        return Blocks(offsets[owners] + first * strides[:, axis], strides)

    masked, packed = place(*wide, indices), place(*narrow, positions)
    target, source = (masked, packed) if embeds else (packed, masked)
    return Table(extents, target, (source,), fills_output=not embeds)


def diagonals(rows: Rows, embeds: bool) -> Table:
    """New range, old range, and any more. The square matrices are new if this embeds."""
    targets, sources, *_ = zip(*rows)
    squares, vectors = (targets, sources) if embeds else (sources, targets)
    extents = _lengths(vectors)
    square, vector = Blocks(starts(squares), extents + 1), Blocks(starts(vectors))
    target, source = (square, vector) if embeds else (vector, square)
    return Table(extents, target, (source,), fills_output=not embeds)


def products(rows: Rows) -> Table:
    """The range and the shape of c, of a and of b, in c = a b."""
    numbers = _vector(_flatten(_flatten(rows))).reshape(len(rows), 12)
    c, a, b = numbers[:, ::4].T.copy()
    return Table(numbers.take((2, 3, 7), axis=1), Blocks(c), (Blocks(a), Blocks(b)))


def sums_of_products(rows: Rows, left: Rows, right: Rows) -> Table:
    """Range, shape, pairs of numbers of a left and a right block.

    `left` and `right`: range, shape, height, width.
    """
    targets, shapes, pairs = zip(*rows)
    counts = _vector(map(len, pairs))
    i, j = _vector(_flatten(_flatten(pairs))).reshape(-1, 2).T
    a, b = (starts(map(itemgetter(0), blocks)) for blocks in (left, right))
    depths = _vector(map(itemgetter(3), left))
    extents = np.column_stack([_matrix(shapes).repeat(counts, axis=0), depths[i]])
    return Table(extents, Blocks(starts(targets).repeat(counts)), (Blocks(a[i]), Blocks(b[j])))


def transpose_traced(rows: Rows, order: Axes) -> Table:
    """New range, terms. A term: old range, old shape, its shape (n, n, m) once it is permuted."""
    return transpose_each(list(_flatten(map(itemgetter(1), rows))), order)


def traces(rows: Rows) -> Table:
    """The same rows. Multiplies a repeated 1 by the n x m diagonal of each permuted block."""
    targets, terms = zip(*rows)
    sources, _, shapes = zip(*_flatten(terms))
    n, _, m = _matrix(shapes).T
    zero = np.zeros_like(n)
    ones = Blocks(zero, np.column_stack([zero, zero]))
    diagonal = Blocks(starts(sources), np.column_stack([(n + 1) * m, zero + 1]))
    target = Blocks(starts(targets).repeat(_vector(map(len, terms))))
    return Table(np.column_stack([zero + 1, m, n]), target, (ones, diagonal))
