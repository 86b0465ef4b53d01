"""The procedures and names of the Fortran module, from the declarations of the public headers."""

from __future__ import annotations

import itertools
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, replace

from ..dtypes import DTYPES, DType
from ..headers import Api, Call, HeaderError
from . import arguments, types
from .arguments import Argument

LONGEST_NAME = 63
LINE_WIDTH = 110
C_ONLY_CALLS = {"uni20_release_at_scope_exit"}

# The public names that the template adds.
OWN_NAMES = ("uni20_string",)


@dataclass(frozen=True)
class Result:
    """What a function returns in Fortran and in C, and the statement that gets it from C."""

    kind: str
    c_kind: str
    statement: str = "outcome = %s"


@dataclass(frozen=True)
class Procedure:
    """One form of a public call, and the C function that it calls."""

    name: str
    c: Call
    result: Result
    arguments: tuple[Argument, ...]


def result_of(api: Api, call: Call) -> Result:
    """Return the call's result, which has no kind if it is void."""
    base, pointers = call.result.base, call.result.pointers
    if (base, pointers) == ("void", 0):
        return Result("", "", "call %s")
    if (base, pointers) == ("char", 1):
        return Result("character(:), allocatable", types.C_PTR, "call copy_text(outcome, %s)")
    kind = types.type_and_zero(api, base, pointers)[0]
    if base in api.handles:
        return Result(kind, types.C_PTR, "outcome%%ptr = %s")
    return Result("logical" if (base, pointers) == ("bool", 0) else kind, kind)


def untyped_forms(plain: tuple[Argument, ...]) -> Iterator[tuple[list[str], tuple[Argument, ...]]]:
    """Yield each mix of scalars and each width of integers, with words that tell them apart."""
    choices = [
        arguments.scalar_forms(a) if a.dummy.startswith("type(uni20_scalar)") else {"": a}
        for a in plain
    ]
    for mix in itertools.product(*(choice.items() for choice in choices)):
        words = [word for word, _ in mix if word]
        wide = tuple(argument for _, argument in mix)
        narrow = tuple(map(arguments.narrowed, wide))
        if narrow == wide:
            yield words, wide
        else:
            yield [*words, "int64"], wide
            yield [*words, "int"], narrow


def typed_form(call: Call, plain: tuple[Argument, ...], dtype: DType) -> tuple[Argument, ...]:
    """Return the arguments for the call's form in typed.h, or none if Fortran has no use for it."""
    named = {p.name: argument for p, argument in zip(call.parameters, plain)}
    if call.name.startswith("uni20_acquire_") and "tensor" in named:
        return (*plain, arguments.leased_array(call, dtype))
    host = next((p for p in call.parameters if p.base == "void"), None)
    if host is None:
        return ()
    if host.name == "array":
        # C's arrays are row-major, and a Fortran array is that of the transpose.
        tensor = "dst" if host.const else "src"
        named[tensor] = replace(named[tensor], actual=f"uni20_transpose({tensor})")
        named[host.name] = arguments.host_array(call, host, dtype, tensor)
    else:
        named[host.name] = arguments.host_value(host, dtype)
    return tuple(named.values())


def procedures_of(api: Api, call: Call) -> list[Procedure]:
    """Return the forms of a call. A single one has the call's own name."""
    plain = tuple(arguments.plain(api, call, p) for p in call.parameters)
    forms = [("_".join(words), call, form) for words, form in untyped_forms(plain)]
    typed = [
        (dtype.name, api.calls[f"{call.name}_{dtype.name}"], form)
        for dtype in DTYPES
        if f"{call.name}_{dtype.name}" in api.calls and (form := typed_form(call, plain, dtype))
    ]
    if call.name == "uni20_fill":
        kinds = {**{dtype.name: types.element_type(dtype) for dtype in DTYPES}, "int": types.INT}
        typed = [(word, call, (*plain[:-1], arguments.fill_value(kinds[word]))) for word in kinds]
    # Where host values have a type, a bare address would only be a way to get the order wrong.
    forms = typed if typed and any(p.base == "void" for p in call.parameters) else forms + typed
    stem, result = call.name.removeprefix("uni20_"), result_of(api, call)
    return [
        Procedure(f"{stem}_of_{word or 'any'}" if len(forms) > 1 else call.name, c, result, form)
        for word, c, form in forms
    ]


def public_calls(api: Api) -> dict[str, list[Procedure]]:
    """Return the forms of each call whose name does not end in a dtype."""
    typed = tuple(f"_{dtype.name}" for dtype in DTYPES)
    calls = {}
    for name, call in api.calls.items():
        if name not in C_ONLY_CALLS and not name.endswith(typed):
            try:
                calls[name] = procedures_of(api, call)
            except HeaderError as error:
                raise HeaderError(f"{name}: {error}") from None
    return calls


def check_names(names: list[str]) -> None:
    """Fortran has one namespace, ignores case, and limits a name's length."""
    seen: dict[str, str] = {}
    for name in names:
        if len(name) > LONGEST_NAME:
            raise HeaderError(f"{name} is longer than Fortran's {LONGEST_NAME} characters")
        if name.lower() in seen:
            raise HeaderError(f"{name} and {seen[name.lower()]} are one name in Fortran")
        seen[name.lower()] = name


def context(api: Api) -> dict[str, object]:
    """Return what the Fortran templates see."""
    constants, calls = types.constants(api), public_calls(api)
    bindings = {form.c.name: form for forms in calls.values() for form in forms}
    check_names([*constants, *api.handles, *api.structs, *calls, *OWN_NAMES])
    check_names([f"c_{name}" for name in bindings])
    return {
        "api": api,
        "constants": constants,
        "components": {
            name: [types.component(api, field) for field in fields]
            for name, fields in api.structs.items()
        },
        "sized": [name for name in api.structs if types.is_sized(api, name)],
        "calls": calls,
        "bindings": list(bindings.values()),
        "element_type": types.element_type,
    }


def fold(source: str) -> str:
    """Continue long lines, which must hold no comment and no string with a space in it."""
    return "".join(" &\n".join(pieces(line)) + "\n" for line in source.splitlines())


def pieces(line: str) -> list[str]:
    """Break one line at its spaces."""
    if len(line) <= LINE_WIDTH:
        return [line]
    indent = " " * (len(line) - len(line.lstrip()) + 8)
    return textwrap.wrap(line, LINE_WIDTH, subsequent_indent=indent, break_long_words=False)
