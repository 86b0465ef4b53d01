"""Translates an operation's expression to C that calls the headers in <uni20/kernel/>."""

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
    "cos": 1,
    "exp": 1,
    "imag": 1,
    "log": 1,
    "max": 2,
    "min": 2,
    "real": 1,
    "sin": 1,
    "sqrt": 1,
    "tanh": 1,
    "times": 2,
    "where": 3,
}
COUNTS = {1: "one argument", 2: "two arguments", 3: "three arguments"}
REAL_VALUED = {"abs", "abs2", "imag", "real"}
OPERATORS = {
    ast.Add: ("+", "add"),
    ast.Sub: ("-", "subtract"),
    ast.Mult: ("*", "multiply"),
    ast.Div: ("/", "divide"),
}
COMPARISONS = {
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.Eq: "==",
    ast.NotEq: "!=",
}
CONNECTIVES = {ast.BitAnd: "&&", ast.BitOr: "||"}
# A power with a literal whole exponent up to this is a repeated product.
MAX_PRODUCT = 64
MAX_LENGTH = 500
# A sum that fills MAX_LENGTH is within this, and clang takes 256 levels of parentheses.
MAX_DEPTH = 250
# Each of these becomes as many instructions as about COSTLY_WEIGHT sums or products.
COSTLY = re.compile(r"/|\*\*|\b(?:abs|cos|exp|log|sin|sqrt|tanh) *\(")
COSTLY_WEIGHT = 8
CHEAP = re.compile(r"[-+*<>&|]|[=!]=|\b(?:max|min|where) *\(")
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
    truth: str = ""  # a C condition, if the value is its 1 or 0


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
    return len(CHEAP.findall(text)) + COSTLY_WEIGHT * len(COSTLY.findall(text)) > MAX_INLINED


def names_under(tree: ast.expr) -> set[str]:
    """Return the names that the tree reads. A word before a parenthesis is a function instead."""
    called = {node.func for node in ast.walk(tree) if isinstance(node, ast.Call)}
    return {node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and node not in called}


def names_in(text: str) -> set[str]:
    """Return the names that the expression reads."""
    return names_under(parse(text))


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


def alike(left: Value, right: Value) -> tuple[Value, Value]:
    """Return both values in one type: a real one beside a complex one gets an imaginary zero."""
    dtype = left.dtype if left.dtype.is_complex else right.dtype

    def promoted(value: Value) -> Value:
        zero = Value("0", value.dtype)
        return value if value.dtype == dtype else Value(call("make", dtype, value, zero), dtype)

    return promoted(left), promoted(right)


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

    def is_scalar(self, node: ast.expr) -> bool:
        """Whether the node reads no tensor."""
        return names_under(node) <= {*self.scalars}

    def is_complex_scalar(self, node: ast.expr, value: Value) -> bool:
        """Whether the node reads no tensor, and has a complex type. Its value may still be real."""
        return value.dtype.is_complex and self.is_scalar(node)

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
        if isinstance(node, ast.Compare):
            return self.comparison(node)
        if isinstance(node, ast.UnaryOp):
            return self.unary(node)
        if isinstance(node, ast.BoolOp):
            raise ExpressionError(f"'{self.source(node)}' has 'and' or 'or'; write & or |")
        if isinstance(node, ast.IfExp):
            raise ExpressionError(
                f"'{self.source(node)}' is not arithmetic; write where(condition, x, y)"
            )
        raise ExpressionError(f"'{self.source(node)}' is not arithmetic")

    def name(self, name: str) -> Value:
        """Translate an operand or a scalar."""
        if name in self.types:
            return Value(name, self.types[name])
        if name in FUNCTIONS:
            raise ExpressionError(f"'{name}' is a function; write {name}(...), or declare the name")
        raise ExpressionError(f"'{name}' is not declared as an output, input or scalar")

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
            raise ExpressionError(f"{name}() takes {COUNTS[FUNCTIONS[name]]}, without names")
        if name == "where":
            return self.where(*node.args)
        visit = self.ordered if name in ("min", "max") else self.visit
        values = [visit(argument) for argument in node.args]
        if name == "times":
            return replace(combine(name, *values), times=tuple(values))
        dtype = values[0].dtype
        return Value(call(name, dtype, *values), dtype.real if name in REAL_VALUED else dtype)

    def unary(self, node: ast.UnaryOp) -> Value:
        """Translate a sign, or the ~ of a condition."""
        if isinstance(node.op, ast.Not):
            raise ExpressionError(f"'{self.source(node)}' has 'not'; write ~(...)")
        if isinstance(node.op, ast.Invert):
            return self.condition(f"(!{self.truth(node.operand, node)})")
        value = self.visit(node.operand)
        if isinstance(node.op, ast.UAdd):
            return value
        if value.dtype.is_complex:
            return Value(call("negate", value.dtype, value), value.dtype)
        return Value(f"(-{value.code})", value.dtype)

    def binary(self, node: ast.BinOp) -> Value:
        """Translate an operator."""
        if isinstance(node.op, ast.Pow):
            return self.power(node.left, node.right)
        if type(node.op) in CONNECTIVES:
            first, second = self.truth(node.left, node), self.truth(node.right, node)
            return self.condition(f"({first} {CONNECTIVES[type(node.op)]} {second})")
        if type(node.op) not in OPERATORS:
            raise ExpressionError(
                f"'{self.source(node)}' has an operator other than +, -, *, /, &, | and "
                "** (for powers)"
            )
        symbol, function = OPERATORS[type(node.op)]
        left, right = self.visit(node.left), self.visit(node.right)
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
        if function == "add" and right.times and {x.dtype for x in right.times} == {left.dtype}:
            return Value(call("add_times", left.dtype, left, *right.times), left.dtype)
        return None

    def power(self, base_node: ast.expr, exponent_node: ast.expr) -> Value:
        """Translate **."""
        base = self.visit(base_node)
        literal = exponent_node.value if isinstance(exponent_node, ast.Constant) else None
        if type(literal) is int and literal <= MAX_PRODUCT:
            function, exponent = "power", Value(str(literal), self.precision)
        elif (exponent := self.visit(exponent_node)).dtype.is_complex:
            function, (base, exponent) = "complex_power", alike(base, exponent)
        else:
            function = "scalar_power" if self.is_scalar(exponent_node) else "real_power"
        return Value(call(function, base.dtype, base, exponent), base.dtype)

    def condition(self, truth: str) -> Value:
        """Return the value of a C condition, which counts as 1 or 0 in arithmetic."""
        return Value(f"({self.precision.ctype}){truth}", self.precision, truth=truth)

    def truth(self, node: ast.expr, within: ast.expr) -> str:
        """Translate an operand of &, | or ~."""
        if truth := self.visit(node).truth:
            return truth
        raise ExpressionError(
            f"'{self.source(node)}' in '{self.source(within)}' is not a comparison; "
            "put each comparison in parentheses, as in (x > 0) & (y > 0)"
        )

    def ordered(self, node: ast.expr) -> Value:
        """Translate what is compared by size."""
        value = self.visit(node)
        if not value.dtype.is_complex:
            return value
        text = self.source(node)
        declare = f", or declare it as 'real {text}'" if isinstance(node, ast.Name) else ""
        raise ExpressionError(
            f"'{text}' can be complex, and complex numbers have no order; "
            f"compare its abs(...) or real(...){declare}"
        )

    def comparison(self, node: ast.Compare) -> Value:
        """Translate a comparison."""
        symbol = COMPARISONS.get(type(node.ops[0]))
        if symbol is None:
            raise ExpressionError(f"'{self.source(node)}' is not arithmetic")
        if len(node.ops) > 1:
            raise ExpressionError(
                f"'{self.source(node)}' is a chain of comparisons; "
                "put each in parentheses, as in (a < x) & (x < b)"
            )
        visit = self.visit if symbol in ("==", "!=") else self.ordered
        return self.compare(symbol, visit(node.left), visit(node.comparators[0]))

    def compare(self, symbol: str, left: Value, right: Value) -> Value:
        """Return a comparison of two values. Complex ones are only equal or not."""
        left, right = alike(left, right)
        if not left.dtype.is_complex:
            return self.condition(f"({left.code} {symbol} {right.code})")
        equal = call("equal", left.dtype, left, right)
        return self.condition(equal if symbol == "==" else f"(!{equal})")

    def where(self, test: ast.expr, if_true: ast.expr, if_false: ast.expr) -> Value:
        """Translate where(). Any number but zero is true."""
        value = self.visit(test)
        truth = value.truth or self.compare("!=", value, Value("0", self.precision)).truth
        first, second = alike(self.visit(if_true), self.visit(if_false))
        return Value(f"({truth} ? {first.code} : {second.code})", first.dtype)
