"""The manual shows whole programs, and what they print. Run it from the build folder."""

import difflib
import os
import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
DEVICE = os.environ.get("UNI20_DEVICE") or "auto"


def shown(name, language):
    """The page's fenced blocks of one language, in order."""
    page = (ROOT / f"docs/{name}.md").read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```$", page, re.MULTILINE | re.DOTALL)


def report(number, title, want, got):
    faults = list(difflib.unified_diff(want.splitlines(), got.splitlines(), "page", lineterm=""))
    for fault in faults:
        print(f"# {fault}")
    print(f"{'not ok' if faults else 'ok'} {number} - {title}")


def output(program):
    """What the program writes, and its exit status if it fails."""
    run = subprocess.run(
        [program],
        env={**os.environ, "UNI20_DEVICE": DEVICE},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        check=False,
    )
    return run.stdout + (f"exit status {run.returncode}\n" if run.returncode else "")


def main():
    programs = {"tutorial": "examples/tutorial", "circuits": "tests/docs/circuits"}
    print(f"1..{1 + len(programs)}")
    source = (ROOT / "examples/tutorial.c").read_text(encoding="utf-8")
    report(1, "the_tutorial_shows_the_whole_program", "\n".join(shown("tutorial", "c")), source)

    config = Path("include/uni20/config.h").read_text(encoding="utf-8")
    for number, (name, program) in enumerate(programs.items(), 2):
        title = f"the_{name}_program_prints_what_its_page_shows"
        if "UNI20_WITH_LAPACK 1" in config or DEVICE.startswith("cuda"):
            report(number, title, "".join(shown(name, "text")), output(program))
        else:
            print(f"ok {number} - {title} # SKIP needs LAPACK, or UNI20_DEVICE=cuda")


if __name__ == "__main__":
    main()
