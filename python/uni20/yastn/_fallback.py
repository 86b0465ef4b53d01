"""Decides which calls go to YASTN's PyTorch backend after all."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextvars import ContextVar
from functools import wraps
from typing import Any, TypeVar, cast

import torch
from torch import Tensor
from torch.autograd.forward_ad import unpack_dual
from yastn.backend import backend_torch

Function = TypeVar("Function", bound=Callable[..., Any])

_DTYPES = frozenset([torch.float32, torch.float64, torch.complex64, torch.complex128])
_in_checkpoint = ContextVar("in_checkpoint", default=False)


def needs_pytorch(arrays: Iterable[Tensor]) -> bool:
    """Say whether an array is being differentiated, is empty, or is of a kind that we lack."""
    for array in arrays:
        if (
            (array.requires_grad and torch.is_grad_enabled())
            or array.dtype not in _DTYPES
            or not (array.is_cuda or array.is_cpu)
            or array.numel() == 0
            or unpack_dual(array).tangent is not None
        ):
            return True
    return _in_checkpoint.get()


def replacement(arrays: int) -> Callable[[Function], Function]:
    """Make a function pass to its namesake whenever its first few arguments need PyTorch."""

    def decorate(ours: Function) -> Function:
        theirs = getattr(backend_torch, ours.__name__)

        @wraps(ours)
        def choose(*arguments: Any, **options: Any) -> Any:
            return (theirs if needs_pytorch(arguments[:arrays]) else ours)(*arguments, **options)

        return cast(Function, choose)

    return decorate


def checkpoint(function: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
    """Run a function for PyTorch's gradient checkpointing, all on the PyTorch backend.

    The function runs twice, and perhaps the first time without gradients. Both runs must give their
    singular vectors the same signs, or the gradient would be wrong.
    """

    def on_pytorch(*arguments: Any, **options: Any) -> Any:
        token = _in_checkpoint.set(True)
        try:
            return function(*arguments, **options)
        finally:
            _in_checkpoint.reset(token)

    return backend_torch.checkpoint(on_pytorch, *arguments, **options)
