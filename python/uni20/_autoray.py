"""Running the contractions and factorizations of autoray's users, such as quimb, on the library."""

from __future__ import annotations

import contextlib
import functools
import importlib
import importlib.util
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from . import _contract, _dtypes, linalg
from ._places import Array, place_of

Function = Callable[..., Any]

# Each function with autoray's defaults, its number of arrays, and the options that mean the same
# in every array library.
_FUNCTIONS: dict[str, tuple[Function, int | None, tuple[str, ...]]] = {
    "einsum": (_contract.einsum, None, ("optimize",)),
    "tensordot": (_contract.tensordot, 2, ("axes",)),
    "matmul": (_contract.matmul, 2, ()),
    "linalg.svd": (functools.partial(linalg.svd, full_matrices=False), 1, ("full_matrices",)),
    "linalg.qr": (linalg.qr, 1, ()),
    "linalg.eigh": (linalg.eigh, 1, ("UPLO",)),
    "linalg.eigvalsh": (linalg.eigvalsh, 1, ("UPLO",)),
    "linalg.cholesky": (linalg.cholesky, 1, ()),
    "linalg.inv": (linalg.inv, 1, ()),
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
    except (AttributeError, IndexError, RuntimeError, TypeError):
        return False
    return True


def _with_fallback(
    ours: Function, count: int | None, known: Sequence[str], theirs: Function
) -> Function:
    @functools.wraps(ours)
    def function(*arguments: Any, **options: Any) -> Any:
        arrays = arguments[1:] if count is None else arguments[:count]
        fits = count is None or count <= len(arguments) <= count + len(known)
        suits = fits and all(name in known for name in options) and _suits(arrays)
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
    for name, (ours, count, known) in _FUNCTIONS.items():
        autoray.register_function("uni20", name, ours)
        for backend in chosen:
            replace(backend, name, functools.partial(_with_fallback, ours, count, known))
    if "numpy" in chosen and importlib.util.find_spec("quimb"):
        decompositions = importlib.import_module("quimb.tensor.decomp")
        for name in _QUIMB_SHORTCUTS:
            if general := getattr(getattr(decompositions, name, None), "_default_fn", None):
                replace("numpy", name, lambda _, general=general: general)  # type: ignore[misc]
    return undo
