"""Builds the Python package with the library's own Autotools. pyproject.toml has the rest."""

from __future__ import annotations

import functools
import importlib.util
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

ROOT = Path(__file__).resolve().parent
PYTHON = Path(sys.executable)


def version() -> str:
    found = re.search(r"AC_INIT\(\[\w+\], \[(.*?)\]", (ROOT / "configure.ac").read_text("utf-8"))
    assert found
    return found[1]


def configure_options() -> list[str]:
    """Later options win, so those of $UNI20_CONFIGURE_FLAGS come last."""
    options = ["--with-lapack", "--without-fortran", "--without-mpi"]
    options.append(f"CFLAGS={os.environ.get('CFLAGS', '-O2')}")
    # DLPack's maintainers publish its header on PyPI in this package.
    carrier = importlib.util.find_spec("tvm_ffi")
    if carrier and carrier.origin:
        folder = Path(carrier.origin).parent
        if (folder / "include/dlpack/dlpack.h").is_file():
            options.append(f"--with-dlpack={folder}")
    chosen = shlex.split(os.environ.get("UNI20_CONFIGURE_FLAGS", ""))
    return [*options, f"PYTHON={PYTHON.name}", *chosen]


def build(folder: Path) -> None:
    if not (ROOT / "configure").exists():
        if not shutil.which("autoreconf"):
            sys.exit("autoreconf is missing. Install autoconf and automake.")
        subprocess.run(["autoreconf", "--install"], cwd=ROOT, check=True)
    folder.mkdir(parents=True, exist_ok=True)
    # The Makefile cannot take a path with a space, so it gets a relative one and a bare name.
    configure = os.path.relpath(ROOT / "configure", folder)
    environment = {**os.environ, "PATH": os.pathsep.join([str(PYTHON.parent), *os.get_exec_path()])}
    run = functools.partial(subprocess.run, cwd=folder, env=environment, check=True)
    run(["sh", configure, *configure_options()])
    jobs = [] if "-j" in os.environ.get("MAKEFLAGS", "") else [f"-j{len(os.sched_getaffinity(0))}"]
    run(["make", *jobs, "python-package"])


class BuildWithMake(build_ext):
    """Gives the package its two built files: the extension and the generated binding."""

    def build_extension(self, ext: Extension) -> None:
        folder = ROOT / "build-python" / "library"
        build(folder)
        target = Path(self.get_ext_fullpath(ext.name))
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(folder / "pysite/uni20/_native.abi3.so", target)
        shutil.copy(folder / "pysite/uni20/capi.py", target.parent)
        if self.editable_mode:
            shutil.copy(folder / "pysite/uni20/capi.py", ROOT / "python/uni20")


setup(
    version=version(),
    ext_modules=[Extension("uni20._native", [], py_limited_api=True)],
    cmdclass={"build_ext": BuildWithMake},
    options={"build": {"build_base": "build-python"}, "bdist_wheel": {"py_limited_api": "cp39"}},
)
