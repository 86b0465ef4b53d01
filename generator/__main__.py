"""The build's command: python -m generator [--operation NAME] [-I FOLDER]... TEMPLATE OUTPUT."""

import argparse
import sys
from pathlib import Path

from .dtypes import DTYPES, WORDS
from .fortran import module as fortran
from .headers import HeaderError, read_api
from .operations import OPERATIONS
from .render import TEMPLATES, render, write_atomically


def generate(template: Path, context: dict[str, object]) -> str:
    """Return the template's text, under a comment that names it."""
    name = template.resolve().relative_to(TEMPLATES).as_posix()
    banner = f"Generated from templates/{name}. Do not edit."
    text = render(name, context)
    if template.name.endswith(".f90.j2"):
        return f"! {banner}\n{fortran.fold(text)}"
    return f"/* {banner} */\n{text}"


def main() -> None:
    """Render the template with the tables."""
    operations = {operation.name: operation for operation in OPERATIONS}
    parser = argparse.ArgumentParser(prog="generator", description="Render one template.")
    parser.add_argument("--operation", choices=operations, help="what the template calls op")
    parser.add_argument(
        "-I", dest="folders", type=Path, action="append", help="read the public headers from here"
    )
    parser.add_argument("template", type=Path)
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()
    context: dict[str, object] = {
        "dtypes": DTYPES,
        "words": WORDS,
        "operations": OPERATIONS,
        "custom": False,
    }
    if arguments.operation:
        context["op"] = operations[arguments.operation]
    if arguments.folders:
        try:
            context.update(fortran.context(read_api(arguments.folders)))
        except HeaderError as error:
            sys.exit(f"generator: the public headers have no Fortran form: {error}")
    write_atomically(arguments.output, generate(arguments.template, context))


if __name__ == "__main__":
    main()
