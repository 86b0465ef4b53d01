"""An elementwise operation, whether from the library's table or from a user's spec."""

from dataclasses import dataclass
from typing import Literal

from .dtypes import DTYPES, WORDS, DType
from .expression import ExpressionError, Value, is_too_costly_to_inline, names_in, translate

# As UNI20__MAX_OPERANDS, less the output, and UNI20__MAX_SCALARS.
MAX_INPUTS = 4
MAX_SCALARS = 4


@dataclass(frozen=True)
class Parameter:
    """An argument of the operation's function. A `real` one is real in the complex types too."""

    name: str
    kind: Literal["output", "input", "scalar"]
    real: bool = False


@dataclass(frozen=True)
class Instance:
    """The operation for one choice of types."""

    name: str
    dtype: DType  # of the scalars
    output: DType
    inputs: tuple[DType, ...]
    result: Value  # before it is converted to the output's type


@dataclass(frozen=True)
class Operation:
    """output = expression, of the scalars and of one element of each input, or of the output.

    `types` says what it is instantiated for:
      same: each dtype, or each real one if all its tensors are real.
      convert: each pair of an output's and an input's dtype that keeps imaginary parts.
      bitwise: each width. It only moves bits, and may get several neighbouring elements as one.
        It has no public function, since its callers do more.
    """

    name: str
    parameters: tuple[Parameter, ...]
    expression: str
    summary: str = ""
    types: Literal["same", "convert", "bitwise"] = "same"
    prefix: str = "uni20_"
    # Runs in its place when the last scalar is a host zero, and lacks that and the last input.
    if_last_scalar_is_zero: str = ""

    @property
    def function(self) -> str:
        """Its public name."""
        return self.prefix + self.name

    @property
    def output(self) -> Parameter:
        """The operand that it writes."""
        return next(each for each in self.parameters if each.kind == "output")

    @property
    def inputs(self) -> tuple[Parameter, ...]:
        """The operands that it reads. The output comes last, if it is one of them."""
        inputs = tuple(each for each in self.parameters if each.kind == "input")
        return (*inputs, self.output) if self.output.name in names_in(self.expression) else inputs

    @property
    def scalars(self) -> tuple[Parameter, ...]:
        """Its scalars."""
        return tuple(each for each in self.parameters if each.kind == "scalar")

    @property
    def is_real(self) -> bool:
        """Whether it takes no complex tensor."""
        return all(each.real for each in (self.output, *self.inputs))

    @property
    def formula(self) -> str:
        """What it computes, as the documentation gives it."""
        return f"{self.output.name} = {self.expression}"

    @property
    def outlined(self) -> bool:
        """Whether its kernels call the expression and its costly functions, and do not inline."""
        return is_too_costly_to_inline(self.expression)

    @property
    def instances(self) -> tuple[Instance, ...]:
        """Its instantiations, those with real inputs first, since a call takes the first that fits.
        Raises ExpressionError if the expression does not suit one."""
        if self.types == "bitwise":
            return tuple(self.instance(word.name, word, word) for word in WORDS)
        if self.types == "convert":
            return tuple(
                self.instance(f"{output.name}_from_{dtype.name}", dtype, output)
                for output in DTYPES
                for dtype in DTYPES
                if output.is_complex or not dtype.is_complex
            )
        return tuple(
            self.instance(dtype.name, dtype, dtype.real if self.output.real else dtype)
            for dtype in DTYPES
            if not (dtype.is_complex and self.is_real)
        )

    def may_promote(self, operand: Parameter) -> bool:
        """Whether a complex instance may be given a real tensor for this input. With a real output
        and no other complex input, such a call has a real instance."""
        others = (each for each in (self.output, *self.inputs) if each != operand)
        is_input = self.types == "same" and operand.kind == "input"
        return is_input and not all(each.real for each in others)

    def instance(self, name: str, dtype: DType, output: DType) -> Instance:
        """Return the instantiation whose inputs and scalars are of `dtype`, or of its real type."""
        types = {each.name: dtype.real if each.real else dtype for each in self.parameters}
        scalars = [each.name for each in self.scalars]
        result = translate(self.expression, types, scalars, dtype if dtype in WORDS else dtype.real)
        if result.dtype.is_complex and not output.is_complex:
            raise ExpressionError(
                f"the expression can be complex, but '{self.output.name}' is real; "
                "take real(...), imag(...) or abs(...) of it"
            )
        return Instance(name, dtype, output, tuple(types[x.name] for x in self.inputs), result)
