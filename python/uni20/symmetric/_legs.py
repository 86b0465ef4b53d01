"""Symmetries, charges and legs."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Union

import numpy as np

from .. import _options, capi
from .._device import finalize

Charge = Union[int, tuple[int, ...]]
Direction = Literal["out", "in"]


@dataclass(frozen=True)
class Symmetry:
    """A product of groups. Each modulus is 0 for U(1), or n for Z_n.

    `fermionic` says for each factor whether it counts fermions. So electrons with N and 2 Sz have
    `Symmetry([0, 0], fermionic=[True, False])`. A charge is a tuple with an integer for each
    factor, or that integer alone if there is one factor.
    """

    moduli: Sequence[int]
    fermionic: Sequence[bool] = ()

    def __post_init__(self) -> None:
        fermionic = tuple(map(bool, self.fermionic)) or (False,) * len(self.moduli)
        if len(fermionic) != len(self.moduli):
            raise ValueError(f"fermionic must have {len(self.moduli)} items, one for each modulus")
        object.__setattr__(self, "moduli", tuple(self.moduli))
        object.__setattr__(self, "fermionic", fermionic)


U1 = Symmetry([0])


def write_symmetry(symmetry: Symmetry) -> capi.uni20_symmetry:
    return capi.uni20_symmetry(
        factors=len(symmetry.moduli), moduli=symmetry.moduli, fermionic=symmetry.fermionic
    )


def read_symmetry(value: capi.uni20_symmetry) -> Symmetry:
    return Symmetry(value.moduli[: value.factors], value.fermionic[: value.factors])


def write_charge(charge: Any, symmetry: Symmetry) -> capi.uni20_charge:
    values = tuple(charge) if np.iterable(charge) else (charge,)
    if len(values) != len(symmetry.moduli):
        raise ValueError(f"the charge {charge} must have {len(symmetry.moduli)} values")
    return capi.uni20_charge(values=values)


def read_charge(value: capi.uni20_charge, symmetry: Symmetry) -> Charge:
    values: tuple[int, ...] = tuple(value.values[: len(symmetry.moduli)])
    return values[0] if len(values) == 1 else values


def _read_sectors(leg: capi.uni20_leg) -> tuple[Symmetry, dict[Charge, int]]:
    info, sector, sectors = capi.uni20_leg_info(), capi.uni20_sector(), {}
    capi.uni20_leg_get_info(info, leg)
    symmetry = read_symmetry(info.symmetry)
    for index in range(info.sectors):
        capi.uni20_leg_get_sector(sector, leg, index)
        sectors[read_charge(sector.charge, symmetry)] = sector.extent
    return symmetry, sectors


class Leg:
    """A direction, and the extent of each charge, in the order that the dense form has them.

    An outgoing leg is a ket, and an incoming one a bra. `value` is what uni20.capi takes.
    """

    def __init__(
        self, symmetry: Symmetry, sectors: Mapping[Any, int], direction: Direction = "out"
    ) -> None:
        code = _options.choose("direction", direction, {"out": capi.UNI20_OUT, "in": capi.UNI20_IN})
        listed = [
            capi.uni20_sector(charge=write_charge(charge, symmetry), extent=extent)
            for charge, extent in sectors.items()
        ]
        self.value = capi.uni20_leg()
        capi.uni20_leg_create(self.value, write_symmetry(symmetry), code, len(listed), listed)
        finalize(self, capi.uni20_leg_destroy, self.value)

    @property
    def symmetry(self) -> Symmetry:
        """The symmetry of its charges."""
        return _read_sectors(self.value)[0]

    @property
    def sectors(self) -> dict[Charge, int]:
        """The extent of each charge."""
        return _read_sectors(self.value)[1]

    @property
    def direction(self) -> Direction:
        """Whether it is outgoing or incoming."""
        return "in" if self.value.direction == capi.UNI20_IN else "out"

    @property
    def extent(self) -> int:
        """The sum of its sectors' extents."""
        return extent_of(self.value)

    def dual(self) -> Leg:
        """Return the same sectors with the other direction."""
        return read_leg(capi.uni20_leg_dual(self.value))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Leg) and capi.uni20_leg_equal(self.value, other.value)

    def __hash__(self) -> int:
        return hash((self.direction, *self.sectors.items()))

    def __reduce__(self) -> Any:
        return Leg, (self.symmetry, self.sectors, self.direction)

    def __repr__(self) -> str:
        return f"Leg({self.symmetry}, {self.sectors}, {self.direction!r})"


def extent_of(value: capi.uni20_leg) -> int:
    info = capi.uni20_leg_info()
    capi.uni20_leg_get_info(info, value)
    return info.extent


def read_leg(value: capi.uni20_leg) -> Leg:
    return Leg(*_read_sectors(value), "in" if value.direction == capi.UNI20_IN else "out")
