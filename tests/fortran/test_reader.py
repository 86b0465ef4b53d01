"""The Fortran module follows the headers, or the build stops. Run it from the build folder."""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FOLDERS = [Path("include").resolve(), ROOT / "include"]

# What a header might gain, and what the module then has.
FOLLOWED = {
    "#define UNI20_NEW 7": "parameter, public :: UNI20_NEW = 7",
    "typedef enum uni20_e { UNI20_E = 3, /* , } */ } uni20_e;": ":: UNI20_E = 3",
    "typedef struct uni20_s { int64_t n[4]; } uni20_s;": ":: n(0:4 - 1) = 0",
    "struct Alien;\nvoid uni20_new(struct Alien **alien);": "type(c_ptr), intent(inout) :: alien",
    "#if UNI20_VERSION_MAJOR\nvoid uni20_new(bool flag);\n#endif": "logical(flag, c_bool)",
}

# What it must not gain, and words of the refusal.
REFUSED = {
    "extern int uni20_counter;": "cannot read `extern int uni20_counter`",
    "typedef union uni20_u { int n; } uni20_u;": "cannot read `typedef union",
    "typedef struct uni20_s { int n : 3; } uni20_s;": "cannot read `int n : 3`",
    "typedef struct uni20_s { UNI20__ALIGNAS(16) int n; } uni20_s;": "cannot read",
    "typedef enum uni20_e { UNI20_E } uni20_e;": "cannot read `UNI20_E`",
    "void uni20_new(int n, ...);": "cannot read `...`",
    "void uni20_new(void)": "cannot read `void uni20_new(void)`",
    "#pragma pack(1)": "cannot read `#pragma pack(1)`",
    "#if 1 + 1\n#endif": "cannot read `#if 1 + 1`",
    "#include <uni20/missing.h>": "cannot find <uni20/missing.h>",
    "#define UNI20_NEW 010": "UNI20_NEW is neither a number",
    "void uni20_new(long n);": "uni20_new: the type long",
    "void uni20_new(const double *values);": "the length of values is unknown",
    "void uni20_new(int count);": "no array to take it from",
    "#define UNI20_COPY 1": "uni20_copy and UNI20_COPY are one name",
    "void uni20_string(void);": "one name",
    f"void uni20_{'x' * 58}(void);": "longer than Fortran's 63",
}


def generate(addition):
    """Return the module, or None, and the messages, with more text in <uni20/uni20.h>."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "uni20").mkdir()
        whole = (ROOT / "include/uni20/uni20.h").read_text()
        (folder / "uni20/uni20.h").write_text(f"{whole}{addition}\n")
        output = folder / "uni20.f90"
        command = [
            sys.executable,
            "-B",
            "-m",
            "generator",
            "templates/fortran/uni20.f90.j2",
            output,
        ]
        command += [f"-I{path}" for path in (folder, *FOLDERS)]
        done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
        return output.read_text() if done.returncode == 0 else None, done.stderr


def calls_left_out():
    """Compare with the archive's symbols, which owe nothing to the reader."""
    symbols = subprocess.check_output(["nm", "-g", "--defined-only", "libuni20cuda.a"], text=True)
    exported = set(re.findall(r" T (uni20_[a-z]\w*?)(?:_[fc]\d+)?$", symbols, re.MULTILINE))
    return exported - set(re.findall(r"public :: (\w+)", generate("")[0]))


def results():
    left_out = calls_left_out()
    c_only = {"uni20_release_at_scope_exit"}
    yield "the module has every call of the archive", left_out == c_only, str(left_out)
    for addition, expected in FOLLOWED.items():
        module, messages = generate(addition)
        yield f"follows {addition!r}", expected in (module or ""), messages
    for addition, expected in REFUSED.items():
        module, messages = generate(addition)
        yield f"refuses {addition!r}", module is None and expected in messages, messages


if __name__ == "__main__":
    print(f"1..{1 + len(FOLLOWED) + len(REFUSED)}")
    for number, (title, passed, notes) in enumerate(results(), 1):
        if not passed:
            print(*(f"# {line}" for line in notes.splitlines()), sep="\n")
        print("ok" if passed else "not ok", number, "-", title.replace("#", ""))
