"""The library's einsum against NumPy's: on random equations, and in NumPy's and opt_einsum's tests.

Those tests run from their installed packages, with a stand-in for the function that they test.
"""

from __future__ import annotations

import collections
import contextlib
import importlib.util
import io
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "dlpack"))
import harness

harness.require_the_package()
if not harness.built_with("LAPACK"):
    harness.skip_all("the library was built without LAPACK")

import einsum_shim as shim  # noqa: E402
import numpy as np  # noqa: E402

NUMPY_EINSUM = np.einsum


def check_close(labels: str, ours: Any, theirs: Any) -> None:
    assert ours.shape == np.shape(theirs), f"{labels}: {ours.shape} is not {np.shape(theirs)}"
    dtypes = [x for x in (ours.dtype, np.asarray(theirs).dtype) if x in shim.DTYPES]
    epsilon = max(float(np.finfo(x).eps) for x in dtypes)
    tolerance = 1000 * epsilon * max(1, np.abs(theirs).max(initial=0))
    np.testing.assert_allclose(ours, theirs, rtol=0, atol=tolerance, err_msg=labels)


def random_call(random: Any, dtype: Any) -> tuple[str, list[Any]]:
    """Return an equation and its operands, which sometimes do not fit together."""
    extents = dict(zip("abcYZ", random.choice([0, 1, 2, 3, 4], 5, p=[0.02, 0.08, 0.3, 0.3, 0.3])))
    dots = list(random.integers(1, 4, 2))

    def word(length: int, repeats: bool) -> list[str]:
        labels = list(random.choice(list(extents), length, repeats))
        if random.random() < 0.4:
            labels.insert(random.integers(length + 1), "...")
        return labels

    words = [word(random.integers(4), True) for _ in range(random.integers(1, 6))]
    arrays = []
    for labels in words:
        axes = [dots[random.integers(3) :] if x == "..." else [extents[x]] for x in labels]
        shape = [1 if random.random() < 0.1 else extent for each in axes for extent in each]
        parts = random.uniform(-1, 1, (2, *shape))
        if dtype.kind == "c" and random.random() < 0.7:
            arrays.append(np.array(parts[0] + 1j * parts[1], dtype))
        else:
            arrays.append(np.array(parts[0], np.finfo(dtype).dtype))
    result = "->" + "".join(word(random.integers(3), False)) if random.random() < 0.5 else ""
    return ", ".join(map("".join, words)) + result, arrays


def test_random_equations_get_numpys_answer_or_its_refusal() -> None:
    random = np.random.default_rng(int(os.environ.get("UNI20_TEST_SEED", "1"), 0))
    answered = 0
    for i in range(1500):
        dtype = shim.DTYPES[i % 4]
        labels, arrays = random_call(random, dtype)
        try:
            theirs = NUMPY_EINSUM(labels, *arrays)
        except ValueError:
            check_refused(labels, arrays, dtype)
        else:
            ours = shim.einsum(labels, arrays, dtype)
            assert ours.dtype == theirs.dtype, labels
            check_close(labels, ours, theirs)
            answered += 1
    assert 700 < answered < 1400, answered


def check_refused(labels: str, arrays: Any, dtype: Any) -> None:
    with contextlib.suppress(ValueError):
        shim.einsum(labels, arrays, dtype)
        raise AssertionError(f"{labels} was accepted for {[np.shape(x) for x in arrays]}")


def dtype_for(arrays: Any) -> Any:
    """Return the dtype to compute in, or None. Small 64-bit integers are exact in f64."""
    arrays = list(map(np.asarray, arrays))
    if not arrays or any(x.dtype.kind not in "biufc" for x in arrays):
        return None
    if all(x.dtype == np.int64 and np.abs(x).max(initial=0) < 1 << 20 for x in arrays):
        return np.dtype("float64")
    dtypes = [x.dtype for x in arrays if x.dtype.kind in "fc"]
    return np.result_type(*dtypes) if dtypes and set(dtypes) <= set(shim.DTYPES) else None


def stand_in(theirs: Callable[..., Any], tally: collections.Counter[str]) -> Callable[..., Any]:
    """Return a function that checks our answer or refusal against theirs, and gives our values."""

    def einsum(*arguments: Any, **options: Any) -> Any:
        copies = [x.copy() if isinstance(x, np.ndarray) else x for x in arguments]
        try:
            result = theirs(*arguments, **options)
        except ValueError:
            if copies and isinstance(copies[0], str) and set(options) <= {"optimize"}:
                dtype = dtype_for(copies[1:])
                if dtype is not None and not isinstance(options.get("optimize"), list):
                    check_refused(copies[0], copies[1:], dtype)
                    tally["refused"] += 1
            raise
        labels, arrays = shim.as_string(copies)
        dtype = dtype_for(arrays)
        if dtype is None or np.asarray(result).dtype not in (*shim.DTYPES, np.int64):
            tally["of other dtypes"] += 1
            return result
        ours = shim.einsum(labels, arrays, dtype)
        check_close(labels, ours, result)
        tally["right"] += 1
        tally["of those, real with complex"] += len(set(map(np.iscomplexobj, arrays))) > 1
        if not isinstance(result, np.ndarray):
            return type(result)(ours[()])
        inputs = (x for x in arguments if isinstance(x, np.ndarray))
        if not any(np.may_share_memory(result, x) for x in inputs):
            result[...] = ours
        return result

    return einsum


def run_installed(package: str, function: str, files: list[str], selection: str) -> None:
    if not all(map(importlib.util.find_spec, ("pytest", package))):
        raise harness.Skip(f"pytest or {package} is missing")
    import pytest

    module = importlib.import_module(package)
    folder = Path(module.__file__).parent
    paths = [str(path) for pattern in files for path in sorted(folder.glob(pattern))[:1]]
    if len(paths) < len(files):
        raise harness.Skip(f"{package} is installed without its tests")
    tally: collections.Counter[str] = collections.Counter()
    options = ["-q", "-c", os.devnull, "--noconftest", "-p", "no:cacheprovider", "--assert=plain"]
    with pytest.MonkeyPatch.context() as patch, contextlib.redirect_stdout(io.StringIO()) as log:
        patch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
        patch.setattr(module, function, stand_in(getattr(module, function), tally))
        failed = pytest.main([*options, "--tb=short", "-k", selection, *paths])
    print(f"# {package}: {log.getvalue().splitlines()[-1]}; calls {dict(tally)}")
    assert not failed, log.getvalue()
    assert tally["right"] > 100 and tally["refused"] > 5


def test_numpys_own_tests_pass() -> None:
    run_installed("numpy", "einsum", ["*core/tests/test_einsum.py"], "")


def test_opt_einsums_own_tests_pass() -> None:
    """Most of them run once for each of opt_einsum's ways to find a path. One is enough."""
    files = [f"tests/test_{name}.py" for name in ("contract", "input", "edge_cases")]
    others = "optimal or branch or eager or opportunistic or dp or dynamic or auto or random-greedy"
    run_installed("opt_einsum", "contract", files, f"not ({others} or expressions or blas)")


if __name__ == "__main__":
    harness.run_tests(globals())
