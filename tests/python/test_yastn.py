"""The YASTN backend, against the plain loops of YASTN's NumPy backend."""

import gc
import importlib
import weakref

import numpy as np
import pytest

torch = pytest.importorskip("torch")
yastn = pytest.importorskip("yastn")
mps = importlib.import_module("yastn.tn.mps")
backend = importlib.import_module("uni20.yastn")

POLICIES = ["fuse_contracted", "fuse_to_matrix", "no_fusion"]


class Maker:
    """Makes the same random tensors on any backend."""

    def __init__(self, dtype="float64", **options):
        self.config = yastn.make_config(sym="U1", fermionic=True, **options)
        self.dtype = dtype
        self.random = np.random.default_rng(0)

    def leg(self, sign, sizes=None):
        sizes = sizes or {-1: 2, 0: 3, 1: 1, 2: 4}
        return yastn.Leg(self.config, s=sign, t=tuple(sizes), D=tuple(sizes.values()))

    def __call__(self, *legs, dtype=None, **options):
        dtype = dtype or self.dtype
        legs = [self.leg(leg) if isinstance(leg, int) else leg for leg in legs]
        tensor = yastn.zeros(self.config, legs=legs, dtype=dtype, **options)
        real, imaginary = self.random.standard_normal((2, tensor.size))
        values = real + 1j * imaginary if "complex" in dtype else real
        tensor.data[:] = self.config.backend.to_tensor(values, dtype=dtype)
        return tensor

    def sparse(self, *signs):
        """A tensor that lacks some of the usual sectors."""
        return self(*(self.leg(sign, {-1: 2, 1: 1, 2: 4}) for sign in signs))

    def mask(self, keep):
        diagonal = self(1, isdiag=True, dtype="float64")
        diagonal.data[:] = self.config.backend.to_tensor(keep)
        return diagonal > 0


@pytest.fixture
def device(torch_kind):
    return "cuda" if torch_kind.on_gpu else "cpu"


def ours(device, dtype="float64", **options):
    return Maker(dtype, backend=backend, default_device=device, **options)


def elements(result):
    data = result.data if isinstance(result, yastn.Tensor) else result
    return data.numpy(force=True) if torch.is_tensor(data) else np.asarray(data)


def assert_agrees(operation, device, dtype, **options):
    wanted = operation(Maker(dtype, backend="np", **options))
    tolerance = 1e-4 if dtype in ("float32", "complex64") else 1e-11
    for _ in ("planned", "cached"):
        found = operation(ours(device, dtype, **options))
        assert getattr(found, "struct", None) == getattr(wanted, "struct", None)
        assert str(found.device).startswith(device)
        assert elements(found).dtype == elements(wanted).dtype
        np.testing.assert_allclose(elements(found), elements(wanted), tolerance, tolerance)


def with_itself(a):
    return yastn.tensordot(a, a, axes=((0, 2), (0, 2)), conj=(1, 0))


def only(make, sign, charge):
    return make.leg(sign, {charge: 2})


PRODUCTS = {
    "matrices": lambda make: make(1, -1) @ make(1, -1),
    "permuted": lambda make: make(1, -1, 1, -1).tensordot(make(1, 1, -1), axes=((3, 0), (0, 2))),
    "missing_blocks": lambda make: make(1, 1, -1).tensordot(
        make.sparse(1, -1, 1), ((2, 0), (0, 1))
    ),
    "no_common_block": lambda make: make(1, only(make, -1, 0)) @ make(only(make, 1, 1), -1),
    "conjugate_left": lambda make: make(-1, 1).conj() @ make(1, -1),
    "conjugate_right": lambda make: make(1, -1) @ make(-1, 1).conj(),
    "one_array_twice": lambda make: with_itself(make(1, -1, 1)),
    "real_with_other": lambda make: make(1, 1, -1, dtype="float64") @ make(1, -1),
    "strided_data": lambda make: make(-1, 1).conj().imag() @ make(1, -1).real(),
    "outer": lambda make: make(1, -1).tensordot(make(1, -1), axes=((), ())),
    "full": lambda make: make(1, 1, -1).tensordot(make(1, -1, -1), axes=((0, 1, 2), (2, 1, 0))),
    "with_a_scalar": lambda make: make().tensordot(make(1, -1), axes=((), ())),
    "unequal_fusions": lambda make: (
        make(1, -1, -1).fuse_legs((0, (1, 2))) @ make.sparse(1, 1, -1).fuse_legs(((0, 1), 2))
    ),
}

KEEP = [1, 0, 1, 0, 1, 0, 0, 1, 1, 0]
MOVES = {
    "transpose": lambda make: make(1, -1, 1, -1).transpose((2, 0, 3, 1)).consume_transpose(),
    "fuse": lambda make: make(1, -1, 1, -1, 1).fuse_legs(((3, 0), 1, (4, 2))),
    "fuse_conjugate": lambda make: make(1, -1, 1).conj().fuse_legs((1, (2, 0))),
    "fuse_with_gaps": lambda make: (
        make.sparse(1, 1, -1, -1) + make(*(make.leg(s, {0: 3}) for s in (1, 1, -1, -1)))
    ).fuse_legs(((1, 0), (2, 3))),
    "unfuse": lambda make: make(1, -1, 1, -1).fuse_legs(((3, 0), (1, 2))).unfuse_legs((0, 1)),
    "to_dense": lambda make: make(1, -1, 1).to_dense(),
    "diagonal_to_dense": lambda make: make(1, isdiag=True).to_dense(),
    "block": lambda make: yastn.block({(0, 0): make(1, -1, dtype="float64"), (1, 1): make(1, -1)}),
    "from_diagonal": lambda make: make(1, isdiag=True).diag(),
    "to_diagonal": lambda make: make(1, -1).diag(),
    "mask": lambda make: make.mask(KEEP).apply_mask(make(1, 1, -1), axes=1),
    "mask_of_diagonal": lambda make: make.mask(KEEP).apply_mask(make(1, isdiag=True), axes=0),
    "mask_of_nothing": lambda make: make.mask([0] * 10).apply_mask(make(1, -1), axes=0),
    "remove_zero_blocks": lambda make: (make(1, -1) * 0 + make.sparse(1, -1)).remove_zero_blocks(),
    "swap_gate": lambda make: make(1, -1, 1, -1).conj().swap_gate((0, 2)),
    "add": lambda make: make.sparse(1, 1, -1).add(make(1, 1, -1), make(1, 1, -1, dtype="float64")),
    "add_unequal_fusions": lambda make: (
        make(1, 1, -1).fuse_legs(((0, 1), 2)) + make.sparse(1, 1, -1).fuse_legs(((0, 1), 2))
    ),
    "subtract": lambda make: make(1, 1, -1) - make.sparse(-1, -1, 1).conj(),
    "vdot": lambda make: make(1, 1, -1).vdot(make(1, 1, -1)),
    "vdot_of_some_blocks": lambda make: make(1, 1, -1, -1).vdot(make.sparse(1, 1, -1, -1)),
    "scale_an_axis": lambda make: make(1, isdiag=True).broadcast(make(1, 1, -1), axes=1),
    "scale_some_blocks": lambda make: make(
        make.leg(1, {-1: 2, 2: 4}), isdiag=True, dtype="float64"
    ).broadcast(make(1, 1, -1), axes=0),
    "scale_a_diagonal": lambda make: make(1, isdiag=True) @ make(1, isdiag=True),
    "partial_trace": lambda make: make(1, 1, -1, -1, 1).conj().trace((3, 0)),
    "full_trace": lambda make: make(1, 1, -1, -1).trace(((0, 1), (3, 2))),
}


def hermitian(make):
    a = make(1, 1, -1, -1)
    return a + a.conj().transpose((2, 3, 0, 1))


def rebuilt_by_svd(a):
    u, s, v = a.svd(axes=((2, 0), (1, 3)))
    return u @ s @ v


def truncated(a):
    u, s, v = a.svd_with_truncation(axes=((2, 0), (1, 3)), D_total=17)
    return u @ s @ v


def rebuilt_by_eigh(a):
    w, v = a.eigh(axes=((0, 1), (2, 3)))
    return (v @ w).tensordot(v, axes=(2, 2), conj=(0, 1))


FACTORIZATIONS = {
    "svd": lambda make: rebuilt_by_svd(make(1, -1, 1, -1, n=1)),
    "svd_of_large": lambda make: rebuilt_by_svd(
        make(make.leg(1, {0: 20, 1: 3}), -1, 1, make.leg(-1, {0: 9, 2: 30}))
    ),
    "svd_of_zeros": lambda make: rebuilt_by_svd(make(1, -1, 1, -1) * 0),
    "svd_of_conjugate": lambda make: make(1, -1).conj().svd(fix_signs=True)[2],
    "singular_values": lambda make: make(1, 1, -1).svd(axes=((0, 1), 2), compute_uv=False),
    "eigh": lambda make: rebuilt_by_eigh(hermitian(make)),
    "eigenvalues": lambda make: hermitian(make).eigh(axes=((0, 1), (2, 3)), which="SR")[0],
    "q": lambda make: make(1, 1, -1).qr(axes=((0, 1), 2))[0],
    "r_of_wide": lambda make: make(1, 1, -1).conj().qr(axes=(2, (0, 1)))[1],
}


@pytest.mark.parametrize("policy", POLICIES)
@pytest.mark.parametrize("name", PRODUCTS)
def test_products_agree_with_numpy(name, policy, dtype, device):
    assert_agrees(PRODUCTS[name], device, dtype.name, tensordot_policy=policy)


@pytest.mark.parametrize("name", MOVES)
def test_moves_and_sums_agree_with_numpy(name, dtype, device):
    assert_agrees(MOVES[name], device, dtype.name)


@pytest.mark.parametrize("name", FACTORIZATIONS)
def test_factorizations_agree_with_numpy(name, dtype, device):
    assert_agrees(FACTORIZATIONS[name], device, dtype.name)


@pytest.mark.parametrize("dtype", ["float64", "complex128"])
def test_truncation_agrees_with_numpy(dtype, device):
    assert_agrees(lambda make: truncated(make(1, -1, 1, -1)), device, dtype)


def test_small_sectors_keep_their_tiny_singular_values_accurate(device):
    make = ours(device)
    values = np.logspace(0, -20, 10).repeat(2)
    rotation = np.linalg.qr(make.random.standard_normal((20, 20)))[0]
    a = yastn.Tensor(make.config, s=(1, -1))
    a.set_block(ts=(0, 0), Ds=(20, 20), val=rotation * values)
    np.testing.assert_allclose(elements(a.svd()[1]), values, rtol=1e-13)


def test_a_plan_for_plain_data_does_not_serve_conjugated_data(device):
    a = ours(device, "complex128")(1, -1, 1)
    plain = a.fuse_legs((1, (2, 0)))
    conjugated = a.conj_blocks().fuse_legs((1, (2, 0)))
    np.testing.assert_array_equal(elements(conjugated), elements(plain).conj())


def test_pytorch_calls_do_not_grow_with_the_blocks(device):
    class Counter(torch.overrides.TorchFunctionMode):
        calls = 0

        def __torch_function__(self, function, types, args=(), kwargs=None):
            self.calls += 1
            return function(*args, **(kwargs or {}))

    def calls(sectors):
        make = ours(device)
        sizes = dict.fromkeys(range(sectors), 2)
        a = make(*(make.leg(sign, sizes) for sign in (1, -1, 1, -1)))
        with Counter() as counter:
            rebuilt_by_svd(with_itself(a)).qr(axes=((3, 0), (1, 2)))
        return counter.calls

    assert calls(6) == calls(3)


def test_the_cache_lets_go_of_old_tables_and_keeps_no_data(device):
    class Rows(list):
        pass

    data = torch.ones(1, device=device)
    rows = Rows([((0, 1), (1, 1)) * 3])
    backend.dot(data, data, rows, 1)
    kept_rows, kept_data = weakref.ref(rows), weakref.ref(data)
    data, rows = data.clone(), list(rows)
    gc.collect()
    assert kept_rows() is not None
    assert kept_data() is None
    for _ in range(backend._plans.CACHED_PLANS):
        backend.dot(data, data, rows.copy(), 1)
    assert kept_rows() is None


def gradient(make, run):
    a = make(1, -1, 1, -1)
    a.requires_grad_()
    run(a).backward()
    return elements(a.grad())


def test_gradients_are_pytorchs(device):
    def loss(a):
        return with_itself(truncated(a).swap_gate((0, 1))).norm()

    wanted = gradient(Maker(backend="torch"), loss)
    np.testing.assert_allclose(gradient(ours(device), loss), wanted, 1e-8, 1e-10)


def test_forward_derivatives_are_not_dropped(device):
    a = ours(device)(1, -1)
    with torch.autograd.forward_ad.dual_level():
        dual = a._replace(data=torch.autograd.forward_ad.make_dual(a.data, a.data))
        trace = torch.autograd.forward_ad.unpack_dual(dual.trace().data)
        np.testing.assert_allclose(elements(trace.tangent), elements(trace.primal))


def test_both_runs_of_a_checkpoint_choose_the_same_signs(device):
    def loss(a, checkpoint):
        def left_vectors(data):
            return a._replace(data=data).svd(axes=((0, 1), (2, 3)))[0].data

        return (checkpoint(left_vectors, a.data, use_reentrant=True) ** 4).sum()

    def plainly(function, data, use_reentrant):
        return function(data)

    wanted = gradient(ours(device), lambda a: loss(a, plainly))
    found = gradient(ours(device), lambda a: loss(a, backend.checkpoint))
    np.testing.assert_allclose(found, wanted, 1e-8, 1e-10)


def test_a_nan_in_a_factorization_raises(device):
    a = ours(device)(1, -1)
    a.data[3] = np.nan
    with pytest.raises(np.linalg.LinAlgError, match="NaN"):
        a.svd()


def test_a_saved_tensor_loads_on_the_pytorch_backend(device):
    a = ours(device)(1, -1)
    loaded = yastn.from_dict(a.to_dict(level=2))
    assert loaded.config.backend is not backend
    assert (a - loaded).norm() == 0


def test_dmrg_finds_the_ground_state_of_free_fermions(device):
    sites = 8
    fermions = yastn.operators.SpinlessFermions(sym="U1", backend=backend, default_device=device)
    fermions.random_seed(0)
    hops = [(n + i, n + 1 - i) for n in range(sites - 1) for i in (0, 1)]
    identity = mps.product_mpo(fermions.I(), sites)
    terms = [mps.Hterm(-1, hop, (fermions.cp(), fermions.c())) for hop in hops]
    state = mps.random_mps(identity, n=sites // 2, D_total=8)
    result = mps.dmrg_(
        state,
        mps.generate_mpo(identity, terms),
        method="2site",
        max_sweeps=5,
        opts_svd={"D_total": 16},
    )
    exact = sum(-2 * np.cos(np.pi * k / (sites + 1)) for k in range(1, sites // 2 + 1))
    assert result.energy == pytest.approx(exact, abs=1e-8)
