"""Saving and loading."""

import numpy as np
import pytest
from uni20 import capi, checkpoint
from uni20 import symmetric as sym

pytestmark = pytest.mark.skipif(not capi.UNI20_WITH_HDF5, reason="the library has no HDF5")


def test_what_is_saved_comes_back_in_any_kind(kind, random, tmp_path):
    a, spin = random(3, 4, dtype="F"), sym.Leg(sym.U1, {+1: 2, -1: 1})
    psi = sym.random([spin, spin.dual()], seed=1, like=kind.put(a))
    attributes = {"sweep": 2**40, "energy": -1.0, "model": "Heisenberg, spin ½"}
    with checkpoint.create(tmp_path / "run.h5") as file:
        file.save("mps/0", kind.put(a).T)
        file.save("psi", psi)
        for name, value in attributes.items():
            file.set_attribute(name, value)
    with checkpoint.open(tmp_path / "run.h5") as file:
        kind.check(file.load("mps/0", like=kind.put(0.0)), a.T)
        assert np.array_equal(file.load("psi").to_dense(), kind.get(psi.to_dense()))
        assert repr({name: file.get_attribute(name) for name in attributes}) == repr(attributes)


def test_an_exception_leaves_the_old_file(tmp_path):
    path = tmp_path / "run.h5"
    with checkpoint.create(path) as file:
        file.set_attribute("sweep", 1)
    with pytest.raises(OverflowError), checkpoint.create(path) as file:
        file.set_attribute("sweep", 2**64 + 2)
    assert checkpoint.open(path).get_attribute("sweep") == 1 and list(tmp_path.iterdir()) == [path]


def test_what_is_missing_or_foreign_raises_the_usual_errors(tmp_path):
    path = tmp_path / "run.h5"
    with pytest.raises(FileNotFoundError, match=r"run\.h5"):
        checkpoint.open(path)
    path.write_text("not HDF5")
    with pytest.raises(OSError, match=r"run\.h5"):
        checkpoint.open(path)
    with checkpoint.create(path):
        pass
    with checkpoint.open(path) as file, pytest.raises(KeyError, match="psi"):
        file.load("psi")
    with pytest.raises(ValueError, match="closed"):
        file.get_attribute("sweep")


def test_what_would_be_rounded_or_cut_is_refused(tmp_path):
    with checkpoint.create(tmp_path / "run.h5") as file:
        with pytest.raises(TypeError, match="int64"):
            file.save("shots", np.arange(3))
        for value in (np.complex128(1j), b"12"):
            with pytest.raises(TypeError, match="an attribute is"):
                file.set_attribute("x", value)
        file.set_attribute("n", np.array(2**53 + 1))
    assert checkpoint.open(tmp_path / "run.h5").get_attribute("n") == 2**53 + 1
