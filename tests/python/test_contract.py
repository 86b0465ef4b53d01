"""einsum, tensordot, matmul and the permutations, against NumPy's."""

import numpy as np
import pytest
import uni20

EQUATIONS = [
    ("ijk,kl->ijl", [(2, 3, 4), (4, 5)]),
    ("...ij,...jk", [(2, 1, 3, 4), (5, 4, 2)]),
    ("ii", [(4, 4)]),
    ("ij->ji", [(3, 4)]),
    ("ab,bc,cd,d->a", [(2, 3), (3, 4), (4, 5), (5,)]),
    ("ij,jk", [(3, 0), (0, 2)]),
    ("ij,jk", [(0, 3), (3, 2)]),
    (",i", [(), (3,)]),
    ("éß,ßø", [(2, 3), (3, 4)]),
]


def test_einsum_gives_numpys_answer_in_the_callers_kind(kind, dtype, random):
    for labels, shapes in EQUATIONS:
        arrays = [random(*shape, dtype=dtype) for shape in shapes]
        expected = np.einsum(labels.translate(str.maketrans("éßø", "bac")), *arrays)
        kind.check(uni20.einsum(labels, *map(kind.put, arrays)), expected)


def test_einsum_takes_lists_of_labels(random):
    a, b = random(2, 3, 4), random(4, 5)
    for lists in ([[..., 7], [7, 1]], [[9, 2, 7], [7, 1]], [[9, 2, 7], [7, 1], [1, 9]]):
        arguments = [a, lists[0], b, *lists[1:]]
        assert np.allclose(uni20.einsum(*arguments), np.einsum(*arguments))


def test_einsum_follows_a_path_and_a_memory_limit(kind, random):
    arrays = [random(6, 7), random(7, 8), random(8, 9)]
    expected, given = arrays[0] @ arrays[1] @ arrays[2], [*map(kind.put, arrays)]
    path = np.einsum_path("ab,bc,cd", *arrays)[0]
    for options in (
        {"optimize": path},
        {"optimize": [(0, 1, 2)]},
        {"optimize": ("greedy", 99)},
        {"memory_limit": 300},
    ):
        kind.check(uni20.einsum("ab,bc,cd", *given, **options), expected)
    with pytest.raises(ValueError, match="2 pairs"):
        uni20.einsum("ab,bc,cd", *given, optimize=[(0, 1)])


def test_dtypes_are_promoted_as_in_numpy(kind, random):
    for first, second in ["fd", "fF", "dF", "Dd", "Df", ("int64", "f")]:
        a, b = (10 * random(3, 4)).astype(first), random(4, 2, dtype=second)
        kind.check(uni20.einsum("ij,jk", kind.put(a), kind.put(b)), a @ b)


def test_integers_lists_and_a_chosen_dtype_are_converted():
    assert uni20.einsum("i,i", np.arange(3), [4, 5, 6]) == np.float64(17)
    assert uni20.einsum("i,i", np.ones(3, "f"), np.ones(3, "f"), dtype="D").dtype == "D"
    with pytest.raises(TypeError, match="cannot convert complex128 to float64"):
        uni20.einsum("i", np.ones(3, "D"), dtype="d")
    for unsuitable in ("float16", "bool", "longdouble", "object"):
        with pytest.raises(TypeError, match="must be float32"):
            uni20.einsum("i", np.ones(3, unsuitable))


def test_out_may_overlap_an_operand_or_have_another_dtype(kind, random):
    a = random(4, 4)
    x = kind.put(a)
    assert uni20.einsum("ij,kj->ki", x, x[:, :], out=x) is x
    kind.check(x, a @ a.T)
    out = kind.put(np.zeros((4, 4), "D"))
    uni20.einsum("ij->ji", kind.put(a), out=out)
    kind.check(out, a.T.astype("D"))
    with pytest.raises(TypeError, match="must hold complex128"):
        uni20.einsum("ij->ji", out, out=x)


@pytest.mark.parametrize("axes", [0, 1, 2, (1, 1), ([-1, 1], [0, 1]), np.array([[1], [0]])])
def test_tensordot_is_numpys(kind, axes, random):
    a, b = random(2, 3, 3), random(3, 3, 4)
    kind.check(uni20.tensordot(kind.put(a), kind.put(b), axes), np.tensordot(a, b, axes))


def test_matmul_is_numpys(kind, random):
    for first, second in [
        ((3,), (3,)),
        ((3,), (2, 3, 4)),
        ((5, 1, 2, 3), (4, 3, 2)),
        ((2, 3), (3,)),
    ]:
        a, b = random(*first), random(*second)
        kind.check(uni20.matmul(kind.put(a), kind.put(b)), a @ b)


def test_a_summed_extent_of_one_is_not_broadcast_outside_einsum():
    with pytest.raises(ValueError, match="axis 1 of a has extent 1, but axis 0 of b has 3"):
        uni20.tensordot(np.ones((2, 1)), np.ones((3, 2)), 1)
    with pytest.raises(ValueError, match="cannot multiply"):
        uni20.matmul(np.ones((2, 1)), np.ones((3, 2)))


def test_transpose_gives_a_view_and_ascontiguousarray_moves_it(kind, random):
    a = random(2, 3, 4)
    x = kind.put(a)
    view = uni20.transpose(x, (-1, 0, 1))
    assert kind.address(view) == kind.address(x) and tuple(uni20.transpose(x).shape) == (4, 3, 2)
    dense = uni20.ascontiguousarray(view)
    kind.check(dense, a.transpose(2, 0, 1))
    assert kind.get(dense).flags.c_contiguous and uni20.ascontiguousarray(dense) is dense


def test_copyto_broadcasts_and_allows_overlap(kind, random):
    a = random(4, 4)
    x = kind.put(a)
    uni20.copyto(x, uni20.transpose(x))
    kind.check(x, a.T)
    uni20.copyto(x[1:], x[1])
    kind.check(x, a.T[[0, 1, 1, 1]])


@pytest.mark.parametrize("axis", [2, -3, 2**32, 2**64])
def test_an_axis_out_of_range_does_not_wrap_around(axis):
    a = np.ones((2, 2))
    with pytest.raises(np.exceptions.AxisError):
        uni20.transpose(a, (axis, 1))
    with pytest.raises(np.exceptions.AxisError):
        uni20.tensordot(a, a, (axis, 0))


def test_a_refusal_has_the_librarys_message():
    with pytest.raises(ValueError, match=r"'j'.* 3.* 4") as raised:
        uni20.einsum("ij,jk", np.ones((2, 3)), np.ones((4, 2)))
    assert isinstance(raised.value, uni20.Error) and raised.value.status == "UNI20_ERROR_SHAPE"
    with pytest.raises(ValueError, match="at most 64 operands"):
        uni20.einsum(",".join("i" * 65), *[np.ones(2)] * 65)
    with pytest.raises(ValueError, match="null character"):
        uni20.einsum("i\0j", np.ones(2))
