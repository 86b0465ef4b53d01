"""The generated binding."""

import ctypes
import gc
import inspect
import pickle
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
import uni20
from uni20 import _native, capi

CALLS = {
    name: value
    for name, value in vars(capi).items()
    if name.startswith("uni20_") and inspect.isfunction(value)
}


def test_every_exported_call_is_bound_with_annotations_and_its_comment():
    if not shutil.which("nm"):
        pytest.skip("nm is missing")
    listed = subprocess.check_output(["nm", "-Dj", "--defined-only", _native.__file__], text=True)
    assert {name for name in listed.split() if name.startswith("uni20_")} == set(CALLS)
    for call in CALLS.values():
        assert set(call.__annotations__) == {*inspect.signature(call).parameters, "return"}
    assert (
        "thin SVD" in capi.uni20_svd.__doc__ and "singular values" in capi.uni20_truncation.__doc__
    )


def test_the_package_has_the_librarys_version():
    assert uni20.__version__ == capi.uni20_version_string().decode()


def test_the_compiler_agrees_with_every_constant_and_layout():
    folders = [Path(file).parents[2] for file in (capi.__file__, Path(uni20.__file__).resolve())]
    if not (folders[0] / "include/uni20/config.h").exists():
        pytest.skip("this needs the headers of a build folder")
    claims = []
    for name, value in vars(capi).items():
        if name.startswith("UNI20_") and isinstance(value, int):
            claims.append(f"{name} == {value}")
        elif hasattr(value, "_fields_"):
            claims.append(f"sizeof({name}) == {ctypes.sizeof(value)}")
            claims += [
                f"offsetof({name}, {field}) == {getattr(value, field).offset}"
                for field, _ in value._fields_
            ]
    source = "#include <uni20/uni20.h>\n" + "".join(f'_Static_assert({x}, "{x}");' for x in claims)
    command = ["cc", *(f"-I{folder}/include" for folder in folders), "-fsyntax-only", "-xc", "-"]
    assert len(claims) > 200
    subprocess.run(command, input=source, text=True, check=True)


def test_a_ragged_plan_takes_numpys_tables(kind, random):
    a = random(13)
    with uni20.borrow(kind.put(a)) as call:
        result, y = call.empty((6,))
        (x,), plan = call.tensors, capi.uni20_batch()
        outputs = capi.uni20_block_table(buffer=y.buffer, offsets=np.zeros(2, np.int64))
        inputs = capi.uni20_block_table(buffer=x.buffer, offsets=[0, 7])
        gc.collect()
        capi.uni20_batch_create_sums(
            plan, call.stream, call.dtype, 2, 1, np.array([6, 6]), [1, -2], outputs, inputs, None
        )
        capi.uni20_batch_sum(call.stream, plan, y.buffer, 3, x.buffer, x.buffer, 0)
        capi.uni20_batch_destroy(plan)
    kind.check(result, 3 * (a[:6] - 2 * a[7:]))


def test_what_c_would_misread_is_refused():
    strides = np.zeros(2, np.int64)
    for extents, error in [
        ([2**63, 1], OverflowError),
        ([1.5, 1], TypeError),
        (np.ones(2, np.int32), TypeError),
        (np.ones(4, np.int64)[::2], ValueError),
    ]:
        with pytest.raises(error):
            capi.uni20_dense_strides(strides, 2, extents, capi.UNI20_ROW_MAJOR)
    with pytest.raises(TypeError, match="strides is written"):
        capi.uni20_dense_strides([0, 0], 2, [1, 1], capi.UNI20_ROW_MAJOR)
    with pytest.raises(ctypes.ArgumentError):
        capi.uni20_stream_synchronize(capi.uni20_device())
    with pytest.raises(ValueError, match="at most 64"):
        capi.uni20_tensor(extents=[1] * 65)
    with pytest.raises(AttributeError, match="no field 'max_bond'"):
        capi.uni20_truncation(max_bond=1)


def test_an_exception_survives_pickling():
    with pytest.raises(ValueError, match="quantum") as raised:
        uni20.Device("quantum")
    copy = pickle.loads(pickle.dumps(raised.value))
    assert (type(copy), str(copy), copy.status) == (
        raised.type,
        str(raised.value),
        raised.value.status,
    )
