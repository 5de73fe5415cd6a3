"""What may be passed for an array, and what is said of the rest."""

import importlib
from unittest import mock

import numpy as np
import pytest
import scipy.linalg
import scipy.sparse
from samples import assert_same, definite, dominant, random

import tessera

A, B = dominant(12), random(12)


def unaligned(a):
    view = np.empty(a.nbytes + 1, np.uint8)[1:].view(a.dtype).reshape(a.shape)
    view[...] = a
    return view


def read_only(a):
    a = a.copy()
    a.flags.writeable = False
    return a


def field_of_records(a):
    records = np.zeros(a.shape, [("flag", "i4"), ("value", "f8")])
    records["value"] = a
    return records["value"]


FORMS = {
    "list": np.ndarray.tolist,
    "columns": np.asfortranarray,
    "backwards": lambda a: np.flip(np.flip(a).copy()),
    "padded": lambda a: np.pad(a, (0, 3))[tuple(map(slice, a.shape))],
    "steps": lambda a: np.repeat(a, 2, -1)[..., ::2],
    "big-endian": lambda a: a.astype(">f8"),
    "unaligned": unaligned,
    "read-only": read_only,
    "field": field_of_records,
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_every_form_of_array(form):
    assert_same(tessera.solve(form(A), form(B)), np.linalg.solve(A, B))


def test_overlapping_and_broadcast_views():
    hankel = np.lib.stride_tricks.sliding_window_view(random(23), 12)
    ones = np.broadcast_to(1.0, (12, 3))
    assert_same(tessera.solve(hankel, ones), np.linalg.solve(hankel, ones))


@pytest.mark.parametrize(
    ("of_a", "of_b", "of_x"),
    [
        ("i8", "i8", "f8"),
        ("?", "u1", "f8"),
        ("f2", "f2", "f4"),
        ("f4", "f8", "f8"),
        ("f4", "c8", "c8"),
        ("f8", "c8", "c16"),
    ],
)
def test_precisions_meet_in_the_higher_one(of_a, of_b, of_x):
    x = tessera.solve(np.array([[1, 1], [0, 1]], of_a), np.array([3, 1], of_b))
    assert_same(x, np.array([2, 1], of_x))


@pytest.mark.parametrize("name", ["inv", "cholesky", "lu_factor", "qr", "ldl", "eigh", "svd", "polar", "det"])
def test_inputs_stay_untouched(name):
    a = definite(12)
    matrix = tessera.Matrix.from_array(a)
    getattr(tessera, name)(a)
    getattr(tessera, name)(matrix)
    np.testing.assert_array_equal(a, definite(12))
    np.testing.assert_array_equal(matrix, a)


def test_an_overwritten_matrix_says_so():
    matrix = tessera.Matrix.from_array(definite(12))
    with pytest.raises(ValueError, match="subset_by_index"):
        tessera.eigh(matrix, overwrite_a=True, subset_by_index=(0, 12))
    assert_same(tessera.cholesky(matrix, overwrite_a=True), scipy.linalg.cholesky(definite(12)))
    with pytest.raises(ValueError, match="overwritten"):
        matrix.to_array()


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda: tessera.solve(A[:5], B[:5]), ValueError, "square"),
        (lambda: tessera.solve(A, B[:5]), ValueError, "5"),
        (lambda: tessera.solve(A, 1.0), ValueError, "0 dimensions"),
        (lambda: tessera.solve(A, None), TypeError, "object"),
        (lambda: tessera.solve(A, B, assume_a="nice"), ValueError, "assume_a must be one of"),
        (lambda: tessera.solve(A, B * np.nan, check_finite=False), ValueError, "finite|NaN"),
        (lambda: tessera.inv(A * np.inf), ValueError, "finite|NaN"),
        (lambda: tessera.inv(None), TypeError, "object"),
        (lambda: tessera.slogdet(np.ones((3, 2, 2))), ValueError, "stacks"),
        (lambda: tessera.slogdet(A[:5]), ValueError, "square"),
        (lambda: tessera.slogdet([["1", "2"], ["3", "4"]]), TypeError, "not supported"),
        (lambda: tessera.slogdet(A.astype(np.longdouble)), TypeError, "not supported"),
        (lambda: tessera.slogdet(scipy.sparse.eye(3)), TypeError, "object"),
        (lambda: tessera.slogdet(np.ma.masked_less(A, 0)), ValueError, "masked"),
        (lambda: tessera.eigh(tessera.Toeplitz(B)), TypeError, "to_array"),
        (lambda: tessera.eigh(A, subset_by_index=(3, 12)), ValueError, "12"),
        (lambda: tessera.eigh(A, subset_by_index=(3, 2)), ValueError, "first <= last"),
        (lambda: tessera.qr(A, pivoting=True), ValueError, "no column pivoting"),
        (lambda: tessera.lu_solve((A, np.full(12, 12)), B), ValueError, "pivot"),
        (lambda: tessera.Cholesky(A), ValueError, "Hermitian|symmetric"),
        (lambda: tessera.Matrix((2, 2), int), TypeError, "dtype must be"),
        (lambda: tessera.Matrix((-2, 2)), ValueError, "negative"),
        (lambda: tessera.Matrix.from_array(1j * A, float), TypeError, "do not fit"),
        (lambda: tessera.Matrix((2, 2))[0, 0], TypeError, "slices"),
        (lambda: tessera.solve_triangular(A, B * np.nan), ValueError, "NaN"),
        (lambda: tessera.solve_triangular([[1e-300]], [1e300]), np.linalg.LinAlgError, "overflows"),
        (lambda: tessera.solve(tessera.Toeplitz(B.astype("f4")), B * 1e-60), ValueError, "too small"),
        (lambda: tessera.LU(A.astype("f4")).solve(B * 1e60), ValueError, "too large"),
        (lambda: tessera.solve(tessera.Toeplitz(B), B, assume_a="lower triangular"), ValueError, "triangle"),
        (lambda: tessera.Context("world"), TypeError, "mpi4py"),
    ],
)
def test_bad_arguments(call, error, cause):
    with pytest.raises(error, match=cause) as caught:
        call()
    assert caught.type is error


def test_a_missing_library_is_named_with_its_package():
    failure = ImportError("libmpi.so.40: cannot open shared object file: No such file or directory")
    with mock.patch("importlib.import_module", side_effect=failure), pytest.raises(ImportError) as caught:
        importlib.reload(tessera._load)
    assert "libmpi.so.40" in str(caught.value) and "install libopenmpi-dev" in str(caught.value)
