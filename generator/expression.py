"""Translates an operation's expression to C that calls <uni20/kernel/arithmetic.h>."""

from __future__ import annotations

import ast
import re
import warnings
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from .dtypes import DType

# Each function's number of arguments.
FUNCTIONS = {
    "abs": 1,
    "abs2": 1,
    "conj": 1,
    "exp": 1,
    "imag": 1,
    "real": 1,
    "sqrt": 1,
    "times": 2,
}
REAL_VALUED = {"abs", "abs2", "imag", "real"}
OPERATORS = {
    ast.Add: ("+", "add"),
    ast.Sub: ("-", "subtract"),
    ast.Mult: ("*", "multiply"),
    ast.Div: ("/", "divide"),
}
MAX_EXPONENT = 64
MAX_LENGTH = 500
# A sum that fills MAX_LENGTH is within this, and clang takes 256 levels of parentheses.
MAX_DEPTH = 250
# Each of these becomes as many instructions as about COSTLY_WEIGHT sums or products.
COSTLY = re.compile(r"/|\*\*|\b(?:abs|exp|sqrt)\b")
COSTLY_WEIGHT = 8
MAX_INLINED = 80
FLOAT_RANGE = (1.5e-45, 3.4028234e38)


class ExpressionError(Exception):
    """Says what is wrong with an expression."""


@dataclass(frozen=True)
class Value:
    """A C expression that needs no parentheses around it, and its type."""

    code: str
    dtype: DType
    times: tuple[Value, ...] = ()  # the arguments, if it is a call of times()


def parse(text: str) -> ast.expr:
    """Return the expression's tree."""
    if len(text) > MAX_LENGTH:
        raise ExpressionError(f"the expression is longer than {MAX_LENGTH} characters")
    if not text.isascii():
        odd = next(character for character in text if not character.isascii())
        raise ExpressionError(f"the expression holds {odd!r}, which is not ASCII")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            tree = ast.parse(text, mode="eval").body
    except (SyntaxError, ValueError, MemoryError, RecursionError) as error:
        reason = error.msg if isinstance(error, SyntaxError) else str(error)
        raise ExpressionError(f"cannot read the expression '{text}': {reason}") from None
    if depth(tree) > MAX_DEPTH:
        raise ExpressionError(f"the expression nests more than {MAX_DEPTH} operations")
    return tree


def depth(tree: ast.AST) -> int:
    """Return how many levels lie below the root, without recursion."""
    levels, level = 0, [tree]
    while level := [
        child for node in level for child in ast.iter_child_nodes(node) if hasattr(child, "lineno")
    ]:
        levels += 1
    return levels


def is_too_costly_to_inline(text: str) -> bool:
    """Whether nvcc would take long to inline the expression in each unrolled step of a kernel."""
    cheap = sum(map(text.count, "+-*"))
    return cheap + COSTLY_WEIGHT * len(COSTLY.findall(text)) > MAX_INLINED


def names_in(text: str) -> set[str]:
    """Return the names that the expression uses."""
    return {node.id for node in ast.walk(parse(text)) if isinstance(node, ast.Name)}


def translate(
    text: str, types: Mapping[str, DType], scalars: Collection[str], precision: DType
) -> Value:
    """Return C for the expression. Its names have `types`, and its numbers are of `precision`."""
    return Translator(text, types, scalars, precision).visit(parse(text))


def call(function: str, dtype: DType, *arguments: Value) -> str:
    """Return a call to the arithmetic header."""
    return f"uni20__{function}_{dtype.name}({', '.join(each.code for each in arguments)})"


def combine(function: str, left: Value, right: Value) -> Value:
    """Return a function of two values. A real one is not made complex, which would cost time and
    turn its partner's infinities into NaNs."""
    if left.dtype == right.dtype:
        return Value(call(function, left.dtype, left, right), left.dtype)
    if left.dtype.is_complex:
        return Value(call(f"{function}_by_real", left.dtype, left, right), left.dtype)
    return Value(call(f"{function}_real_by", right.dtype, left, right), right.dtype)


@dataclass(frozen=True)
class Translator:
    """Walks a tree, and refuses all that is not arithmetic."""

    text: str
    types: Mapping[str, DType]
    scalars: Collection[str]
    precision: DType

    def source(self, node: ast.expr) -> str:
        """Return the node as the user wrote it."""
        return self.text[node.col_offset : node.end_col_offset]

    def is_complex_scalar(self, node: ast.expr, value: Value) -> bool:
        """Whether the node reads no tensor, and has a complex type. Its value may still be real."""
        names = {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}
        return value.dtype.is_complex and names <= {*self.scalars, *FUNCTIONS}

    def visit(self, node: ast.expr) -> Value:
        """Translate any node."""
        if isinstance(node, ast.Name):
            return self.name(node.id)
        if isinstance(node, ast.Constant):
            return self.number(node.value, self.source(node))
        if isinstance(node, ast.Call):
            return self.function(node)
        if isinstance(node, ast.BinOp):
            return self.binary(node)
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.UAdd):
            return self.visit(node.operand)
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
            value = self.visit(node.operand)
            if value.dtype.is_complex:
                return Value(call("negate", value.dtype, value), value.dtype)
            return Value(f"(-{value.code})", value.dtype)
        raise ExpressionError(f"'{self.source(node)}' is not arithmetic")

    def name(self, name: str) -> Value:
        """Translate an operand or a scalar."""
        if name in FUNCTIONS:
            raise ExpressionError(f"'{name}' is a function; write {name}(...)")
        if name not in self.types:
            raise ExpressionError(f"'{name}' is not declared as an output, input or scalar")
        return Value(name, self.types[name])

    def number(self, value: object, written: str) -> Value:
        """Translate a constant."""
        if isinstance(value, complex):
            raise ExpressionError(f"the real types cannot hold {value}; pass it as a scalar")
        if isinstance(value, bool) or not isinstance(value, (int, float)):
            raise ExpressionError(f"{value!r} is not a number")
        # Python reads 1e-400 as zero, so the digits decide whether zero was meant.
        is_zero = value == 0 and not re.match(r"[0._]*[1-9]", written)
        if not is_zero and not FLOAT_RANGE[0] <= value <= FLOAT_RANGE[1]:
            raise ExpressionError(f"{written} is outside the range of f32; pass it as a scalar")
        return Value(f"{float(value)!r}{self.precision.suffix}", self.precision)

    def function(self, node: ast.Call) -> Value:
        """Translate a call."""
        name = self.source(node.func)
        if name not in FUNCTIONS:
            raise ExpressionError(f"'{name}' is not one of the functions {', '.join(FUNCTIONS)}")
        if node.keywords or len(node.args) != FUNCTIONS[name]:
            count = "one argument" if FUNCTIONS[name] == 1 else "two arguments"
            raise ExpressionError(f"{name}() takes {count}, without names")
        values = [self.visit(argument) for argument in node.args]
        if len(values) == 2:
            return replace(combine(name, *values), times=tuple(values))
        dtype = values[0].dtype
        return Value(call(name, dtype, *values), dtype.real if name in REAL_VALUED else dtype)

    def binary(self, node: ast.BinOp) -> Value:
        """Translate an operator."""
        left = self.visit(node.left)
        if isinstance(node.op, ast.Pow):
            exponent = Value(str(self.whole_exponent(node.right)), self.precision)
            return Value(call("power", left.dtype, left, exponent), left.dtype)
        if type(node.op) not in OPERATORS:
            raise ExpressionError(
                f"'{self.source(node)}' has an operator other than +, -, *, / and ** (for powers)"
            )
        symbol, function = OPERATORS[type(node.op)]
        right = self.visit(node.right)
        if special := self.with_scalar(function, node, left, right):
            return special
        if left.dtype.is_complex or right.dtype.is_complex:
            return combine(function, left, right)
        return Value(f"({left.code} {symbol} {right.code})", left.dtype)

    def with_scalar(
        self, function: str, node: ast.BinOp, left: Value, right: Value
    ) -> Value | None:
        """Translate an operator with a scalar, so that a real value acts on each part alone."""
        if function == "multiply" and self.is_complex_scalar(node.left, left):
            return combine("scale", left, right)
        if function == "multiply" and self.is_complex_scalar(node.right, right):
            return combine("scale", right, left)
        if (
            function == "divide"
            and left.dtype.is_complex
            and self.is_complex_scalar(node.right, right)
        ):
            return combine("divide_by_scalar", left, right)
        if function == "add" and right.times and {x.dtype for x in right.times} == {left.dtype}:
            return Value(call("add_times", left.dtype, left, *right.times), left.dtype)
        return None

    def whole_exponent(self, node: ast.expr) -> int:
        """Return the exponent of a power."""
        value = node.value if isinstance(node, ast.Constant) else None
        if type(value) is not int or not 0 <= value <= MAX_EXPONENT:
            raise ExpressionError(
                f"the exponent '{self.source(node)}' is not a whole number from 0 to {MAX_EXPONENT}"
            )
        return value
