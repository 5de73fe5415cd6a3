"""SciPy's functions that return the factors of a matrix, and those that solve with such factors."""

from functools import partial
from typing import Any, Literal

import numpy as np

from . import _core
from ._arrays import Array, kind_of, real_dtype
from ._context import choose
from ._factors import LDL, LU, OPS, QR, Cholesky
from ._matrix import Matrix
from ._operands import Operands, triangle_of, warn


def cholesky(a: Array, lower: bool = False, overwrite_a: bool = False, check_finite: bool = True) -> Array:
    """The U with a == U.H @ U, from the upper triangle; or if `lower`, the L with a == L @ L.H.

    As `scipy.linalg.cholesky`. Raises `LinAlgError` unless the matrix is positive definite.
    """
    if lower:
        return Cholesky(a, True, overwrite_a).L
    if isinstance(a, Matrix):
        return Cholesky(a, False, overwrite_a).U
    # The lower triangle is faster, and an array is transposed at no cost.
    return Cholesky(kind_of(a).own(a).T, True).L.T


def cho_factor(
    a: Array, lower: bool = False, overwrite_a: bool = False, check_finite: bool = True
) -> tuple[Array, bool]:
    """The pair (factor, lower) for `cho_solve`. `Cholesky` spares the copies."""
    return cholesky(a, lower, overwrite_a), lower


def cho_solve(
    c_and_lower: tuple[Array, bool], b: Array, overwrite_b: bool = False, check_finite: bool = True
) -> Array:
    """Solves a @ x == b with the result of `cho_factor`, ours or SciPy's."""
    c, lower = c_and_lower
    operands = Operands(c, b)
    factors = _core.Factors.from_cholesky(operands.take()._handle, triangle_of(bool(lower)))
    return operands.change_last(partial(factors.solve, _core.OP_NONE))


def lu_factor(a: Array, overwrite_a: bool = False, check_finite: bool = True) -> tuple[Array, Array]:
    """The pair (lu, piv) for `lu_solve`, as `scipy.linalg.lu_factor` gives it. `LU` spares the copies."""
    factors = LU(a, overwrite_a)
    if zero := factors._handle.zero_pivot():
        warn(f"diagonal number {zero} is exactly zero: the matrix is singular")
    pivots = np.empty(min(factors.shape), np.int64)
    factors._handle.pivots(pivots)
    return factors._factor(_core.FACTOR_PACKED), factors._operands.values((pivots - 1).astype(np.int32))


def lu_solve(
    lu_and_piv: tuple[Array, Array],
    b: Array,
    trans: int = 0,
    overwrite_b: bool = False,
    check_finite: bool = True,
) -> Array:
    """Solves with the result of `lu_factor`, ours or SciPy's. `trans` is 1 for a.T, and 2 for a.H."""
    packed, piv = lu_and_piv
    operands, kind = Operands(packed, b), kind_of(piv)
    n = operands.order()
    with operands.context._together():
        pivots = kind.to_numpy(kind.own(piv)).astype(np.int64, casting="same_kind") + 1
        if pivots.shape != (n,) or np.any((pivots < 1) | (pivots > n)):
            raise ValueError(f"piv must hold {n} pivots, each from 0 to {n - 1}")
    factors = _core.Factors.from_lu(operands.take()._handle, pivots)
    return operands.change_last(partial(factors.solve, choose("trans", trans, OPS)))


def lu(
    a: Array,
    permute_l: bool = False,
    overwrite_a: bool = False,
    check_finite: bool = True,
    p_indices: bool = False,
) -> tuple[Array, ...]:
    """(P, L, U) with a == P @ L @ U, or if `permute_l`, (P @ L, U). With `p_indices`, a == L[P] @ U."""
    factors = LU(a, overwrite_a)
    operands, rows = factors._operands, np.argsort(factors.permutation)
    if permute_l:
        return operands.reordered(operands.adopt(factors._handle.extract(_core.FACTOR_L)), rows), factors.U
    if p_indices:
        return operands.values(rows.astype(np.int32)), factors.L, factors.U
    # SciPy's is real, but a Matrix can be multiplied only by one of its own type.
    dtype = factors.dtype if operands.is_distributed else real_dtype(factors.dtype)
    return operands.result(operands.permutation_matrix(rows, dtype)), factors.L, factors.U


def ldl(
    A: Array, lower: bool = True, hermitian: bool = True, overwrite_a: bool = False, check_finite: bool = True
) -> tuple[Array, Array, Array]:
    """(lu, d, perm) with A == lu @ d @ lu.H, where lu[perm] is triangular, as in `scipy.linalg.ldl`.

    `lower` tells both the triangle that is read and that of lu[perm]. The pivots are not SciPy's.
    """
    factors = LDL(A, bool(lower), hermitian, overwrite_a)
    operands, perm = factors._operands, factors.permutation
    triangular = operands.adopt(factors._handle.extract(_core.FACTOR_L))
    if lower:
        return operands.reordered(triangular, np.argsort(perm)), factors.D, operands.values(perm)
    # A lower triangle, read backwards, is an upper one.
    back = np.arange(len(perm))[::-1].copy()
    d = operands.reordered(operands.adopt(factors._handle.extract(_core.FACTOR_D)), back, back)
    return operands.reordered(triangular, np.argsort(perm), back), d, operands.values(perm[back])


def qr(
    a: Array,
    overwrite_a: bool = False,
    lwork: int | None = None,
    mode: Literal["full", "r", "economic", "raw"] = "full",
    pivoting: bool = False,
    check_finite: bool = True,
) -> tuple[Any, ...]:
    """(Q, R) with a == Q @ R, as `scipy.linalg.qr`, but without column pivoting.

    Q is square unless `mode` is "economic". The mode "r" gives (R,), and "raw" gives LAPACK's reflectors, as
    ((packed, tau), R).
    """
    choose("mode", mode, dict.fromkeys(("full", "r", "economic", "raw")))
    if pivoting:
        raise ValueError("Tessera's QR has no column pivoting: svd and lstsq reveal the rank")
    factors = QR(a, overwrite_a)
    operands = factors._operands
    if mode == "economic":
        return factors.Q, factors.R
    if mode == "raw":
        tau = np.empty(min(factors.shape), factors.dtype)
        factors._handle.tau(tau)
        return (factors._factor(_core.FACTOR_PACKED), operands.values(tau)), factors.R
    r = Matrix(factors.shape, factors.dtype, context=operands.context)
    r[: min(factors.shape)] = operands.adopt(factors._handle.extract(_core.FACTOR_R))
    return (operands.result(r),) if mode == "r" else (factors._factor(_core.FACTOR_Q), operands.result(r))
