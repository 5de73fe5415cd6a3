"""Each function against its namesake. Where the result is not unique, its shape and its defining equation."""

import inspect

import numpy as np
import pytest
import scipy.linalg as scipy
from samples import assert_close, assert_same, assert_shaped_like, definite, dominant, hermitian, random

import tessera

SHAPES = [(19, 19), (23, 7), (7, 23), (1, 1)]
N = 19


def agree(name, *arguments, **options):
    assert_same(getattr(tessera, name)(*arguments, **options), getattr(scipy, name)(*arguments, **options))


def with_other_triangle_spoiled(a, lower):
    return np.where(np.tri(len(a), dtype=bool) if lower else np.tri(len(a), dtype=bool).T, a, 77)


@pytest.mark.parametrize(
    "name", sorted({*tessera.__all__} & {*scipy.__all__} - {"LinAlgError", "LinAlgWarning"})
)
def test_arguments_have_scipys_names_order_and_defaults(name):
    def arguments(function):
        # SciPy is retiring lwork, and tells by its default whether it was given.
        return [
            (p.name, p.name == "lwork" or p.default) for p in inspect.signature(function).parameters.values()
        ]

    ours, theirs = arguments(getattr(tessera, name)), arguments(getattr(scipy, name))
    assert ours == theirs or (name == "eigvalsh" and ours[:2] == theirs[:2])


def test_determinants(dtype):
    a = dominant(N, dtype)
    assert_same(tessera.slogdet(a), tuple(np.linalg.slogdet(a)))
    assert tessera.slogdet(a).logabsdet == tessera.slogdet(a)[1]
    assert tessera.det(a) == pytest.approx(scipy.det(a), 1e4 * float(np.finfo(dtype).eps))
    assert tessera.det(a).dtype == scipy.det(a).dtype
    with np.errstate(over="ignore"):
        assert tessera.det(np.eye(40, dtype=dtype) * 1e30) == np.inf
    assert tessera.slogdet([[1, 2], [0, 0]]) == (0, -np.inf)


@pytest.mark.parametrize("columns", [(), (1,), (5,), (0,)])
@pytest.mark.parametrize("transposed", [False, True])
def test_solve(dtype, columns, transposed):
    a, b = dominant(N, dtype), random(N, *columns, dtype=dtype)
    assert_same(tessera.solve(a, b, transposed=transposed), scipy.solve(a.T if transposed else a, b))


@pytest.mark.parametrize("lower", [False, True])
@pytest.mark.parametrize("assume_a", ["pos", "her", "sym"])
def test_solve_reads_one_triangle(dtype, assume_a, lower):
    a = with_other_triangle_spoiled(definite(N, dtype), lower)
    agree("solve", a, random(N, 2, dtype=dtype), lower=lower, assume_a=assume_a)
    agree("inv", a, lower=lower, assume_a=assume_a)


@pytest.mark.parametrize("trans", [0, "T", 2])
@pytest.mark.parametrize("lower", [False, True])
def test_triangular_solves(dtype, trans, lower):
    a, b = definite(N, dtype), random(N, dtype=dtype)
    agree("solve_triangular", a, b, trans, lower)
    agree("solve_triangular", a / 20, b, trans, lower, unit_diagonal=True)
    assume_a = "lower triangular" if lower else "upper triangular"
    agree("solve", a, b, assume_a=assume_a)
    assert_same(tessera.inv(a, assume_a=assume_a), scipy.inv((np.tril if lower else np.triu)(a)))


def test_inv(dtype):
    agree("inv", dominant(N, dtype))


def test_inv_where_pivots_grow():
    a = np.eye(90) - np.tri(90, k=-1)
    a[:, -1] = 1 + random(90) / 10
    assert_close(tessera.inv(a), np.linalg.pinv(a))


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_adopted_factors_of_any_size(scale):
    a, b = scale * definite(N), random(N)
    agree("cho_solve", scipy.cho_factor(a), b)
    agree("lu_solve", scipy.lu_factor(a), b)


@pytest.mark.parametrize("lower", [False, True])
def test_cholesky(dtype, lower):
    a, b = with_other_triangle_spoiled(definite(N, dtype), lower), random(N, dtype=dtype)
    agree("cholesky", a, lower)
    expected = scipy.cho_solve(scipy.cho_factor(a, lower), b)
    assert_same(scipy.cho_solve(tessera.cho_factor(a, lower), b), expected)
    assert_same(tessera.cho_solve(scipy.cho_factor(a, lower), b), expected)


@pytest.mark.parametrize("trans", [0, 1, 2])
def test_lu_factor(dtype, trans):
    a, b = dominant(N, dtype), random(N, 3, dtype=dtype)
    agree("lu_factor", a)
    agree("lu_solve", scipy.lu_factor(a), b, trans)


def test_lu_factor_of_graded_rows_suits_scipy():
    a, x = dominant(N) * np.logspace(-20, 20, N)[:, None], random(N)
    assert_close(scipy.lu_solve(tessera.lu_factor(a), a @ x), x)
    assert_close(tessera.lu_solve(tessera.lu_factor(a), a @ x), x)


@pytest.mark.parametrize("shape", SHAPES[:-1])
def test_lu(dtype, shape):
    a = random(*shape, dtype=dtype)
    p, lower, upper = tessera.lu(a)
    assert_shaped_like((p, lower, upper), scipy.lu(a))
    assert_close(p @ np.tril(lower) @ np.triu(upper), a)
    assert_close(np.matmul(*tessera.lu(a, permute_l=True)), a)
    rows, lower, upper = tessera.lu(a, p_indices=True)
    assert_close(lower[rows] @ upper, a)


@pytest.mark.parametrize("lower", [False, True])
@pytest.mark.parametrize("is_hermitian", [False, True])
def test_ldl(dtype, lower, is_hermitian):
    a = random(N, N, dtype=dtype)
    mirrored = (lambda x: x.conj().T) if is_hermitian else np.transpose
    a = a + mirrored(a)
    np.fill_diagonal(a, 0)
    lu, d, perm = tessera.ldl(with_other_triangle_spoiled(a, lower), lower, is_hermitian)
    assert_shaped_like((lu, d, perm), scipy.ldl(a, lower, is_hermitian))
    assert_close(lu @ np.triu(np.tril(d, 1), -1) @ mirrored(lu), a)
    np.testing.assert_array_equal(lu[perm], (np.tril if lower else np.triu)(lu[perm]))


@pytest.mark.parametrize("shape", SHAPES)
def test_qr(dtype, shape):
    a = random(*shape, dtype=dtype)
    for mode in "full", "economic":
        q, r = tessera.qr(a, mode=mode)
        assert_shaped_like((q, r), scipy.qr(a, mode=mode))
        assert_close(q @ np.triu(r), a)
        assert_close(q.conj().T @ q, np.eye(q.shape[1]))
    assert_same(abs(*tessera.qr(a, mode="r")), abs(*scipy.qr(a, mode="r")))
    (packed, tau), r = tessera.qr(a, mode="raw")
    q, *_ = scipy.get_lapack_funcs("orgqr", (packed,))(packed[:, : len(tau)], tau)
    assert_close(q @ r, a)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("columns", [(), (3,)])
def test_lstsq(dtype, shape, columns):
    a = dominant(N, dtype) if shape == (N, N) else random(*shape, dtype=dtype)
    b = random(shape[0], *columns, dtype=dtype)
    (x, residues, rank, s), expected = tessera.lstsq(a, b), scipy.lstsq(a, b)
    assert_same((x, residues, s), (expected[0], expected[1].real, expected[3]))
    assert rank == expected[2]


def test_lstsq_of_low_rank():
    a, b = random(23, 3) @ random(3, 9), random(23)
    for cond in None, 1e-8, 0.5:
        x, residues, rank, _ = tessera.lstsq(a, b, cond)
        expected = scipy.lstsq(a, b, cond or 1e-12)
        assert_same(x, expected[0])
        assert (residues.size, rank) == (0, expected[2])
    assert tessera.lstsq(a, b, lapack_driver="gelsy")[3] is None


@pytest.mark.parametrize("subset", [{}, {"subset_by_index": [2, 5]}, {"subset_by_value": [-np.inf, 0.1]}])
@pytest.mark.parametrize("problem", [0, 1, 2, 3])
@pytest.mark.parametrize("lower", [False, True])
def test_eigh(dtype, subset, problem, lower):
    a, b = hermitian(N, dtype), definite(N, dtype) if problem else np.eye(N)
    given = [with_other_triangle_spoiled(x, lower) for x in (a, b)[: 2 if problem else 1]]
    options = {"lower": lower, "type": problem or 1, **subset}
    (w, v), expected = tessera.eigh(*given, **options), scipy.eigh(*given, **options)
    assert_shaped_like((w, v), expected)
    assert_same(w, expected[0])
    assert_same(tessera.eigvalsh(*given, **options), w)
    left, right = {2: (a @ b, np.eye(N)), 3: (b @ a, np.eye(N))}.get(problem, (a, b))
    assert_close(left.astype(dtype) @ v, right @ v * w)
    assert_close(v.conj().T @ (np.linalg.inv(b) if problem == 3 else b).astype(dtype) @ v, np.eye(len(w)))


def test_eigh_of_an_empty_interval():
    agree("eigh", definite(N), subset_by_value=(-2, -1))


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("full", [False, True])
def test_svd(dtype, shape, full):
    a = random(*shape, dtype=dtype)
    u, s, vh = tessera.svd(a, full)
    assert_shaped_like((u, s, vh), scipy.svd(a, full))
    assert_close(u[:, : len(s)] * s @ vh[: len(s)], a)
    assert_close(u.conj().T @ u, np.eye(u.shape[1]))
    assert_close(vh @ vh.conj().T, np.eye(len(vh)))
    agree("svd", a, compute_uv=False)
    agree("svdvals", a)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("side", ["right", "left"])
def test_polar(dtype, shape, side):
    agree("polar", random(*shape, dtype=dtype), side)


@pytest.mark.parametrize("name", ["inv", "cholesky", "lu_factor", "qr", "eigh", "svd", "det"])
def test_an_empty_matrix(name):
    agree(name, np.empty((0, 0)))


@pytest.mark.parametrize(
    "call",
    [
        lambda: tessera.solve([[1, 2], [2, 4]], [1, 1]),
        lambda: tessera.solve([[1, 2], [2, 1]], [1, 1], assume_a="pos"),
        lambda: tessera.solve_triangular([[1, 2], [0, 0]], [1, 1]),
        lambda: tessera.solve_toeplitz([1, 1, 1], [1, 2, 3]),
        lambda: tessera.inv([[1, 2], [2, 4]]),
        lambda: tessera.cholesky([[1, 2], [2, 1]]),
        lambda: tessera.eigh(np.eye(2), -np.eye(2)),
    ],
)
def test_numerical_failures(call):
    with pytest.raises(np.linalg.LinAlgError, match="singular|definite"):
        call()


def test_warnings_name_the_callers_line():
    with pytest.warns(tessera.LinAlgWarning, match="number 2 is exactly zero") as caught:
        tessera.lu_factor([[1, 2], [2, 4]])
    assert caught[0].filename == __file__
    with pytest.warns(tessera.LinAlgWarning, match="may be 0"):
        tessera.det(scipy.hilbert(20))
