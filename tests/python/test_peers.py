"""opt_einsum, autoray and quimb on the library."""

import collections

import numpy as np
import pytest
import uni20
from uni20 import _native, capi


@pytest.fixture
def calls(monkeypatch):
    """Counts the calls that reach the library."""
    counter = collections.Counter()

    def spy(module, name):
        real = getattr(module, name)
        monkeypatch.setattr(module, name, lambda *x: (counter.update([name]), real(*x))[1])

    spy(_native, "einsum")
    for name in ("uni20_svd", "uni20_qr", "uni20_eigh"):
        spy(capi, name)
    return counter


def test_opt_einsum_contracts_with_our_backend(kind, calls, random):
    opt_einsum = pytest.importorskip("opt_einsum")
    labels, shapes = "abc,cd,dbe,ef,f->fa", [(2, 3, 4), (4, 5), (5, 3, 6), (6, 7), (7,)]
    arrays = [random(*shape, dtype="D") for shape in shapes]
    given, expected = [*map(kind.put, arrays)], np.einsum(labels, *arrays)
    kind.check(opt_einsum.contract(labels, *given, backend="uni20"), expected)
    assert calls["einsum"] == 4
    kind.check(opt_einsum.contract_expression(labels, *shapes)(*given, backend="uni20"), expected)
    for labels, first, second in [("abc,cd->dba", 0, 1), ("f,ef->e", 4, 3)]:
        expected = np.einsum(labels, arrays[first], arrays[second])
        out = kind.put(0 * expected)
        opt_einsum.contract(labels, given[first], given[second], backend="uni20", out=out)
        kind.check(out, expected)


def test_autoray_uses_the_library_until_that_is_undone(kind, calls, random):
    do = pytest.importorskip("autoray").do
    a = random(5, 3)
    x = kind.put(a)
    with uni20.register_autoray(kind.library):
        gram = do("tensordot", x, x, axes=([0], [0]))
        kind.check(do("linalg.eigh", gram)[0], np.linalg.eigvalsh(a.T @ a))
        assert tuple(do("linalg.svd", x)[0].shape) == tuple(do("linalg.qr", x)[0].shape) == (5, 3)
    kind.check(do("einsum", "ij->j", x), a.sum(0))
    assert calls == {"einsum": 1, "uni20_eigh": 1, "uni20_svd": 1, "uni20_qr": 1}


def test_autoray_keeps_integers_unknown_options_and_gradients_away(torch_kind, calls, random):
    do = pytest.importorskip("autoray").do
    x = torch_kind.put(random(3, 3)).requires_grad_()
    with uni20.register_autoray():
        assert do("einsum", "i,i", np.arange(3), np.arange(3)).dtype == np.int64
        assert do("einsum", "ij->ij", np.ones((2, 2)), order="F").shape == (2, 2)
        assert len(do("linalg.qr", x.detach(), mode="r")) == 2
        do("linalg.svd", do("tensordot", x, x, 1))[1].sum().backward()
    assert x.grad is not None and not calls


def test_quimb_compresses_a_state(kind, calls):
    qtn = pytest.importorskip("quimb.tensor")
    state = qtn.MPS_rand_state(6, 3, seed=1)
    doubled = state + state
    doubled.apply_to_arrays(kind.put)
    with uni20.register_autoray(kind.library):
        doubled.compress(cutoff=1e-12)
        dense = doubled.to_dense()
    assert doubled.max_bond() == 3 and np.allclose(kind.get(dense), 2 * state.to_dense())
    assert calls["einsum"] and calls["uni20_svd"] and calls["uni20_qr"]


def test_quimbs_dmrg_finds_the_heisenberg_ground_state(calls):
    qtn, sites = pytest.importorskip("quimb.tensor"), 8
    bond = np.eye(4)[[0, 2, 1, 3]] / 2 - np.eye(4) / 4
    h = sum(
        np.kron(np.kron(np.eye(2**i), bond), np.eye(2 ** (sites - 2 - i))) for i in range(sites - 1)
    )
    with uni20.register_autoray("numpy"):
        dmrg = qtn.DMRG2(qtn.MPO_ham_heis(sites), bond_dims=[8, 16], cutoffs=1e-12)
        assert dmrg.solve(tol=1e-9)
    assert dmrg.energy == pytest.approx(np.linalg.eigvalsh(h)[0], abs=1e-7)
    assert calls["einsum"] > 100 and calls["uni20_svd"] > 10
