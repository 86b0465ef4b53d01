"""Sums, norms and measurement."""

import numpy as np
import pytest
import uni20


@pytest.mark.parametrize("axis", [None, -1, (2, 0), ()])
def test_reductions_over_axes_are_numpys(kind, axis, random):
    a = random(2, 3, 4, dtype="F")
    x = kind.put(a)
    for keepdims in (False, True):
        options = {"axis": axis, "keepdims": keepdims}
        squares = np.sum(abs(a) ** 2, **options)
        kind.check(uni20.sum(x, **options), np.sum(a, **options))
        kind.check(uni20.squared_norm(x, **options), squares)
        kind.check(uni20.linalg.norm(x, **options), np.sqrt(squares))
        kind.check(uni20.max_abs(x, **options), np.max(abs(a), **options))


def test_a_norm_has_numpys_meaning_or_is_refused(random):
    a = random(3, 4)
    for arguments in [("fro",), (2, 0), (np.inf, 1)]:
        assert np.allclose(uni20.linalg.norm(a, *arguments), np.linalg.norm(a, *arguments))
    for order in (2, np.inf, "nuc"):
        with pytest.raises(ValueError, match="no norm of order"):
            uni20.linalg.norm(a, order)


@pytest.mark.parametrize("axis", [None, 0, -1])
def test_cumsum_is_numpys(kind, axis, random):
    a = random(3, 4)
    kind.check(uni20.cumsum(kind.put(a).T, axis), np.cumsum(a.T, axis))


def test_samples_follow_the_squared_magnitudes(kind):
    state = kind.put([[0, 0.8j], [-0.6, 0]]).T
    shots = uni20.sample(state, 4000, seed=1)
    assert set(shots) == {1, 2} and np.mean(shots == 2) == pytest.approx(0.64, abs=0.04)
    assert np.array_equal(shots, uni20.sample(state, 4000, seed=1))
    assert uni20.argmax_abs(state) == 2
