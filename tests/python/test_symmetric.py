"""Symmetric tensors, against their dense forms."""

import copy
import pickle

import numpy as np
import pytest
from uni20 import symmetric as sym

SPIN = sym.Leg(sym.U1, {+1: 1, -1: 1})
BOND = sym.Leg(sym.U1, {-1: 2, 0: 3, 1: 2, 2: 1})


@pytest.fixture
def site(kind):
    return sym.random([BOND, SPIN, BOND.dual()], "complex128", seed=1, like=kind.put(0.0))


def test_a_leg_is_a_value():
    electrons = sym.Symmetry([0, 2], fermionic=[True, False])
    leg = sym.Leg(electrons, {(1, 3): 2, (0, 0): 1}, "in")
    assert (leg.symmetry, leg.sectors, leg.extent) == (electrons, {(1, 1): 2, (0, 0): 1}, 3)
    assert leg.dual().direction == "out" and leg.dual() != leg
    assert len({leg, leg.dual().dual(), pickle.loads(pickle.dumps(leg))}) == 1
    with pytest.raises(ValueError, match="must have 2 values"):
        sym.Leg(electrons, {1: 1})
    with pytest.raises(OverflowError):
        sym.Leg(sym.U1, {2**32: 1})


def test_an_operator_keeps_its_allowed_blocks_and_refuses_others(kind):
    raising, legs = np.array([[0, 3.0], [0, 0]]), [SPIN, SPIN.dual()]
    tensor = sym.from_dense(kind.put(raising), legs, charge=2)
    assert (tensor.legs, tensor.charge, tensor.shape) == (tuple(legs), 2, (2, 2))
    assert list(tensor.blocks()) == [(1, -1)]
    kind.check(tensor.blocks()[1, -1], [[3.0]])
    kind.check(tensor.to_dense(), raising)
    with pytest.raises(ValueError, match="charge"):
        sym.from_dense(kind.put(raising), legs)


def test_einsum_contracts_real_with_complex_as_the_dense_forms_do(kind, site):
    z = sym.from_dense(kind.put(np.diag([1.0, -1])), [SPIN, SPIN.dual()])
    a = kind.get(site.to_dense())
    expected = np.einsum("lsr,ts,ltq->rq", a, np.diag([1.0, -1]), a.conj())
    kind.check(sym.einsum("lsr,ts,ltq*->rq", site, z, site).to_dense(), expected)
    kind.check(sym.einsum("lsr->rls", site.conj()).to_dense(), a.conj().transpose(2, 0, 1))


def test_arithmetic_aligns_layouts_and_sectors(kind, site):
    a = kind.get(site.to_dense())
    other_layout = sym.einsum("lsr->l|sr", site)
    kind.check((np.float64(2) * site - other_layout / 2j).to_dense(), 2 * a - a / 2j)
    kind.check(sym.vdot(site, -other_layout), -np.vdot(a, a))
    kind.check(site.norm(), np.linalg.norm(a))
    kind.check(site.to_dense(), a)
    up, down = (sym.identity(sym.Leg(sym.U1, {q: 1}), like=site) for q in (1, -1))
    kind.check((up - down).to_dense(), np.diag([1.0, -1]))
    with pytest.raises(ValueError):
        site + up


def test_factorizations_give_the_tensor_back(kind, site):
    a = kind.get(site.to_dense())
    u, s, vh, _ = sym.svd(site, "lsr->lsm,mr")
    pairs = [(sym.scale_leg(u, -1, s), vh), sym.qr(site, "lsr->lsm,mr")]
    pairs.append(sym.split(site, "lsr->lsm,mr")[::2])
    for left, right in pairs:
        kind.check(sym.einsum("lsm,mr->lsr", left, right).to_dense(), a)


def test_all_sectors_are_truncated_together(kind, site):
    values = np.linalg.svd(kind.get(site.to_dense()).reshape(16, 8), compute_uv=False)
    for factorize in (sym.svd, sym.split):
        _, s, _, lost = factorize(site, "lsr->lsm,mr", max_rank=3)
        assert np.allclose(np.sort(kind.get(s))[::-1], values[:3])
        assert lost == pytest.approx(sum(values[3:] ** 2) / sum(values**2))
    w, v, _ = sym.eigh(sym.einsum("lsr,lsq*->rq", site, site), "rq->rm", max_rank=3)
    assert np.allclose(np.sort(kind.get(w))[::-1], values[:3] ** 2) and v.shape == (8, 3)


def test_unfuse_undoes_fuse(kind, site):
    fused = sym.fuse(site, 0, 2)
    assert fused.shape == (16, 8)
    kind.check(sym.unfuse(fused, 0, [BOND, SPIN]).to_dense(), kind.get(site.to_dense()))


def test_a_copy_moves_to_another_kind_and_outlives_its_source(kind, site):
    a, on_host = kind.get(site.to_dense()), site.copy(like=np.empty(0))
    site.close()
    assert np.array_equal(on_host.to_dense(), a)
    with pytest.raises(ValueError, match="no buffer"):
        site.norm()


def test_a_closed_network_is_a_number_and_a_tensor_is_no_array(kind, site):
    closed = sym.einsum("lsr,lsr*->", copy.deepcopy(site), site)
    assert complex(closed) == pytest.approx(float(site.norm()) ** 2)
    with pytest.raises(TypeError, match="to_dense"):
        np.asarray(site)
