"""What the TAP tests in Python share. Run them from the build folder; they print TAP."""

import importlib.util
import sys
import textwrap
import traceback
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


class Skip(Exception):
    pass


def built_with(feature):
    return f"#define UNI20_WITH_{feature} 1" in Path("include/uni20/config.h").read_text()


def skip_all(reason):
    print(f"1..0 # SKIP {reason}")
    sys.exit()


def require_the_package():
    if not Path("pysite/uni20").exists():
        skip_all("the Python package is not built: run make python-package")
    if not importlib.util.find_spec("numpy"):
        skip_all("NumPy is missing")
    sys.path.insert(0, str(Path("pysite").resolve()))


def run_tests(namespace):
    tests = {name: test for name, test in namespace.items() if name.startswith("test_")}
    print(f"1..{len(tests)}")
    for name, test in tests.items():
        line = f"ok - {name.removeprefix('test_')}"
        try:
            test()
        except Skip as reason:
            line += f" # SKIP {reason}"
        except Exception:
            print(textwrap.indent(traceback.format_exc(), "# "), end="")
            line = "not " + line
        print(line, flush=True)
