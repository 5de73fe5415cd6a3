"""Eigenvalues, singular values and the polar form."""

import operator
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import Array, real_dtype
from ._context import choose
from ._matrix import Matrix
from ._operands import Operands, triangle_of


def eigh(
    a: Array,
    b: Array = None,
    *,
    lower: bool = True,
    eigvals_only: bool = False,
    overwrite_a: bool = False,
    overwrite_b: bool = False,
    type: Literal[1, 2, 3] = 1,
    check_finite: bool = True,
    subset_by_index: tuple[int, int] | None = None,
    subset_by_value: tuple[float, float] | None = None,
    driver: str | None = None,
) -> Any:
    """The ascending eigenvalues of a Hermitian matrix and its eigenvectors, as `scipy.linalg.eigh`.

    With a positive definite `b`, it solves a @ v == w * b @ v; for `type` 2, a @ b @ v == w * v; and for 3,
    b @ a @ v == w * v. Only the `lower` triangles are read, or else the upper ones. `subset_by_index` has the
    first and the last index that are wanted, and `subset_by_value` an interval (low, high]. `driver` has no
    effect.
    """
    choose("type", type, dict.fromkeys((1, 2, 3)))
    operands, triangle = Operands(a) if b is None else Operands(a, b), triangle_of(bool(lower))
    part = _part_of(operands.order(), subset_by_index, subset_by_value)
    of_b = root = None
    if b is not None:
        with operands.context._together():
            if (shape := tuple(operands.arrays[1].shape)) != tuple(operands.arrays[0].shape):
                raise ValueError(f"b must have the shape of a, and has {shape}")
        of_b = _core.Factors.cholesky(operands.take(1, overwrite_b)._handle, triangle=triangle)
    matrix = operands.take(0, overwrite_a)
    if of_b is not None and type != 1:
        # With b = L Lᴴ, these have the eigenvalues of Lᴴ a L.
        root, of_b = of_b.extract(_core.FACTOR_L), None
        matrix._handle.symmetrize(triangle, _core.HERMITIAN)
        for side, op in (_core.RIGHT, _core.OP_NONE), (_core.LEFT, _core.OP_ADJOINT):
            matrix._handle.multiply_triangular(side, _core.LOWER, _core.DIAGONAL_STORED, op, root)
    values = np.empty(matrix.shape[0], real_dtype(operands.dtype))
    count, vectors = _core.eig(matrix._handle, of_b, triangle, *part, values, not eigvals_only)
    if eigvals_only:
        return operands.values(values[:count])
    if root is not None and type == 2:
        vectors.solve_triangular(_core.LEFT, _core.LOWER, _core.DIAGONAL_STORED, _core.OP_ADJOINT, root)
    elif root is not None:
        vectors.multiply_triangular(_core.LEFT, _core.LOWER, _core.DIAGONAL_STORED, _core.OP_NONE, root)
    return operands.values(values[:count]), operands.result(vectors)


def _part_of(
    n: int, indices: tuple[int, int] | None, interval: tuple[float, float] | None
) -> tuple[int, tuple[int, int], tuple[float, float]]:
    if indices is not None and interval is not None:
        raise ValueError("give subset_by_index or subset_by_value, not both")
    if indices is not None:
        first, last = map(operator.index, indices)
        if not 0 <= first <= last < n:
            raise ValueError(
                f"subset_by_index must be (first, last) with 0 <= first <= last < {n}, not {indices}"
            )
        return _core.PART_INDICES, (first, last - first + 1), (0, 0)
    if interval is not None:
        low, high = map(float, interval)
        if not low < high:
            raise ValueError(f"subset_by_value must be (low, high) with low < high, not {interval}")
        return _core.PART_INTERVAL, (0, 0), (low, high)
    return _core.PART_ALL, (0, 0), (0, 0)


def eigvalsh(a: Array, b: Array = None, **options: Any) -> Array:
    """The eigenvalues of `eigh` alone, which takes far less time."""
    return eigh(a, b, eigvals_only=True, **options)


def svd(
    a: Array,
    full_matrices: bool = True,
    compute_uv: bool = True,
    overwrite_a: bool = False,
    check_finite: bool = True,
    lapack_driver: str = "gesdd",
) -> Any:
    """(U, s, Vh) with descending singular values s, as `scipy.linalg.svd`; without `compute_uv`, s alone.

    U and Vh are square if `full_matrices`. Otherwise a == U * s @ Vh. `lapack_driver` has no effect.
    """
    operands = Operands(a)
    matrix = operands.take(0, overwrite_a)
    if not compute_uv:
        return operands.values(singular_values_of(matrix))
    values = np.empty(min(matrix.shape), real_dtype(operands.dtype))
    u, v = _core.svd(matrix._handle, values, True, bool(full_matrices))
    return operands.result(u), operands.values(values), operands.result(operands.adopt(v).H)


def svdvals(a: Array, overwrite_a: bool = False, check_finite: bool = True) -> Array:
    """The singular values, in descending order."""
    return svd(a, compute_uv=False, overwrite_a=overwrite_a)


def singular_values_of(taken: Matrix) -> NDArray[Any]:
    values = np.empty(min(taken.shape), real_dtype(taken.dtype))
    _core.svd(taken._handle, values, False, False)
    return values


def polar(a: Array, side: Literal["right", "left"] = "right") -> tuple[Array, Array]:
    """(U, P) with a == U @ P, or for the left `side`, a == P @ U, as `scipy.linalg.polar`.

    U has orthonormal columns or rows, and P is Hermitian and positive semidefinite.
    """
    is_right = choose("side", side, {"right": True, "left": False})
    operands = Operands(a)
    rows, cols = (matrix := operands.read()).shape
    # The library takes a tall matrix, and finds the factor on its right.
    is_tall = rows > cols or (rows == cols and is_right)
    tall = matrix.copy() if is_tall else matrix.H
    u, p = map(operands.adopt, _core.polar(tall._handle, is_tall == is_right))
    u = u if is_tall else u.H
    if is_tall != is_right:
        p = u.H @ matrix if is_right else matrix @ u.H
        p = (p + p.H) * 0.5
    return operands.result(u), operands.result(p)
