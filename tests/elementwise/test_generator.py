"""uni20cuda-gen as a user meets it. Run it from the build folder; it prints TAP."""

import contextlib
import io
import os
import re
import shlex
import subprocess
import sys
import tempfile
import traceback
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path.cwd()
sys.path.insert(0, str(ROOT))

from generator import command  # noqa: E402
from generator.operations import OPERATIONS  # noqa: E402

LINES = ("name: fused", "output: w", "scalars: a", "inputs: x, y", "expression: a*x*conj(y) + w")
GOOD = "".join(line + "\n" for line in LINES)
FILES = ["fused.c", "fused.h", "fused_kernels.cu"]


def with_line(number, text):
    return GOOD.replace(LINES[number - 1], text)


def with_expression(text):
    return with_line(5, f"expression: {text}")


# Each spec, the line that is blamed, and a part of the cause.
BAD_SPECS = [
    ("", 1, "no 'name' line"),
    (with_line(2, "# none"), 5, "no 'output' line"),
    (with_line(5, ""), 5, "no 'expression' line"),
    (with_line(1, "name fused"), 1, "expected 'key: value'"),
    (with_line(1, "name:"), 1, "'name' has no value"),
    (with_line(3, "constants: a"), 3, "'constants' is not a key"),
    (GOOD + "\nname: again", 7, "given on line 1"),
    (GOOD + "  + x", 6, "expected 'key: value'"),
    (with_line(1, "name: ../fused"), 1, "is not a name"),
    (with_line(1, "name: " + "n" * 64), 1, "up to 63"),
    (with_line(1, "name: x"), 4, "the operation's own name"),
    (with_line(2, "output: w, v"), 2, "there is one output"),
    (with_line(2, "output: real w"), 5, "can be complex, but 'w' is real"),
    (with_line(3, "scalars: \N{GREEK SMALL LETTER ALPHA}"), 3, "is not a name"),
    (with_line(4, "inputs: x y"), 4, "between commas"),
    (with_line(4, "inputs: x,, y"), 4, "between commas"),
    (with_line(4, "inputs: x, y, a"), 4, "declared on line 3"),
    (with_line(4, "inputs: x, y, z"), 4, "does not use 'z'"),
    ("name: f\noutput: w\ninputs: p, q, r, s\nexpression: p+q+r+s+w", 4, "reads 5 tensors"),
    ("name: f\noutput: w\nscalars: a, b, c, d\nscalar: e\nexpression: a+b+c+d+e", 4, "limit is 4"),
    (with_line(3, "scalars: " + ",".join(f"a{i}" for i in range(10**5))), 3, "'a4' is one scalar"),
    (with_line(4, "inputs: " + ",".join(f"x{i}" for i in range(10**5))), 4, "'x4' is one input"),
    (with_line(4, "inputs: ,"), 4, "between commas"),
    (with_line(2, "x" * 5_000_000), 2, "limit of 1,000,000 characters"),
    (with_line(2, "x" * 500_000), 2, "xx ... xx"),
    (with_line(1, "name: a\x1b[2J\x07"), 1, r"'a\x1b[2J\x07' is not a name"),
    (GOOD.encode("utf-16"), 1, "not UTF-8"),
    (GOOD.encode("utf-16-le"), 1, "not UTF-8"),
    (with_line(3, "scalars: a # caf\xe9").encode("latin-1"), 3, "not UTF-8"),
    (with_expression("a*x*q"), 5, "'q' is not declared"),
    (with_expression("a*(x + y"), 5, "cannot read the expression"),
    (with_expression("w = a*x*y"), 5, "cannot read the expression"),
    (with_expression("a*x\0*y"), 5, "not UTF-8"),
    (with_expression("a*x \N{MINUS SIGN} y"), 5, "not ASCII"),
    (with_expression("a*y" + " + x" * 200), 5, "longer than 500"),
    (with_expression("a*x^2 + y"), 5, "** (for powers)"),
    (with_expression("a*erf(x) + y"), 5, "'erf' is not one of the functions"),
    (with_expression("a(x) + y"), 5, "'a' is not one of the functions"),
    (with_expression("where(x > 0, a, y)"), 5, "have no order; compare its abs(...)"),
    (with_expression("where(abs(x) > a, x, y)"), 5, "declare it as 'real a'"),
    (with_expression("max(abs(x), a*y)"), 5, "'a*y' can be complex"),
    (with_expression("where(x == a, y)"), 5, "takes three arguments"),
    (with_expression("(0 < abs(x) < 1)*a*y"), 5, "chain of comparisons"),
    (with_expression("(x == 0 & y == 0)*a"), 5, "in parentheses"),
    (with_expression("(x == 0 | y)*a"), 5, "'0' in '0 | y' is not a comparison"),
    (with_expression("~x*a*y"), 5, "is not a comparison"),
    (with_expression("(x == 0 and y == 0)*a"), 5, "write & or |"),
    (with_expression("(not x)*a*y"), 5, "write ~"),
    (with_expression("(x in y)*a"), 5, "is not arithmetic"),
    (with_line(4, "inputs: x, y, conj"), 4, "does not use 'conj'"),
    (with_expression("a*sqrt(x, y)"), 5, "takes one argument"),
    (with_expression("times(a) + x + y"), 5, "takes two arguments"),
    (with_expression("a*conj + x + y"), 5, "'conj' is a function"),
    (with_expression("a*x[0] + y"), 5, "is not arithmetic"),
    (with_expression("x if a else y"), 5, "write where("),
    (with_expression("a*x + y + True"), 5, "not a number"),
    (with_expression("a*x + 2j*y"), 5, "pass it as a scalar"),
    (with_expression("a*x + 1e39*y"), 5, "outside the range of f32"),
    (with_expression("a*x + 1e-50*y"), 5, "outside the range of f32"),
    (with_expression("a*x + 1e-400*y"), 5, "1e-400 is outside the range of f32"),
    (with_expression("a*x + 0.0_1e-400*y"), 5, "outside the range of f32"),
    (with_expression("-" * 400 + "a*x*y"), 5, "nests more than 250"),
    (with_expression("(" + "-" * 240 + "a)[x]*y"), 5, "is not arithmetic"),
    (with_expression("a*x + y*" + "9" * 400), 5, "outside the range of f32"),
]


def run(*words):
    """Return the command's exit status and its standard error."""
    with contextlib.redirect_stderr(io.StringIO()) as errors:
        return command.main(words), errors.getvalue()


def generate(spec, output="out"):
    Path("a.op").write_bytes(spec if isinstance(spec, bytes) else spec.encode())
    return run("a.op", "-o", output)


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def check_refused(spec, line, cause):
    status, message = generate(spec)
    assert status == 1 and message.startswith(f"a.op:{line}: error: "), (cause, message)
    assert cause in message and message[:-1].isprintable() and len(message) < 400, (cause, message)
    assert not Path("out").exists(), spec


def compile_c(*files):
    compiler = shlex.split(os.environ.get("CC", "cc"))
    flags = ["-fsyntax-only", "-Wall", "-Wextra", "-Werror", "-D_GNU_SOURCE", "-Iout"]
    flags += [f"-I{folder}/include" for folder in (BUILD, ROOT)]
    subprocess.run([*compiler, *flags, *files], check=True)


def check_compiles(name, output, scalars, inputs):
    spec = f"name: {name}\noutput: {output}\nscalars: {scalars}\ninputs: {inputs}\nexpression: "
    assert generate(spec + f"{output}, {scalars}, {inputs}".replace(",", " +")) == (0, "")
    arguments = ", ".join(["t"] + ["1"] * len(scalars.split()) + ["t"] * len(inputs.split()))
    Path("caller.c").write_text(
        "#include <complex.h>\n#include <stdlib.h>\n#include <uni20/uni20.h>\n"
        f'#include "{name}.h"\n'
        f"int call(uni20_tensor t) {{ return {name}(NULL, {arguments}); }}\n"
    )
    compile_c("caller.c", f"out/{name}.c")


def test_a_bad_spec_gets_its_file_line_and_cause_and_writes_nothing():
    for spec, line, cause in BAD_SPECS:
        check_refused(spec, line, cause)


def test_a_spec_means_the_same_however_it_was_saved():
    assert generate(GOOD, "plain") == (0, "")
    assert sorted(contents("plain")) == FILES
    variants = [
        GOOD.replace("\n", "\r\n"),
        GOOD.replace("\n", "\r"),
        GOOD.rstrip(),
        GOOD.encode("utf-8-sig"),
        GOOD.replace("x, y", "x, y,").replace(": a\n", ": a ,\n"),
        GOOD.replace(" ", "\t"),
        GOOD.replace(" ", "\N{NO-BREAK SPACE}"),
        GOOD.replace(": ", ":").replace(", ", ","),
        "\n\n  " + GOOD.replace("\n", " \n\n  ").replace(":", " :"),
        GOOD.replace("name", "Name").replace("inputs", "INPUT"),
        GOOD.replace("\n", " # caf\xe9: au lait\n"),
    ]
    for number, variant in enumerate(variants):
        assert generate(variant, str(number)) == (0, ""), variant
        assert contents(str(number)) == contents("plain"), variant
    check_refused(("# x\n\n" + with_expression("q")).replace("\n", "\r\n"), 7, "'q'")


def test_names_that_the_generated_code_uses_itself_compile():
    check_compiles("line", "result", "value, re, scalar0, i", "arguments, axis, input1")
    check_compiles("value", "tensor", "gamma, y0, delta_t", "memcpy, fabs, main")
    check_compiles("N" * 63, "A_L", "M_L, S_MAX", "FILE, x__y, isnan")


def test_the_names_of_functions_serve_as_names():
    check_compiles("where", "log", "min, max, exp, real", "sin, cos, tanh")


def test_a_spec_whose_tensors_are_all_real_has_only_the_real_dtypes():
    spec = "name: f\noutput: real w\ninput: real x\nscalar: a\nexpression: max(x, a*x)"
    assert generate(spec) == (0, "")
    compile_c("out/f.c")
    kernels = Path("out/f_kernels.cu").read_text()
    assert "f_f64" in kernels and "c128" not in kernels


def test_names_that_would_not_compile_are_refused():
    for name in ("double", "class", "lambda", "stream", "I", "M_PI", "DBL_MAX", "stdin", "uni20_x"):
        check_refused(with_line(3, f"scalars: {name}"), 3, f"'{name}' is reserved")
    for name in ("gamma", "y1", "read", "memcpy", "isfinite", "math", "main", "time_t", "norm"):
        check_refused(with_line(1, f"name: {name}"), 1, f"has the name '{name}'")


def test_names_of_blas_lapack_and_cuda_are_refused_and_near_misses_are_not():
    blas = "cblas_dgemm dgemm_ zaxpy_ idamax_ dgesvd_ zheevd_ LAPACKE_dgeqrf openblas_get_config"
    cuda = "cudaMalloc cuInit cublasDgemm_v2 cusolverDnCreate float2 sinpi threadIdx"
    headers = "cblas lapacke cuda_runtime cublas_v2 vector_types sm_30_intrinsics assert unistd"
    for name in f"{blas} {cuda} {headers} uni20_gemm".split():
        check_refused(with_line(1, f"name: {name}"), 1, f"'{name}'")
    for name in ("axpy", "scale_", "clamp_", "cube", "cuda_update", "device_update", "normalize"):
        assert generate(with_line(1, f"name: {name}")) == (0, ""), name


def test_expressions_at_the_limits_compile():
    for expression in (
        "/".join(["x"] * 250),
        "-" * 250 + "x",
        "x**" * 166 + "x",
        "x + 0e-400 + 0.0 + 0x0",
    ):
        assert generate(f"name: f\noutput: w\ninput: x\nexpression: {expression}") == (0, "")
        compile_c("out/f.c")
        assert ("NOINLINE" in Path("out/f_kernels.cu").read_text()) == (len(expression) > 99)


def test_it_replaces_its_own_files_and_no_others():
    assert generate(GOOD) == generate(with_expression("a*x - y")) == (0, "")
    assert b"a*x - y" in contents("out")["fused.h"]
    Path("out/fused_kernels.cu").write_text("/* mine */\n")
    before = contents("out")
    status, message = generate(GOOD)
    assert status == 1 and message.startswith("out/fused_kernels.cu: error: it exists"), message
    assert contents("out") == before


def test_a_file_that_cannot_be_used_is_named():
    assert run("none.op") == (1, "none.op: error: No such file or directory\n")
    assert run("a\nb\x1b") == (1, "a\\nb\\x1b: error: No such file or directory\n")
    assert run(".") == (1, ".: error: Is a directory\n")
    assert generate(GOOD, "a.op/out") == (1, "a.op/out: error: Not a directory\n")
    Path("locked").mkdir(mode=0o555)
    if not os.access("locked", os.W_OK):  # nothing stops the superuser
        assert generate(GOOD, "locked") == (1, "locked/fused.h: error: Permission denied\n")


def test_the_specs_in_the_help_and_the_manual_work():
    shown = subprocess.run(
        [sys.executable, "-B", "-m", "generator.command", "--help"],
        cwd=ROOT,
        check=True,
        stdout=subprocess.PIPE,
        text=True,
    ).stdout
    assert shown.startswith("usage: uni20cuda-gen")
    for text in (shown, (ROOT / "docs/custom-operations.md").read_text(encoding="utf-8")):
        Path("a.op").write_text(re.search(r"name: .*?expression: .*?\n", text, re.DOTALL)[0])
        assert run("a.op") == (0, "")
        assert sorted(contents(".")) == ["a.op", *FILES]


def test_the_manual_gives_each_operation_and_its_formula_once():
    manual = (ROOT / "docs/operations.md").read_text(encoding="utf-8")
    for operation in OPERATIONS:
        if operation.types != "bitwise":
            names = ", ".join(parameter.name for parameter in operation.parameters)
            row = f"| `{operation.function}({names})` | `{operation.formula}` |"
            assert row in manual and manual.count(f"`{operation.formula}`") == 1, row


def passes(test):
    """Run the test in an empty folder."""
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        try:
            test()
        except Exception:
            print(*(f"# {line}" for line in traceback.format_exc().splitlines()), sep="\n")
            return False
        finally:
            os.chdir(BUILD)
    return True


def main():
    tests = [test for name, test in globals().items() if name.startswith("test_")]
    print(f"1..{len(tests)}")
    for number, test in enumerate(tests, 1):
        verdict = "ok" if passes(test) else "not ok"
        print(f"{verdict} {number} - {test.__name__.removeprefix('test_')}", flush=True)


if __name__ == "__main__":
    main()
