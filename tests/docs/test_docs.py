"""The manual's names, files, links and tests exist. Run it from the build folder; it prints TAP."""

import functools
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT))

from docs.markdown_filter import FENCE, HEADING, slug  # noqa: E402

PAGES = [page for glob in ("*.md", "docs/*.md", "packaging/*.md") for page in ROOT.glob(glob)]
HEADERS = sorted({*ROOT.glob("include/uni20/*.h"), *Path.cwd().glob("include/uni20/*.h")})
FOLDERS = ["bench", "examples", "fortran", "generator", "include", "kernels", "m4", "src", "tests"]
FOLDERS += ["packaging", "python", "templates"]
SOURCES = {".c", ".cu", ".cuh", ".f90", ".h", ".in", ".j2", ".m4", ".py", ".sh"}

NAME = re.compile(r"\b(?:uni20|UNI20)_\w*")
# A name that goes on with *, { or < stands for all that begin so.
MENTION = re.compile(rf"({NAME.pattern})([*{{<]?)")
COMMENT = re.compile(r"/\*.*?\*/|\{#.*?#\}", re.DOTALL)
LINK = re.compile(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)")
PATH = re.compile(rf"`((?:{'|'.join(FOLDERS)}|docs)/[\w./-]*(?:/|\.\w+))`")
# A folder of tests/, and some of its tests: `core`: `one`, `another`.
TEST_LIST = re.compile(r"`([^`]+)`: ((?:`\w+`(?:, )?)+)")
TEST = re.compile(r"^TEST\w*\((?:\w+,\s*)?(\w+)\)|^def test_(\w+)", re.MULTILINE)
SCENARIO = re.compile(r"^SCENARIO(?:_IF\(\w+, |\()(\w+), (\w+)\)", re.MULTILINE)


def read(path):
    return path.read_text(encoding="utf-8")


def mentions(pattern, paths):
    """Each match, with its file, and its place as a compiler would give it."""
    for path in paths:
        for number, line in enumerate(read(path).splitlines(), 1):
            for found in pattern.finditer(line):
                yield found, path, f"{os.path.relpath(path, ROOT)}:{number}"


def names_in_headers():
    """Through the preprocessor, since macros declare some of them."""
    lines = ["#include <uni20/uni20.h>", "UNI20_DECLARE_ELEMENT(f32, float);"]
    command = [*shlex.split(os.environ.get("CC", "cc")), "-E", "-dD", "-Iinclude"]
    text = subprocess.check_output(
        [*command, f"-I{ROOT}/include", "-xc", "-"], input="\n".join(lines), encoding="utf-8"
    )
    return set(NAME.findall(text))


def names_in_sources():
    """Internal names, environment variables, and those of other languages."""
    paths = [path for folder in FOLDERS for path in (ROOT / folder).rglob("*")]
    sources = [
        path for path in paths if path.suffix in SOURCES and path != Path(__file__).resolve()
    ]
    texts = (
        COMMENT.sub("", read(path)) for path in [*sources, ROOT / "quickstart", ROOT / "setup.py"]
    )
    return {name for text in texts for name in NAME.findall(text)}


def is_example(name, page, known):
    """Whether the page itself declares the name, with an operation or an element type."""
    stem, _, last = name.rpartition("_")
    text = read(page)
    return f'Operation("{name.removeprefix("uni20_")}"' in text or (
        f"UNI20_DECLARE_ELEMENT({last}," in text and f"{stem}_f32" in known
    )


def unknown_names():
    known = names_in_headers() | names_in_sources() | tests_in("faults")
    for found, path, place in mentions(MENTION, PAGES + HEADERS):
        name, goes_on = found.groups()
        if goes_on or name.endswith("_"):
            exists = any(each.startswith(name) for each in known)
        else:
            exists = name in known or f"{name}_f32" in known or is_example(name, path, known)
        if not exists:
            yield f"{place}: nothing is named {name}"


def broken_links():
    for found, page, place in mentions(LINK, PAGES):
        file, anchor = found.groups()
        target = page.parent / file if file else page
        if not target.exists():
            yield f"{place}: there is no file {file}"
        elif anchor and anchor not in map(slug, HEADING.findall(FENCE.sub("", read(target)))):
            yield f"{place}: {target.name} has no heading #{anchor}"


def missing_files():
    for found, _, place in mentions(PATH, PAGES):
        if not (ROOT / found[1]).exists() and not Path(found[1]).exists():
            yield f"{place}: there is no file {found[1]}"


@functools.cache
def tests_in(area):
    paths = (path for path in (ROOT / "tests" / area).glob("*") if path.suffix in SOURCES)
    text = "\n".join(map(read, paths))
    return {*map("".join, TEST.findall(text)), *map("_".join, SCENARIO.findall(text))}


def missing_tests():
    for found, _, place in mentions(TEST_LIST, [ROOT / "docs/reliability.md"]):
        area, names = found.groups()
        for name in re.findall(r"\w+", names):
            if name not in tests_in(area):
                yield f"{place}: tests/{area}/ has no test {name}"


def main():
    checks = {
        "every_name_exists": unknown_names,
        "every_relative_link_leads_somewhere": broken_links,
        "every_file_that_is_named_exists": missing_files,
        "every_test_that_holds_a_guarantee_exists": missing_tests,
    }
    print(f"1..{len(checks)}")
    for number, (title, check) in enumerate(checks.items(), 1):
        faults = [f"# {fault}\n" for fault in check()]
        print(f"{''.join(faults)}{'not ok' if faults else 'ok'} {number} - {title}", flush=True)


if __name__ == "__main__":
    main()
