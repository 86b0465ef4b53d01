"""The table of elementwise operations."""

from dataclasses import dataclass

from .dtypes import DTYPES


@dataclass(frozen=True)
class Element:
    """A type that an operation is instantiated for."""

    name: str
    ctype: str


WORDS = (
    Element("bits32", "uint32_t"),
    Element("bits64", "uint64_t"),
    Element("bits128", "uni20__bits128"),
)


@dataclass(frozen=True)
class Operation:
    """out = expression, in terms of the named scalars and one element of each named input.

    A bitwise operation only moves bits. It is instantiated for each width instead of each dtype,
    and may be given several neighbouring elements as one.
    """

    name: str
    expression: str
    inputs: tuple[str, ...] = ()
    scalars: tuple[str, ...] = ()
    bitwise: bool = False

    @property
    def elements(self) -> tuple[Element, ...]:
        """Its instantiations, in the order that src/ops/map.c indexes them."""
        if self.bitwise:
            return WORDS
        return tuple(Element(dtype.name, dtype.ctype) for dtype in DTYPES)


OPERATIONS = (
    Operation("copy", "x", inputs=("x",), bitwise=True),
    Operation("fill", "value", scalars=("value",), bitwise=True),
)
