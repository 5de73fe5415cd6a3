import numpy as np
import pytest
import scipy.linalg as scipy
from samples import assert_close, assert_same, random

import tessera

N = 24


def decaying(dtype, seed, *columns):
    line = (random(N, *columns, dtype=dtype, seed=seed).T * 0.7 ** np.arange(1, N + 1)).T.astype(dtype)
    line[: columns[0] if columns else 1] += 9 * np.eye(*columns or (1,), dtype=dtype).squeeze()
    return line


def toeplitz(dtype, context):
    c, r = decaying(dtype, 1), decaying(dtype, 2)
    return tessera.Toeplitz(c, r, context=context), scipy.toeplitz(c, r)


def conjugate_toeplitz(dtype, context):
    return tessera.Toeplitz(decaying(dtype, 1), context=context), scipy.toeplitz(decaying(dtype, 1))


def hankel(dtype, context):
    c, r = decaying(dtype, 1)[::-1], decaying(dtype, 2)
    return tessera.Hankel(c, r, context=context), scipy.hankel(c, r)


def triangular_hankel(dtype, context):
    return tessera.Hankel(decaying(dtype, 1)[::-1], context=context), scipy.hankel(decaying(dtype, 1)[::-1])


def block_toeplitz(dtype, context):
    c, r = decaying(dtype, 1, 3), decaying(dtype, 2, 3).T
    r[:, :3] = c[:3]
    starts = range(0, N, 3)
    dense = np.block([[c[i - j :][:3] if i >= j else r[:, j - i :][:, :3] for j in starts] for i in starts])
    return tessera.BlockToeplitz(c, r, context=context), dense


def generators(dtype, context):
    g, b = decaying(dtype, 1, 2) / 3, decaying(dtype, 2, 2) / 3
    shifts = (np.eye(N, k=-k, dtype=dtype) for k in range(N))
    return tessera.Generators(g, b, context=context), sum(z @ g @ b.T @ z.T for z in shifts)


@pytest.mark.parametrize(
    "build", [toeplitz, conjugate_toeplitz, hankel, triangular_hankel, block_toeplitz, generators]
)
def test_against_the_dense_matrix(dtype, context, build):
    (a, dense), b = build(dtype, context), random(N, dtype=dtype)
    assert (a.shape, a.dtype) == (dense.shape, dtype)
    assert_same(a.to_array(), dense)
    assert_same(a @ b, dense @ b)
    factors = a.factorize()
    for slogdet in tessera.slogdet(a), factors.slogdet():
        assert_same(slogdet, tuple(np.linalg.slogdet(dense)))
    for x in tessera.solve(a, b), factors.solve(b):
        assert_same(x, np.linalg.solve(dense, b))
    assert_same(factors.inverse_diagonal(), np.linalg.inv(dense).diagonal())


def test_a_covariance_matrix(context):
    c, slope, x = 0.5 ** np.arange(N), random(N), random(N, 2)
    factors, dense = tessera.Toeplitz(c, context=context).factorize(), scipy.toeplitz(c)
    assert_same(factors.multiply_by_lower(x), np.linalg.cholesky(dense) @ x)
    assert_same(factors.solve_with_lower(x), np.linalg.solve(np.linalg.cholesky(dense), x))
    trace = factors.trace_of_solution(tessera.Toeplitz(slope, context=context))
    assert_same(trace, np.trace(np.linalg.solve(dense, scipy.toeplitz(slope))))


def test_an_order_that_no_dense_matrix_could_have():
    n = 100_000
    sign, log = tessera.slogdet(tessera.Toeplitz(0.5 ** np.arange(n)))
    assert (sign, log) == (1, pytest.approx((n - 1) * np.log(0.75), 1e-12))


def test_solve_toeplitz(dtype):
    c, r, b = decaying(dtype, 1), decaying(dtype, 2), random(N, 2, dtype=dtype)
    for lines in c, (c, r):
        assert_close(tessera.solve_toeplitz(lines, b), scipy.solve_toeplitz(lines, b))
    # Levinson's recursion cannot start on a zero.
    assert_close(tessera.solve_toeplitz([0, 1], [2, 3j]), [3j, 2])


def test_a_singular_matrix_warns():
    with pytest.warns(tessera.LinAlgWarning, match="singular"):
        tessera.slogdet(tessera.Toeplitz(np.cos(np.arange(N))))
