"""The build's command: python -m generator TEMPLATE OUTPUT."""

import argparse
from pathlib import Path

from .dtypes import DTYPES
from .render import render, write_atomically


def main() -> None:
    """Render the template with the tables."""
    parser = argparse.ArgumentParser(prog="generator", description="Render one template.")
    parser.add_argument("template", type=Path)
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()
    write_atomically(arguments.output, render(arguments.template, {"dtypes": DTYPES}))


if __name__ == "__main__":
    main()
