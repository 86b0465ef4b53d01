"""The build's command: python -m generator [--operation NAME] TEMPLATE OUTPUT."""

import argparse
from pathlib import Path

from .dtypes import DTYPES, WORDS
from .operations import OPERATIONS
from .render import render, write_atomically


def main() -> None:
    """Render the template with the tables."""
    operations = {operation.name: operation for operation in OPERATIONS}
    parser = argparse.ArgumentParser(prog="generator", description="Render one template.")
    parser.add_argument("--operation", choices=operations, help="what the template calls op")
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
    banner = f"/* Generated from templates/{arguments.template.name}. Do not edit. */\n"
    write_atomically(arguments.output, banner + render(arguments.template, context))


if __name__ == "__main__":
    main()
