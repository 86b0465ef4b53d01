"""A Doxygen filter that makes a Markdown page come out as it does on a forge."""

import re
import sys
from pathlib import Path

FENCE = re.compile(r"(^```.*?^```)", re.MULTILINE | re.DOTALL)
HEADING = re.compile(r"^##+ (.+)$", re.MULTILINE)
LINK_TO_HEADING = re.compile(r"\]\(([\w./-]*)#([\w-]+)\)")
CODE = re.compile(r"`([^`]+)`")


def slug(heading: str) -> str:
    """What follows the # in a link to the heading."""
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


def label(page: Path, anchor: str) -> str:
    """Doxygen's anchors are global, and older versions derive none from a heading's words."""
    return re.sub(r"[^A-Za-z0-9]", "_", f"{page.stem}_{anchor}")


def literal(code: str) -> str:
    """In inline code, Doxygen drops a % before a word, and ends single backticks at a quote."""
    code = re.sub(r"%(?=[A-Za-z_])", "%%", code)
    return f"``{code}``" if "'" in code else f"`{code}`"


def filtered(prose: str, page: Path) -> str:
    """A stretch of the page that lies between fenced blocks."""
    prose = HEADING.sub(lambda m: f"{m[0]} {{#{label(page, slug(m[1]))}}}", prose)
    prose = LINK_TO_HEADING.sub(lambda m: f"](@ref {label(Path(m[1] or page), m[2])})", prose)
    return CODE.sub(lambda m: literal(m[1]), prose)


def main(page: Path) -> None:
    """Write the filtered page to standard output."""
    parts = FENCE.split(page.read_text(encoding="utf-8"))
    parts[::2] = [filtered(prose, page) for prose in parts[::2]]
    sys.stdout.buffer.write("".join(parts).encode())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
