"""Reads the declarations that a C compiler sees in the public headers.

This is the project's only parser of headers. The Fortran module, the Python binding, the fault
sweep's list of calls and the checks of the shared library all start from what it returns.

It knows just the C that they use. Anything else is an error, so nothing is left out unnoticed.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path


class HeaderError(Exception):
    """A declaration that cannot be read, or cannot be expressed in another language."""


@dataclass(frozen=True)
class Variable:
    """A field, a parameter or a result. A pointer to a function has the base "function"."""

    name: str
    base: str
    pointers: int = 0
    const: bool = False
    length: str = ""


@dataclass(frozen=True)
class Call:
    """A function that the library exports."""

    name: str
    result: Variable
    parameters: tuple[Variable, ...]


@dataclass
class Api:
    """The public declarations, each after those that it uses. Macros take no arguments."""

    macros: dict[str, str] = field(default_factory=dict)
    enums: dict[str, dict[str, str]] = field(default_factory=dict)
    handles: list[str] = field(default_factory=list)
    structs: dict[str, tuple[Variable, ...]] = field(default_factory=dict)
    calls: dict[str, Call] = field(default_factory=dict)


COMMENT = re.compile(r"/\*.*?\*/", re.DOTALL)
DOCUMENTED = re.compile(
    r"^/\*\* ((?:(?!\*/).)*)\*/\n(?:typedef (?:struct|enum) (\w+)|[\w *\n]*?\b(uni20_\w+)\()",
    re.DOTALL | re.MULTILINE,
)
VARIABLE = re.compile(r"(const )?((?:struct )?\w+)(?: | ?(\*+) ?)(\w+)(?:\[(\w+)\])?")
FUNCTION_POINTER = re.compile(r"(?:void|uni20_status) \(\*(\w+)\)\([^()]*\)")
DECORATION = re.compile(r"\bUNI20__(\w+_DECLS|GROWS)\b|\bUNI20__DECLARE_ACCESS\([^()]*\)")

# Inline and private functions, other libraries' structs, and the types of complex elements.
NOT_EXPORTED = re.compile(
    r"UNI20_(_HOST_)?INLINE .*|\w+ uni20__\w+\(.*|struct \w+"
    r"|typedef \w+ uni20_element_\w+|typedef struct uni20_c\d+ .*"
)


def read_api(folders: Sequence[Path]) -> Api:
    """Read <uni20/uni20.h> and all that it includes, from the first folder that has each."""
    api = Api()
    text = "\n".join(active_lines("uni20/uni20.h", folders, api.macros))
    for statement in statements(DECORATION.sub("", text)):
        if not NOT_EXPORTED.fullmatch(statement):
            declare(api, statement)
    return api


def read_comments(folders: Sequence[Path]) -> dict[str, str]:
    """Read the comment of each call and type, by its name."""
    comments = {}
    for path in (path for folder in folders for path in sorted(folder.glob("uni20/*.h"))):
        for comment, *names in DOCUMENTED.findall(path.read_text(encoding="utf-8")):
            comments["".join(names)] = re.sub(r"\n \* ?", "\n", comment).strip()
    return comments


def active_lines(name: str, folders: Sequence[Path], macros: dict[str, str]) -> Iterator[str]:
    """Yield a header's lines of C, obeying its directives but expanding no macro."""
    path = next((folder / name for folder in folders if (folder / name).is_file()), None)
    if path is None:
        raise HeaderError(f"cannot find <{name}>")
    text = COMMENT.sub(" ", path.read_text(encoding="utf-8")).replace("\\\n", " ")
    branches: list[bool] = []
    for line in (" ".join(line.split()) for line in text.splitlines()):
        if re.match("#if", line):
            branches.append(all(branches) and holds(line, macros))
        elif line == "#else":
            branches[-1] = not branches[-1]
        elif line == "#endif":
            branches.pop()
        elif not all(branches) and not line.startswith("#elif"):
            continue
        elif match := re.fullmatch(r"#include <(uni20/.*)>", line):
            yield from active_lines(match[1], folders, macros)
        elif match := re.fullmatch(r"#define (\w+)(?: (.*))?", line):
            macros[match[1]] = match[2] or ""
        elif not line.startswith("#"):
            yield line
        elif not re.match(r"#include <std\w+\.h>|#define \w+\(", line):
            raise HeaderError(f"cannot read `{line}` in <{name}>")


def holds(directive: str, macros: dict[str, str]) -> bool:
    """Evaluate #ifdef, #ifndef, or #if with one macro that is 0 or 1."""
    keyword, _, name = directive.partition(" ")
    if keyword in ("#ifdef", "#ifndef"):
        return (name in macros) == (keyword == "#ifdef")
    if macros.get(name) not in ("0", "1"):
        raise HeaderError(f"cannot read `{directive}`")
    return macros[name] == "1"


def statements(text: str) -> Iterator[str]:
    """Yield each declaration or function definition on one line, without its semicolon."""
    depth, pending = 0, ""
    for piece in re.split(r"([{};])", text):
        depth += (piece == "{") - (piece == "}")
        pending += piece
        if depth == 0 and (piece == ";" or (piece == "}" and "typedef" not in pending.split()[:1])):
            yield " ".join(pending.rstrip(";").split())
            pending = ""
    if pending.strip():
        raise HeaderError(f"cannot read `{pending.strip()}`")


def declare(api: Api, statement: str) -> None:
    """Add one declaration."""
    if match := re.fullmatch(r"typedef struct (\w+) \1", statement):
        api.handles.append(match[1])
    elif match := re.fullmatch(r"typedef struct (\w+) \{(.*); \} \1", statement):
        api.structs[match[1]] = tuple(map(variable, match[2].split(";")))
    elif match := re.fullmatch(r"typedef enum (\w+) \{(.*?),? \} \1", statement):
        api.enums[match[1]] = dict(map(enumerator, match[2].split(",")))
    elif match := re.fullmatch(r"([\w *]*[ *]uni20_\w+)\((.*)\)", statement):
        result = variable(match[1])
        texts = [] if match[2] == "void" else re.split(r",(?![^(]*\))", match[2])
        api.calls[result.name] = Call(result.name, result, tuple(map(variable, texts)))
    else:
        raise HeaderError(f"cannot read `{statement}`")


def variable(text: str) -> Variable:
    """Read a type and a name."""
    text = text.strip()
    if match := FUNCTION_POINTER.fullmatch(text):
        return Variable(match[1], "function", 1)
    if match := VARIABLE.fullmatch(text):
        return Variable(match[4], match[2], len(match[3] or ""), bool(match[1]), match[5] or "")
    raise HeaderError(f"cannot read `{text}`")


def enumerator(text: str) -> tuple[str, str]:
    """Read a name and its value: a decimal number, or an earlier name."""
    match = re.fullmatch(r"(\w+) = (0|[1-9]\d*|UNI20_\w+)", text.strip())
    if not match:
        raise HeaderError(f"cannot read `{text.strip()}`")
    return match[1], match[2]
