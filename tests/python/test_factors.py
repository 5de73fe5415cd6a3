import numpy as np
import pytest
from samples import assert_close, assert_same, definite, dominant, hermitian, random

import tessera

N = 19


@pytest.mark.parametrize("factorize", [tessera.Cholesky, tessera.LU, tessera.LDL, tessera.QR])
def test_what_all_can_do(dtype, factorize):
    a, b = definite(N, dtype), random(N, dtype=dtype)
    factors = factorize(a)
    assert (factors.shape, factors.dtype) == (a.shape, dtype)
    assert_same(factors.solve(b), np.linalg.solve(a, b))
    assert_same(factors.slogdet(), tuple(np.linalg.slogdet(a)))
    assert_close(factors.solve(1j * b + 1), np.linalg.solve(a, 1j * b + 1))
    if factorize is not tessera.QR:
        assert_same(factors.inv(), np.linalg.inv(a))
        assert 0.99 < factors.rcond() * np.linalg.cond(a, 1).real < 3


def test_changes_of_a_cholesky_factor(dtype):
    whole, v = definite(N + 2, dtype), random(N, dtype=dtype)
    a = whole[:N, :N]
    factors = tessera.Cholesky(a)
    factors.update(v)
    assert_close(factors.L @ factors.U, a + np.outer(v, v.conj()))
    factors.downdate(v)
    with pytest.raises(np.linalg.LinAlgError):
        factors.downdate(100 * v)
    factors.extend(whole[:N, N], whole[N, N])
    factors.extend(whole[:-1, -1:], whole[-1:, -1:])
    assert factors.shape == whole.shape
    assert_same(factors.L, np.linalg.cholesky(whole))


def test_lu(dtype):
    a, b = dominant(N, dtype), random(N, dtype=dtype)
    factors = tessera.LU(a)
    assert_close(factors.L @ factors.U, a[factors.permutation])
    assert_same(factors.solve(b, "C"), np.linalg.solve(a.conj().T, b))


def test_ldl(dtype):
    a = hermitian(N, dtype)
    factors, values = tessera.LDL(a), np.linalg.eigvalsh(a)
    assert_close(
        factors.L @ factors.D @ factors.L.conj().T, a[np.ix_(factors.permutation, factors.permutation)]
    )
    assert factors.inertia() == ((values > 0).sum(), (values < 0).sum(), 0)


def test_qr(dtype):
    a, b = random(N, 5, dtype=dtype), random(N, dtype=dtype)
    factors = tessera.QR(a)
    assert_same(factors.solve(b), np.linalg.lstsq(a, b)[0])
    assert_close(factors.apply_q(b, adjoint=True)[:5], factors.Q.conj().T @ b)
    assert_close(factors.apply_q(np.pad(factors.R, ((0, N - 5), (0, 0)))), a)
