"""The tutorial shows its program and that program's output. Run it from the build folder."""

import difflib
import os
import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
DEVICE = os.environ.get("UNI20_DEVICE") or "auto"


def shown(language):
    """The page's fenced blocks of one language, in order."""
    page = (ROOT / "docs/tutorial.md").read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```$", page, re.MULTILINE | re.DOTALL)


def report(number, title, want, got):
    faults = list(difflib.unified_diff(want.splitlines(), got.splitlines(), "page", lineterm=""))
    for fault in faults:
        print(f"# {fault}")
    print(f"{'not ok' if faults else 'ok'} {number} - {title}")


def output():
    """What the program writes, and its exit status if it fails."""
    run = subprocess.run(
        ["examples/tutorial"],
        env={**os.environ, "UNI20_DEVICE": DEVICE},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        check=False,
    )
    return run.stdout + (f"exit status {run.returncode}\n" if run.returncode else "")


def main():
    print("1..2")
    program = (ROOT / "examples/tutorial.c").read_text(encoding="utf-8")
    report(1, "the_page_shows_the_whole_program", "\n".join(shown("c")), program)

    title = "the_program_prints_what_the_page_shows"
    config = Path("include/uni20/config.h").read_text(encoding="utf-8")
    if "UNI20_WITH_LAPACK 1" in config or DEVICE.startswith("cuda"):
        report(2, title, "".join(shown("text")), output())
    else:
        print(f"ok 2 - {title} # SKIP needs LAPACK, or UNI20_DEVICE=cuda")


if __name__ == "__main__":
    main()
