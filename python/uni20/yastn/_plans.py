"""Runs ragged plans on flat PyTorch tensors, and keeps the plans that were used last."""

from __future__ import annotations

import weakref
from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache
from typing import Any

from torch import Tensor

import uni20
from uni20 import capi

from ._tables import Table

CACHED_PLANS = 2048  # YASTN keeps 1024 tables for merging, and as many for products

_NO_WEIGHTS = capi.uni20_buffer()


class Same:
    """Stands for an object in a cache key by its identity, and keeps it alive.

    YASTN caches most of its tables, so they come back as the same objects. Hashing their contents
    would take about as long as running their plans.
    """

    __slots__ = ("value",)

    def __init__(self, value: object) -> None:
        self.value = value

    def __hash__(self) -> int:
        return id(self.value)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Same) and other.value is self.value


class _Plan:
    """Owns a uni20_batch. `operands` are the output and then the inputs."""

    def __init__(self, table: Table, stream: Any, operands: Sequence[Any]) -> None:
        output, *inputs = (
            capi.uni20_block_table(
                buffer=tensor.buffer,
                offsets=blocks.offsets,
                strides=blocks.strides,
                conjugate=tensor.conjugate,
            )
            for tensor, blocks in zip(operands, (table.output, *table.inputs))
        )
        self.fills_output = table.fills_output
        self.batch = capi.uni20_batch()
        count, rank = table.extents.shape
        common = self.batch, stream, operands[0].dtype, count
        if len(inputs) == 1:
            capi.uni20_batch_create_sums(
                *common, rank, table.extents, None, output, inputs[0], None
            )
        else:
            capi.uni20_batch_create_products(*common, table.extents, None, output, *inputs)
        weakref.finalize(self, capi.uni20_batch_destroy, self.batch).atexit = False


@lru_cache(maxsize=CACHED_PLANS)
def _shelf(*key: Hashable) -> list[_Plan]:
    """Give the place for a key's plan. Planning needs the operands, which must not be kept."""
    return []


def _find_plan(
    call: Any, output: Any, describe: Callable[..., Table], arguments: tuple[Hashable, ...]
) -> _Plan:
    inputs = call.tensors
    conjugates = inputs[0].conjugate, inputs[-1].conjugate
    shelf = _shelf(describe, arguments, call.device, call.dtype, conjugates)
    if not shelf:
        table = describe(*[each.value if isinstance(each, Same) else each for each in arguments])
        shelf.append(_Plan(table, call.stream, (output, *inputs)))
    return shelf[0]


def clear_cache() -> None:
    """Free the cached plans, and let go of the tables of YASTN's that they were made from."""
    _shelf.cache_clear()


def copy(size: int, data: Tensor, describe: Callable[..., Table], *arguments: Hashable) -> Tensor:
    """Give a new array with the blocks that `describe(*arguments)` names, and zeros elsewhere."""
    if size == 0:
        return data.new_empty(0)
    with uni20.borrow(data.contiguous()) as call:
        result, y = call.empty((size,))
        plan = _find_plan(call, y, describe, arguments)
        if not plan.fills_output:
            result.zero_()
        x = call.tensors[0]
        capi.uni20_batch_sum(call.stream, plan.batch, y.buffer, 1, x.buffer, _NO_WEIGHTS, 0)
    return result


def overwrite(
    result: Tensor, factor: int, data: Tensor, describe: Callable[..., Table], *arguments: Hashable
) -> None:
    """Set some blocks of an array to multiples of another's, and leave the rest alone."""
    with uni20.borrow(data.to(result.dtype).contiguous()) as call:
        x, y = call.tensors[0], call.output(result)
        plan = _find_plan(call, y, describe, arguments)
        capi.uni20_batch_sum(call.stream, plan.batch, y.buffer, factor, x.buffer, _NO_WEIGHTS, 0)


def multiply(
    size: int, left: Tensor, right: Tensor, describe: Callable[..., Table], *arguments: Hashable
) -> Tensor:
    """Give a new array with the products that `describe(*arguments)` names, which fill it."""
    with uni20.borrow(left.contiguous(), right.contiguous()) as call:
        result, c = call.empty((size,))
        if size > 0:
            a, b = call.tensors
            plan = _find_plan(call, c, describe, arguments)
            capi.uni20_batch_gemm(call.stream, plan.batch, c.buffer, 1, a.buffer, b.buffer, 0)
    return result
