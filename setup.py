"""Builds the Python package with the library's own Autotools. pyproject.toml has the rest."""

from __future__ import annotations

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
    return [*options, "PYTHON=./this-python", *chosen]


def write_launcher(path: Path) -> None:
    """The Makefile takes no path with a space, and it resets pip's $PYTHONPATH."""
    inherited = shlex.quote(os.environ.get("PYTHONPATH", ""))
    python = shlex.quote(sys.executable)
    path.write_text(f'#!/bin/sh\nPYTHONPATH=$PYTHONPATH:{inherited} exec {python} "$@"\n', "utf-8")
    path.chmod(0o755)


def run(folder: Path, *command: str) -> None:
    if subprocess.run(command, cwd=folder, check=False).returncode:
        sys.exit(f"`{shlex.join(command)}` failed. Its messages are above.")


def build(folder: Path) -> None:
    if not (ROOT / "configure").exists():
        if not shutil.which("autoreconf"):
            sys.exit("autoreconf is missing. Install autoconf and automake.")
        run(ROOT, "autoreconf", "--install")
    folder.mkdir(parents=True, exist_ok=True)
    write_launcher(folder / "this-python")
    # Autoconf refuses a space in the source's path, which a relative one does not have.
    run(folder, "sh", os.path.relpath(ROOT / "configure", folder), *configure_options())
    jobs = [] if "-j" in os.environ.get("MAKEFLAGS", "") else [f"-j{len(os.sched_getaffinity(0))}"]
    run(folder, "make", *jobs, "python-package")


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
