"""Writes uni20/capi.py from the public headers: generate.py OUTPUT INCLUDE-FOLDER..."""

from __future__ import annotations

import keyword
import re
import sys
import textwrap
from pathlib import Path

from generator.headers import Api, HeaderError, Variable, read_api, read_comments
from generator.render import render, write_atomically

INTEGERS = {
    "int": "ctypes.c_int",
    "int64_t": "ctypes.c_int64",
    "uint64_t": "ctypes.c_uint64",
    "size_t": "ctypes.c_size_t",
}

# The ctypes type and the annotation of the other plain types.
PLAIN = {
    "bool": ("ctypes.c_bool", "bool"),
    "char": ("ctypes.c_char", "bytes"),
    "double": ("ctypes.c_double", "float"),
    "uni20_c128": ("_ffi.Complex", "complex"),
}


class Binding:
    """How each C type is declared to ctypes, annotated, and converted from a caller's value."""

    def __init__(self, api: Api) -> None:
        self.api = api
        self.types = {
            **PLAIN,
            **{name: (ctype, "int") for name, ctype in INTEGERS.items()},
            **dict.fromkeys(api.enums, (INTEGERS["int"], "int")),
            **{name: (name, name) for name in api.structs},
        }

    def split(self, variable: Variable) -> tuple[str, str, int]:
        """The ctypes type and annotation at the bottom of a type, and the pointers above those."""
        base, pointers = variable.base, variable.pointers
        if base == "char" and pointers == 1 and variable.const:
            return "ctypes.c_char_p", "bytes", 0
        if base in self.api.handles and pointers:
            return base, base, pointers - 1
        if base in self.types:
            return (*self.types[base], pointers)
        if pointers:
            return "ctypes.c_void_p", "int | None", pointers - 1
        if base == "void":
            return "None", "None", 0
        raise HeaderError(f"`{base} {variable.name}` has no Python form")

    def ctype(self, variable: Variable) -> str:
        ctype, _, pointers = self.split(variable)
        ctype = "ctypes.POINTER(" * pointers + ctype + ")" * pointers
        return f"{ctype} * {variable.length}" if variable.length else ctype

    def output(self, variable: Variable) -> str:
        """The annotation of a result or a field."""
        _, annotation, pointers = self.split(variable)
        return "Any" if pointers or (variable.length and annotation != "bytes") else annotation

    def input(self, variable: Variable) -> tuple[str, str]:
        """The annotation of a parameter, and the expression that passes it on."""
        ctype, annotation, pointers = self.split(variable)
        name = identifier(variable)
        if pointers:
            forms = [annotation] if ctype == annotation else []
            forms += [f"Sequence[{annotation}]"] if variable.const else []
            converted = f'_ffi.pointer({name}, {ctype}, "{name}", {variable.const})'
            return " | ".join([*forms, "_ffi.Memory"]), converted
        if ctype in INTEGERS.values():
            return "int", f'_ffi.integer({name}, {ctype}, "{name}")'
        if ctype == "ctypes.c_char_p":
            return "_ffi.Text", f'_ffi.text({name}, "{name}")'
        if ctype == "ctypes.c_void_p":
            return "int | _ffi.Memory", f'_ffi.address({name}, "{name}", {variable.const})'
        if ctype == "ctypes.c_double":
            return "float", f"ctypes.c_double({name})"
        if ctype == "uni20_scalar":
            return "uni20_scalar | complex", f"_scalar({name})"
        return annotation + " | None" * (ctype in self.api.handles), name


def identifier(variable: Variable) -> str:
    return variable.name + "_" * keyword.iskeyword(variable.name)


def constants(api: Api) -> dict[str, str]:
    """The public macros that are numbers or texts, and the enumerators."""
    macros = {name: text.replace("INT64_MAX", str(2**63 - 1)) for name, text in api.macros.items()}
    found = {
        name: text
        for name, text in macros.items()
        if "__" not in name and re.fullmatch(r'\d+|"[^"]*"', text)
    }
    return found | {name: text for enum in api.enums.values() for name, text in enum.items()}


def main() -> None:
    output, *folders = map(Path, sys.argv[1:])
    api, comments = read_api(folders), read_comments(folders)

    def docstring(name: str) -> str:
        text = comments.get(name, f"The C library's {name}.")
        text = text.replace("\\", "\\\\").replace('"', '\\"')
        return textwrap.indent(f'"""{text}"""', "    ")

    context = {
        "api": api,
        "binding": Binding(api),
        "constants": constants(api),
        "docstring": docstring,
        "identifier": identifier,
    }
    write_atomically(output, render("python/capi.py.j2", context))


if __name__ == "__main__":
    main()
