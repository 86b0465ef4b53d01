"""A Doxygen filter that makes a Markdown page's links to headings work as they do on a forge.

Doxygen's anchors are global, and older versions derive none from a heading's words.
"""

import re
import sys
from pathlib import Path

FENCE = re.compile(r"^```.*?^```", re.MULTILINE | re.DOTALL)
HEADING = re.compile(r"^##+ (.+)$", re.MULTILINE)
LINK_TO_HEADING = re.compile(r"\]\(([\w./-]*)#([\w-]+)\)")


def slug(heading: str) -> str:
    """What follows the # in a link to the heading."""
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


def label(page: Path, anchor: str) -> str:
    """The heading's name among those of all pages."""
    return re.sub(r"[^A-Za-z0-9]", "_", f"{page.stem}_{anchor}")


def with_labels(page: Path) -> str:
    """The page's text, with a label on each heading that a link can name."""
    text = page.read_text(encoding="utf-8")
    code = [range(*fence.span()) for fence in FENCE.finditer(text)]

    def heading(found: "re.Match[str]") -> str:
        if any(found.start() in lines for lines in code):
            return found[0]
        return f"{found[0]} {{#{label(page, slug(found[1]))}}}"

    def link(found: "re.Match[str]") -> str:
        return f"](@ref {label(Path(found[1] or page), found[2])})"

    return LINK_TO_HEADING.sub(link, HEADING.sub(heading, text))


if __name__ == "__main__":
    sys.stdout.buffer.write(with_labels(Path(sys.argv[1])).encode())
