"""The Krylov solvers, against dense eigendecompositions."""

import numpy as np
import pytest
import uni20
from uni20 import krylov
from uni20 import symmetric as sym


def operator(kind, matrix):
    given = kind.put(matrix)
    return lambda x: uni20.matmul(given, x)


@pytest.fixture
def hermitian(random):
    a = random(30, 30)
    return a + a.T


def test_lowest_finds_the_ground_and_excited_states(kind, hermitian, random):
    w, h, start = np.linalg.eigvalsh(hermitian), operator(kind, hermitian), kind.put(random(30))
    values, vectors, residuals = krylov.lowest(h, start, 2)
    kind.check(values, w[:2])
    assert np.allclose(hermitian @ kind.get(vectors[1]), w[1] * kind.get(vectors[1]))
    assert kind.get(residuals).max() < 1e-9
    kind.check(krylov.lowest(h, [start], orthogonal=vectors).eigenvalues, w[2:3])


def test_largest_finds_a_transfer_matrixs_value(kind, random):
    a = abs(random(20, 20))
    expected = max(np.linalg.eigvals(a), key=abs)
    assert np.allclose(
        kind.get(krylov.largest(operator(kind, a), kind.put(a[0])).eigenvalues), expected
    )


def test_a_real_state_evolves_in_real_time(kind, hermitian, random):
    (w, v), start = np.linalg.eigh(hermitian), random(30)
    later = krylov.exp(operator(kind, hermitian), -0.3j, kind.put(start))
    assert np.allclose(kind.get(later), v * np.exp(-0.3j * w) @ v.T @ start, rtol=0, atol=1e-10)


def test_a_symmetric_tensor_is_a_vector(kind):
    spin = sym.Leg(sym.U1, {+1: 1, -1: 1})
    swap = np.eye(4)[[0, 2, 1, 3]].reshape(2, 2, 2, 2)
    h = sym.from_dense(kind.put(swap), [spin, spin, spin.dual(), spin.dual()])
    start = sym.random([spin, spin], seed=1, like=h)
    values, (singlet,), _ = krylov.lowest(lambda x: sym.einsum("abcd,cd->ab|", h, x), start)
    kind.check(values, [-1.0])
    assert np.allclose(abs(kind.get(singlet.to_dense())), np.sqrt([[0, 0.5], [0.5, 0]]))
    later = krylov.exp(lambda x: sym.einsum("abcd,cd->ab", h, x), 1j, singlet)
    kind.check(later.to_dense(), np.exp(-1j) * kind.get(singlet.to_dense()))


def test_the_operators_exception_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        krylov.lowest(lambda x: 1 / 0, np.ones(4))
    with pytest.raises(ValueError, match=r"shape|extent"):
        krylov.lowest(lambda x: x[:2], np.ones(4))
    with pytest.raises(TypeError, match="start must be complex"):
        krylov.lowest(lambda x: 1j * x, np.ones(4))


def test_a_solver_that_gives_up_has_its_best_estimates(hermitian):
    with pytest.raises(np.linalg.LinAlgError) as raised:
        krylov.lowest(lambda x: hermitian @ x, np.ones(30), max_steps=4)
    (value,), (vector,), _ = raised.value.result
    assert value == pytest.approx(vector @ hermitian @ vector)
