"""The table of element types."""

from dataclasses import dataclass


@dataclass(frozen=True)
class DType:
    """One element type, as the templates see it."""

    name: str
    ctype: str
    size: int
    real_name: str
    real_ctype: str

    @property
    def enum(self) -> str:
        """Its uni20_dtype constant."""
        return f"UNI20_{self.name.upper()}"

    @property
    def is_complex(self) -> bool:
        """Whether it has an imaginary part."""
        return self.name != self.real_name

    @property
    def real(self) -> "DType":
        """The type of its real part."""
        return next(dtype for dtype in DTYPES if dtype.name == self.real_name)

    @property
    def suffix(self) -> str:
        """What C adds to a literal, or to the name of a function of <math.h>, of its precision."""
        return "f" if self.real_ctype == "float" else ""


DTYPES = (
    DType("f32", "float", 4, "f32", "float"),
    DType("f64", "double", 8, "f64", "double"),
    DType("c64", "uni20_c64", 8, "f32", "float"),
    DType("c128", "uni20_c128", 16, "f64", "double"),
)

# What an operation that only moves bits takes its elements for.
WORDS = (
    DType("bits32", "uint32_t", 4, "bits32", "uint32_t"),
    DType("bits64", "uint64_t", 8, "bits64", "uint64_t"),
    DType("bits128", "uni20__bits128", 16, "bits128", "uni20__bits128"),
)
