"""From keyword arguments to the library's structs of options."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Literal, TypedDict, TypeVar

from . import _ffi, capi

_Struct = TypeVar("_Struct", bound=_ffi.Struct)

SplitMethod = Literal["svd", "density_matrix"]

_ABSORB = {
    "left": capi.UNI20_ABSORB_LEFT,
    "right": capi.UNI20_ABSORB_RIGHT,
    "both": capi.UNI20_ABSORB_BOTH,
}
SPLIT_METHODS = {"svd": capi.UNI20_SPLIT_SVD, "density_matrix": capi.UNI20_SPLIT_DENSITY_MATRIX}


class Limits(TypedDict, total=False):
    """The keywords of a truncation, which are the fields of uni20_truncation."""

    max_rank: int | None
    max_weight: float | None
    min_rank: int | None
    absolute_cutoff: float | None
    relative_cutoff: float | None
    multiplet_tolerance: float | None
    absorb: Literal["left", "right", "both"] | None
    renormalize: bool


def choose(name: str, value: Any, choices: Mapping[str, int]) -> int:
    if value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")
    return choices[value]


def fill(struct: type[_Struct], keywords: type, given: Mapping[str, Any]) -> _Struct:
    """Make a struct from some of the keywords that a TypedDict lists. None is the default."""
    for name in given.keys() - keywords.__annotations__.keys():
        raise TypeError(f"unexpected keyword {name!r}; try {', '.join(keywords.__annotations__)}")
    for name in ("max_rank", "steps", "max_steps", "max_iterations"):
        # To the library, zero would mean that there is no limit.
        if given.get(name) == 0:
            raise ValueError(f"{name} must be at least 1, or None")
    return struct(**{name: value for name, value in given.items() if value is not None})


def truncation(limits: Limits) -> capi.uni20_truncation:
    given: dict[str, Any] = {**limits}
    if given.get("absorb") is not None:
        given["absorb"] = choose("absorb", given["absorb"], _ABSORB)
    return fill(capi.uni20_truncation, Limits, given)


def truncation_if_any(limits: Limits) -> capi.uni20_truncation | None:
    """For the calls that truncate only if they are given limits."""
    made = truncation(limits)
    return (
        made if any(value is not None and value is not False for value in limits.values()) else None
    )
