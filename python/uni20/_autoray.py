"""Running the contractions and factorizations of autoray's users, such as quimb, on the library."""

from __future__ import annotations

import contextlib
import functools
import importlib
import importlib.util
import inspect
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from . import _contract, _dtypes, linalg
from ._errors import GradientError
from ._places import Array, place_of

Function = Callable[..., Any]

# Each function, with autoray's defaults, and which of its arguments are arrays.
_FUNCTIONS: dict[str, tuple[Function, slice]] = {
    "einsum": (_contract.einsum, slice(1, None)),
    "tensordot": (_contract.tensordot, slice(2)),
    "matmul": (_contract.matmul, slice(2)),
    "linalg.svd": (functools.partial(linalg.svd, full_matrices=False), slice(1)),
    "linalg.qr": (linalg.qr, slice(1)),
    "linalg.eigh": (linalg.eigh, slice(1)),
    "linalg.cholesky": (linalg.cholesky, slice(1)),
    "linalg.inv": (linalg.inv, slice(1)),
    "linalg.eigvalsh": (linalg.eigvalsh, slice(1)),
}

# For NumPy, quimb has compiled forms of these, which do not go through autoray.
_QUIMB_SHORTCUTS = ("svd_truncated", "eigh_truncated", "qr_stabilized")


def _suits(arrays: Sequence[Array]) -> bool:
    """Whether the library would give the same kind of result as the arrays' own does."""
    try:
        place = place_of(arrays[0])
        for array in arrays:
            place.layout(array)
            _dtypes.code_of(array.dtype)
            if place_of(array) is not place:
                return False
    except (AttributeError, GradientError, IndexError, RuntimeError, TypeError):
        return False
    return True


def _with_fallback(ours: Function, arrays: slice, theirs: Function) -> Function:
    parameters = inspect.signature(ours).parameters.values()
    keywords = {each.name for each in parameters if each.kind is not each.POSITIONAL_ONLY}

    @functools.wraps(ours)
    def function(*arguments: Any, **options: Any) -> Any:
        suits = keywords.issuperset(options) and _suits(arguments[arrays])
        return (ours if suits else theirs)(*arguments, **options)

    return function


def _installed() -> Iterable[str]:
    for name in ("numpy", "torch", "cupy"):
        with contextlib.suppress(ImportError):
            yield importlib.import_module(name).__name__


def register_autoray(*backends: str) -> contextlib.ExitStack:
    """Make autoray, and so quimb, contract and factorize with this library.

    This holds for the arrays of "numpy", "torch" and "cupy", or of those that are named. A call
    with integers, or with a tensor that needs a gradient, still goes to the array's own library.
    The result undoes the registration, by its close() or at the end of a `with` block.
    """
    autoray = importlib.import_module("autoray")
    for unknown in set(backends) - {"numpy", "torch", "cupy"}:
        raise ValueError(f"a backend must be 'numpy', 'torch' or 'cupy', not {unknown!r}")
    undo = contextlib.ExitStack()

    def replace(backend: str, name: str, make: Callable[[Function], Function]) -> None:
        theirs = autoray.get_lib_fn(backend, name)
        autoray.register_function(backend, name, make(theirs))
        undo.callback(autoray.register_function, backend, name, theirs)

    chosen = backends or tuple(_installed())
    for name, (ours, arrays) in _FUNCTIONS.items():
        autoray.register_function("uni20", name, ours)
        for backend in chosen:
            replace(backend, name, functools.partial(_with_fallback, ours, arrays))
    if "numpy" in chosen and importlib.util.find_spec("quimb"):
        decompositions = importlib.import_module("quimb.tensor.decomp")
        for name in _QUIMB_SHORTCUTS:
            if general := getattr(getattr(decompositions, name, None), "_default_fn", None):
                replace("numpy", name, lambda _, general=general: general)  # type: ignore[misc]
    return undo
