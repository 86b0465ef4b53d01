"""What the tests of examples/python share. Run them from the build folder; they print TAP."""

import os
import subprocess
import sys
import textwrap
import traceback
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
EXAMPLE = ROOT / "examples" / "python"
sys.path.insert(0, str(EXAMPLE))


class Skip(Exception):
    pass


def built_with(feature):
    return f"#define UNI20_WITH_{feature} 1" in Path("include/uni20/config.h").read_text()


def skip_all(reason):
    print(f"1..0 # SKIP {reason}")
    sys.exit()


def require_the_example():
    """A distribution's NumPy is often for its own Python alone, so this may start that one."""
    if "UNI20_LIBRARY" not in os.environ:
        skip_all("there is no shared library: configure with --enable-shared")
    if not built_with("DLPACK"):
        skip_all("the library was built without DLPack")
    probe = "import sys, numpy; numpy.from_dlpack; sys.exit(sys.version_info < (3, 9))"
    for python in (sys.executable, "/usr/bin/python3"):
        if Path(python).exists() and not run_python("-c", probe, python=python).returncode:
            if python != sys.executable:
                os.execv(python, [python, "-B", *sys.argv])
            return
    skip_all("NumPy 1.23 or later is missing")


def run_python(*arguments, python=sys.executable):
    command = [python, "-B", *arguments]
    return subprocess.run(command, cwd=EXAMPLE, capture_output=True, text=True, check=False)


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
