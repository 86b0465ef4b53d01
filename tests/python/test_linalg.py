"""Factorizations and truncations."""

import numpy as np
import pytest
from uni20 import linalg

SHAPES = [(5, 3), (3, 5), (2, 4, 4), (2, 6, 2), (0, 3), (3, 0)]


def adjoint(a):
    return a.conj().swapaxes(-1, -2)


def close(a, b):
    return np.allclose(a, b, rtol=0, atol=1000 * np.finfo(a.dtype).eps)


def is_isometry(a):
    return close(adjoint(a) @ a, np.eye(a.shape[-1]))


def with_values(random, values):
    u, v = (np.linalg.qr(random(n, len(values)))[0] for n in (9, 7))
    return u * values @ v.T


@pytest.mark.parametrize("full", [True, False])
def test_svd_has_numpys_shapes_and_values(kind, dtype, full, random):
    for shape in SHAPES:
        a = random(*shape, dtype=dtype)
        a[..., :1] = 0
        expected, result = np.linalg.svd(a, full), linalg.svd(kind.put(a), full)
        u, s, vh = map(kind.get, result)
        kind.check(result.S, expected[1])
        kind.check(linalg.svd(kind.put(a), compute_uv=False), expected[1])
        assert (u.shape, vh.shape) == (expected[0].shape, expected[2].shape)
        assert is_isometry(u) and is_isometry(adjoint(vh))
        k = s.shape[-1]
        assert close(u[..., :k] * s[..., None, :] @ vh[..., :k, :], a)


@pytest.mark.parametrize("triangle", "LU")
def test_eigh_reads_one_triangle(kind, dtype, triangle, random):
    a = random(2, 5, 5, dtype=dtype)
    half = np.tril(a, -1) if triangle == "L" else np.triu(a, 1)
    hermitian = half + adjoint(half) + a.real * np.eye(5, dtype=dtype)
    w, v = map(kind.get, linalg.eigh(kind.put(a), triangle))
    kind.check(linalg.eigvalsh(kind.put(a), UPLO=triangle), np.linalg.eigvalsh(hermitian))
    assert is_isometry(v) and close(v * w[:, None] @ adjoint(v), hermitian)


@pytest.mark.parametrize("mode", ["reduced", "complete"])
def test_qr_has_numpys_shapes(kind, dtype, mode, random):
    for shape in SHAPES:
        a = random(*shape, dtype=dtype)
        q, r = map(kind.get, linalg.qr(kind.put(a), mode))
        assert [q.shape, r.shape] == [each.shape for each in np.linalg.qr(a, mode)]
        assert is_isometry(q) and close(q @ r, a) and not np.tril(r, -1).any()
    assert tuple(linalg.qr(kind.put(random(5, 3)), "r").shape) == (3, 3)


def test_lq_has_orthonormal_rows(kind, random):
    a = random(3, 5, dtype="D")
    lower, q = map(kind.get, linalg.lq(kind.put(a)))
    assert is_isometry(adjoint(q)) and close(lower @ q, a) and not np.triu(lower, 1).any()


@pytest.mark.parametrize(
    "limits",
    [{"max_rank": 2}, {"max_weight": 0.1}, {"absolute_cutoff": 1.5}, {"relative_cutoff": 0.3}],
)
def test_a_truncation_keeps_the_largest_values(kind, limits, random):
    a = with_values(random, [4.0, 2, 1, 0.5])
    u, s, vh = np.linalg.svd(a)
    best = u[:, :2] * s[:2] @ vh[:2]
    result = linalg.svd_truncated(kind.put(a), absorb="right", **limits)
    kind.check(result.S, [4.0, 2])
    assert close(kind.get(result.U) @ kind.get(result.Vh), best)
    assert result.discarded_weight == pytest.approx(1.25 / 21.25)
    left, _, right, _ = linalg.split(kind.put(a), "right", **limits)
    assert is_isometry(kind.get(right).T) and close(kind.get(left) @ kind.get(right), best)
    kind.check(linalg.eigh_truncated(kind.put(np.diag([1, -4, 0.5, 2])), **limits)[0], [-4.0, 2])


def test_a_low_rank_svd_finds_the_leading_values(kind, random):
    a = kind.put(with_values(random, [4.0, 2, 1, 0.5]))
    first = linalg.svd_low_rank(a, 2, seed=3)
    kind.check(first.S, [4.0, 2])
    kind.check(linalg.svd_low_rank(a, 2, start=first.U).S, [4.0, 2])


def test_a_nan_or_a_bad_shape_is_numpys_error(kind):
    for bad, text in [
        (np.full((2, 2), np.nan), "NaN"),
        (np.ones(2), "matrix"),
        (np.ones((2, 3)), "square"),
    ]:
        with pytest.raises(np.linalg.LinAlgError, match=text):
            linalg.eigh(kind.put(bad))


def test_bad_limits_are_named():
    for limits, error, text in [
        ({"max_bond": 2}, TypeError, "max_bond.*max_rank"),
        ({"max_rank": 0}, ValueError, "max_rank"),
        ({"max_rank": -1}, ValueError, "max_rank"),
        ({"max_rank": 2**64 + 2}, OverflowError, "max_rank"),
        ({"absorb": "up"}, ValueError, "'left'"),
    ]:
        with pytest.raises(error, match=text):
            linalg.svd_truncated(np.eye(3), **limits)


def test_solve_broadcasts_as_numpys_does(kind, dtype, random):
    a = random(2, 1, 4, 4, dtype=dtype) + 4 * np.eye(4, dtype=dtype)
    for b in (random(4, dtype="f"), random(3, 4, 2, dtype=dtype)):
        columns = b[:, None] if b.ndim == 1 else b[None]
        for solve, used in [(linalg.solve, a), (linalg.solve_triangular, np.triu(a))]:
            expected = np.linalg.inv(used) @ columns
            kind.check(
                solve(kind.put(a), kind.put(b)), expected[..., 0] if b.ndim == 1 else expected
            )
    kind.check(linalg.inv(kind.put(a)), np.linalg.inv(a))


def test_cholesky_reads_the_triangle_that_it_gives(kind, random):
    b = random(2, 4, 6, dtype="D")
    a = b @ adjoint(b)
    kind.check(linalg.cholesky(kind.put(np.tril(a))), np.linalg.cholesky(a))
    kind.check(linalg.cholesky(kind.put(np.triu(a)), upper=True), adjoint(np.linalg.cholesky(a)))


def test_a_singular_or_indefinite_matrix_is_numpys_error(kind):
    with pytest.raises(np.linalg.LinAlgError, match="singular"):
        linalg.solve(kind.put(np.ones((2, 2))), [1, 2])
    with pytest.raises(np.linalg.LinAlgError, match="positive"):
        linalg.cholesky(kind.put(-np.eye(2)))


def test_pinv_has_a_cutoff(kind):
    a = kind.put(np.diag([2, 1e-3, 1e-20])[:, [0, 1, 2, 2]] * [1, 1, 1, 0])
    for options, inverses in [
        ({}, [0.5, 1e3, 0]),
        ({"rcond": 0.1}, [0.5, 0, 0]),
        ({"rtol": 0}, [0.5, 1e3, 1e20]),
    ]:
        kind.check(linalg.pinv(a, **options), np.eye(4, 3) * inverses)


def test_eig_and_expm_agree(kind, random):
    a = random(5, 5)
    w, v = map(kind.get, linalg.eig(kind.put(a)))
    assert close(a @ v, v * w)
    kind.check(linalg.eigvals(kind.put(a)), w)
    kind.check(linalg.expm(kind.put(a)), (v * np.exp(w) @ np.linalg.inv(v)).real)


def test_labels_group_the_axes_of_a_tensor(kind, random):
    a = random(2, 3, 4, dtype="D")
    x = kind.put(a)
    for left, *_, right in [
        linalg.tensor_svd(x, "lsr->rml,sm", absorb="left")[:3],
        linalg.tensor_split(x, "lsr->rml,sm")[:3],
        linalg.tensor_qr(x, "lsr->rml,sm"),
    ]:
        assert close(np.einsum("rml,sm->lsr", kind.get(left), kind.get(right)), a)
    rho = kind.put(np.einsum("lsr,mtr->lsmt", a, a.conj()))
    expected = np.linalg.svd(a.reshape(6, 4))[1][:2] ** 2
    kind.check(linalg.tensor_eigh(rho, "lsmt->lsk", max_rank=2).eigenvalues, expected)


def test_a_limit_that_is_switched_off_does_not_truncate():
    values = linalg.tensor_eigh(np.diag([-3.0, 1, 2]), "ij->im", renormalize=False).eigenvalues
    assert np.allclose(values, [-3, 1, 2])
