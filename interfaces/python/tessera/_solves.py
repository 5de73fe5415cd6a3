"""Solves, inverses and determinants in one call."""

from typing import Any

import numpy as np

from . import _core
from ._arrays import Array, DType, Kind, real_dtype
from ._context import choose
from ._factors import OPS, SlogdetResult, slogdet_result
from ._matrix import Matrix, apply, scalar_of
from ._operands import Operands, triangle_of, warn
from ._spectral import singular_values_of
from ._structured import Structured, Toeplitz, check_accuracy

# The symmetry of a matrix of which one triangle is read, and the method to try first.
_ASSUMPTIONS: dict[str | None, tuple[int, int]] = {
    **dict.fromkeys((None, "gen", "general", "diagonal", "tridiagonal", "banded"), (0, _core.METHOD_AUTO)),
    **dict.fromkeys(("sym", "symmetric"), (_core.SYMMETRIC, _core.METHOD_AUTO)),
    **dict.fromkeys(("her", "hermitian"), (_core.HERMITIAN, _core.METHOD_AUTO)),
    **dict.fromkeys(("pos", "positive definite"), (_core.HERMITIAN, _core.METHOD_CHOLESKY)),
}
_TRIANGLES: dict[str | None, bool] = {"lower triangular": True, "upper triangular": False}


def slogdet(a: Array) -> SlogdetResult:
    """The sign and the logarithm of the determinant, as `numpy.linalg.slogdet`. `a` may be structured.

    Gives a `LinAlgWarning` where the matrix is singular to working precision, or a structured result misses
    its tolerance.
    """
    kind, dtype, sign, log_abs = _log_det(a)
    return slogdet_result(sign, log_abs, dtype, kind)


def det(a: Array, overwrite_a: bool = False, check_finite: bool = True) -> Any:
    """The determinant, in double precision. That of a large matrix is often out of range: use `slogdet`."""
    kind, dtype, sign, log_abs = _log_det(a)
    # The parts are scaled apart, since an infinite size times a part of 0 would be NaN.
    real, imag = (part and part * np.exp(log_abs) for part in (sign.real, sign.imag))
    return kind.own(scalar_of(complex(real, imag), np.result_type(dtype, float)))[()]


def _log_det(a: Array) -> tuple[Kind, DType, complex, float]:
    if isinstance(a, Structured):
        sign, log_abs, accuracy = a._live().log_det()
        check_accuracy(accuracy, "determinant")
        return a._kind, a.dtype, sign, log_abs
    operands = Operands(a)
    sign, log_abs, report = _core.log_det(operands.read()._handle)
    if report.singular and sign != 0:
        warn("the matrix is singular to working precision, so its determinant may be 0")
    return operands.kind, operands.dtype, sign, log_abs


def solve(
    a: Array,
    b: Array,
    lower: bool = False,
    overwrite_a: bool = False,
    overwrite_b: bool = False,
    check_finite: bool = True,
    assume_a: str | None = None,
    transposed: bool = False,
) -> Array:
    """The x with a @ x == b, as `scipy.linalg.solve`. `a` may be structured.

    The matrix is balanced and the solution refined. Raises `LinAlgError` if no digit would be correct. With
    `assume_a` "pos", "her" or "sym", only the upper triangle is read, or the `lower` one.
    """
    if isinstance(a, Structured):
        if transposed or assume_a in _TRIANGLES:
            raise ValueError("a structured matrix is used as it is: build its transpose, or its triangle")
        return a._solve(a._live(), b)
    if assume_a in _TRIANGLES:
        return solve_triangular(a, b, int(transposed), _TRIANGLES[assume_a])
    symmetry, method = choose("assume_a", assume_a, _ASSUMPTIONS)
    operands = Operands(a, b)
    operands.order()
    matrix = operands.take() if symmetry else operands.read()
    if symmetry:
        matrix._handle.symmetrize(triangle_of(bool(lower)), symmetry)
    if transposed:
        matrix = matrix.T
    return operands.change_last(lambda x: _core.solve(matrix._handle, x, method, 0))


def solve_triangular(
    a: Array,
    b: Array,
    trans: int | str = 0,
    lower: bool = False,
    unit_diagonal: bool = False,
    overwrite_b: bool = False,
    check_finite: bool = True,
) -> Array:
    """Solves with the upper or `lower` triangle of `a`, as `scipy.linalg.solve_triangular`."""
    operands, op = Operands(a, b), choose("trans", trans, OPS)
    matrix, diagonal = operands.read(), _core.DIAGONAL_UNIT if unit_diagonal else _core.DIAGONAL_STORED
    triangle = triangle_of(bool(lower))

    def substitute(x: _core.Matrix) -> None:
        _require_finite(x, ValueError("the right-hand side holds a NaN or an infinity"))
        x.solve_triangular(_core.LEFT, triangle, diagonal, op, matrix._handle)
        _require_finite(x, np.linalg.LinAlgError("the solution overflows"))

    return operands.change_last(substitute)


def _require_finite(x: _core.Matrix, complaint: Exception) -> None:
    try:
        x.norm(_core.NORM_MAX)
    except ValueError:
        raise complaint from None


def solve_toeplitz(c_or_cr: Array, b: Array, check_finite: bool = True) -> Array:
    """Solves with the Toeplitz matrix of a first column, or of a tuple (column, row), as in SciPy.

    Unlike Levinson's recursion, it checks its result, and pivots if it must.
    """
    lines = c_or_cr if isinstance(c_or_cr, tuple) else (c_or_cr,)
    if len(lines) > 2:
        raise ValueError("a tuple stands for (column, row): give a column alone as a list or an array")
    operands = Operands(*lines, b)
    a = Toeplitz(*operands.arrays[:-1], dtype=operands.dtype, context=operands.context)
    return a._solve(a._live(), operands.arrays[-1])


def inv(
    a: Array,
    overwrite_a: bool = False,
    check_finite: bool = True,
    *,
    assume_a: str | None = None,
    lower: bool = False,
) -> Array:
    """The inverse, as `scipy.linalg.inv`. `assume_a` and `lower` are those of `solve`.

    Raises `LinAlgError` if the matrix is singular to working precision.
    """
    operands = Operands(a)
    n = operands.order()
    if assume_a not in _TRIANGLES:
        symmetry, method = choose("assume_a", assume_a, _ASSUMPTIONS)
        matrix = operands.take(0, overwrite_a)
        if symmetry:
            matrix._handle.symmetrize(triangle_of(bool(lower)), symmetry)
        factorize = _core.Factors.cholesky if method == _core.METHOD_CHOLESKY else _core.Factors.lu
        try:
            return operands.result(factorize(matrix._handle, _core.SCALING_EQUILIBRATE).inverse())
        except np.linalg.LinAlgError:
            # A refined solve takes several times as long, but gets further where pivots grow.
            if overwrite_a and operands.is_distributed:
                raise
    identity = Matrix((n, n), operands.dtype, context=operands.context)
    identity.add_to_diagonal(1)
    return operands.result(solve(operands.read(), identity, lower, assume_a=assume_a))


def lstsq(
    a: Array,
    b: Array,
    cond: float | None = None,
    overwrite_a: bool = False,
    overwrite_b: bool = False,
    check_finite: bool = True,
    lapack_driver: str | None = None,
) -> tuple[Array, Array, int, Array]:
    """(x, residues, rank, singular values), where x has the least norm of all that minimize |a @ x - b|.

    As `scipy.linalg.lstsq`. Singular values up to `cond` times the largest count as 0; by default, those
    that are no more than their own rounding. The driver "gelsy" saves the singular values, and gives None.
    """
    has_values = choose("lapack_driver", lapack_driver, {None: 1, "gelsd": 1, "gelss": 1, "gelsy": 0})
    operands = Operands(a, b)
    matrix, b = operands.read(), operands.arrays[1]
    # The library takes a cutoff of 0 for its default, and SciPy a negative one.
    cutoff = 0 if cond is None or cond < 0 else max(cond, float(np.finfo(float).tiny))
    rank, squares = 0, []

    def fitted(rhs: Matrix) -> Matrix:
        nonlocal rank
        x = rhs.copy()
        rank = _core.solve(matrix._handle, x._handle, _core.METHOD_SVD, cutoff).rank
        if has_values and matrix.shape[0] > matrix.shape[1] == rank:
            lengths = (matrix @ x - rhs)._handle.column_lengths(rhs.shape[1])
            squares.append(np.square(lengths).reshape(tuple(b.shape[1:])))
        return x

    x = apply(operands.context, operands.dtype, b, fitted)
    residues = np.sum(squares, axis=0) if squares else np.empty(0)
    values = operands.values(singular_values_of(matrix.copy())) if has_values else None
    return x, operands.values(residues.astype(real_dtype(operands.dtype))), rank, values
