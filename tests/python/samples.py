"""Seeded matrices, which are the same on every rank, and a comparison at their precision."""

import numpy as np


def random(*shape, dtype=np.float64, seed=0):
    bits = np.random.default_rng([seed, *shape])
    a = bits.standard_normal(shape)
    return (a + 1j * bits.standard_normal(shape) if np.dtype(dtype).kind == "c" else a).astype(dtype)


def hermitian(n, dtype=np.float64, seed=0):
    a = random(n, n, dtype=dtype, seed=seed)
    return a + a.conj().T


def definite(n, dtype=np.float64, seed=1):
    return hermitian(n, dtype, seed) + 6 * n**0.5 * np.eye(n, dtype=dtype)


def dominant(n, dtype=np.float64):
    """It is well conditioned, but needs pivoting."""
    return np.roll(random(n, n, dtype=dtype) + 4 * n**0.5 * np.eye(n, dtype=dtype), 1, axis=0)


def assert_same(got, expected):
    """Results, or tuples of them, have one shape and type, and agree to a few digits short of that."""
    if isinstance(expected, tuple):
        assert len(got) == len(expected)
        for each, other in zip(got, expected, strict=True):
            assert_same(each, other)
        return
    got, expected = np.asarray(got), np.asarray(expected)
    assert (got.shape, got.dtype) == (expected.shape, expected.dtype)
    assert_close(got, expected)


def assert_close(got, expected):
    got = np.asarray(got)
    tolerance = 1000 * np.finfo(got.dtype).eps if got.dtype.kind in "fc" else 0
    np.testing.assert_allclose(got, expected, 0, tolerance * np.abs(expected).max(initial=0))


def assert_shaped_like(got, expected):
    assert [(x.shape, x.dtype) for x in got] == [(x.shape, x.dtype) for x in expected]
