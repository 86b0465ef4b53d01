"""Reads a user's spec file. docs/custom-operations.md describes the format."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from .expression import ExpressionError, names_in
from .names import is_library_name, is_reserved
from .operation import MAX_INPUTS, MAX_SCALARS, Operation, Parameter

KINDS: dict[str, Literal["output", "input", "scalar"]] = {
    "output": "output",
    "input": "input",
    "inputs": "input",
    "scalar": "scalar",
    "scalars": "scalar",
}
KEYS = "name, output, inputs, scalars and expression"
LIMITS = {"input": MAX_INPUTS, "scalar": MAX_SCALARS}
MAX_CHARACTERS = 1_000_000
NOT_UTF8 = "the file is not UTF-8 text; save it as UTF-8"


class SpecError(Exception):
    """Says what is wrong with a spec, and on which line."""

    def __init__(self, line: int, cause: str) -> None:
        super().__init__(cause)
        self.line = line


@dataclass
class Draft:
    """What the lines so far have said, and where."""

    values: dict[str, tuple[int, str]] = field(default_factory=dict)
    parameters: dict[Parameter, int] = field(default_factory=dict)

    def set(self, line: int, key: str, value: str) -> None:
        """Take a line that may stand only once."""
        if key in self.values:
            raise SpecError(line, f"'{key}' was given on line {self.values[key][0]} already")
        self.values[key] = (line, value)

    def declare(self, line: int, key: str, text: str) -> None:
        """Take one item of a list of parameters."""
        words = text.split()
        real = len(words) == 2 and words[0] == "real"
        if len(words) != 1 and not real:
            raise SpecError(line, f"expected NAME or 'real NAME' between commas, not '{text}'")
        parameter = Parameter(check_name(line, words[-1]), KINDS[key], real)
        for other, other_line in self.parameters.items():
            if other.name == parameter.name:
                raise SpecError(line, f"'{other.name}' was declared on line {other_line} already")
            if other.kind == parameter.kind == "output":
                raise SpecError(line, f"there is one output, and it is '{other.name}'")
        kind = parameter.kind
        if sum(other.kind == kind for other in self.parameters) == LIMITS.get(kind):
            raise SpecError(
                line, f"'{parameter.name}' is one {kind} too many; the limit is {LIMITS[kind]}"
            )
        self.parameters[parameter] = line


def check_name(line: int, name: str) -> str:
    """Return the name if the generated code can use it."""
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,62}", name):
        raise SpecError(
            line, f"'{name}' is not a name: up to 63 letters, digits and _, the first a letter"
        )
    if is_reserved(name):
        raise SpecError(line, f"the name '{name}' is reserved; choose another")
    return name


def check_operation_name(line: int, name: str) -> str:
    """Return the name if a function and a header can have it."""
    if is_library_name(check_name(line, name)):
        raise SpecError(
            line, f"the C library, BLAS, LAPACK or CUDA has the name '{name}'; choose another"
        )
    return name


def entries(text: str) -> Iterator[tuple[int, str, str]]:
    """Yield the number, the key and the value of each line that says something."""
    for number, line in enumerate(text.split("\n"), 1):
        content = " ".join(line.partition("#")[0].split())
        key, colon, value = (part.strip() for part in content.partition(":"))
        if content and not colon:
            raise SpecError(number, f"expected 'key: value', not '{content}'; the keys are {KEYS}")
        if content:
            yield number, key.lower(), value


def read_lines(text: str) -> Draft:
    """Return what the lines say, each checked on its own."""
    draft = Draft()
    for line, key, value in entries(text):
        if key in KINDS:
            for item in value.removesuffix(",").split(",") if value else ():
                draft.declare(line, key, item.strip())
        elif key not in ("name", "expression"):
            raise SpecError(line, f"'{key}' is not a key; the keys are {KEYS}")
        elif not value:
            raise SpecError(line, f"'{key}' has no value")
        else:
            draft.set(line, key, check_operation_name(line, value) if key == "name" else value)
    return draft


def check_use(draft: Draft, operation: Operation) -> None:
    """Check the expression against the parameters."""
    line = draft.values["expression"][0]
    try:
        _ = operation.instances
    except ExpressionError as error:
        raise SpecError(line, str(error)) from None
    used = names_in(operation.expression)
    for parameter, declared in draft.parameters.items():
        if parameter.name == operation.name:
            raise SpecError(declared, f"'{parameter.name}' is the operation's own name")
        if parameter.kind != "output" and parameter.name not in used:
            raise SpecError(declared, f"the expression does not use '{parameter.name}'")
    if len(operation.inputs) > MAX_INPUTS:
        raise SpecError(
            line,
            f"the expression reads {len(operation.inputs)} tensors, counting the output if it is "
            f"read; the limit is {MAX_INPUTS}",
        )


def parse_spec(text: str) -> Operation:
    """Return the operation that a spec describes, or raise SpecError."""
    draft = read_lines(text)
    given = {*draft.values, *(parameter.kind for parameter in draft.parameters)}
    for key in ("name", "output", "expression"):
        if key not in given:
            raise SpecError(max(1, len(text.splitlines())), f"the spec ends with no '{key}' line")
    operation = Operation(
        draft.values["name"][1], tuple(draft.parameters), draft.values["expression"][1], prefix=""
    )
    check_use(draft, operation)
    return operation


def read_spec(path: Path) -> Operation:
    """Return the operation in a file, or raise SpecError or OSError."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(MAX_CHARACTERS + 1)
    except UnicodeDecodeError as error:
        raise SpecError(error.object.count(b"\n", 0, error.start) + 1, NOT_UTF8) from None
    # ASCII text that was saved as UTF-16 with no byte-order mark is valid UTF-8, full of zeros.
    if "\0" in text:
        raise SpecError(text.count("\n", 0, text.index("\0")) + 1, NOT_UTF8)
    if len(text) > MAX_CHARACTERS:
        raise SpecError(
            text.count("\n", 0, MAX_CHARACTERS) + 1,
            f"the file is longer than the limit of {MAX_CHARACTERS:,} characters",
        )
    return parse_spec(text)
