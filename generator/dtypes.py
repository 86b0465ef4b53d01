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


DTYPES = (
    DType("f32", "float", 4, "f32", "float"),
    DType("f64", "double", 8, "f64", "double"),
    DType("c64", "uni20_c64", 8, "f32", "float"),
    DType("c128", "uni20_c128", 16, "f64", "double"),
)
