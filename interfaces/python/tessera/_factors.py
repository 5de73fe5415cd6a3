"""Factorizations that stay where they were computed, for many uses."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import Array, DType, Kind, kind_of, real_dtype
from ._context import choose
from ._matrix import Matrix, apply_in_place, scalar_of
from ._operands import Operands, triangle_of

OPS = {
    **dict.fromkeys((0, "N"), _core.OP_NONE),
    **dict.fromkeys((1, "T"), _core.OP_TRANSPOSE),
    **dict.fromkeys((2, "C"), _core.OP_ADJOINT),
}
_TRIANGLES = {_core.FACTOR_L: _core.LOWER, _core.FACTOR_U: _core.UPPER, _core.FACTOR_R: _core.UPPER}


class SlogdetResult(NamedTuple):
    """The determinant is sign * exp(logabsdet). The sign has magnitude 1, or is 0."""

    sign: Any
    logabsdet: Any


def slogdet_result(sign: complex, log_abs: float, dtype: DType, kind: Kind) -> SlogdetResult:
    return SlogdetResult(kind.own(scalar_of(sign, dtype))[()], kind.own(real_dtype(dtype).type(log_abs))[()])


class _Factors:
    _is_square = False

    def __init__(
        self,
        a: Array,
        overwrite_a: bool,
        factorize: Callable[[_core.Matrix], _core.Factors],
        triangle: int = 0,
    ) -> None:
        self._operands = operands = Operands(a)
        if self._is_square:
            operands.order()
        a = operands.take(0, overwrite_a, triangle)
        self.shape: tuple[int, int] = a.shape
        self.dtype = operands.dtype
        self._handle = operands.context._adopt(factorize(a._handle))
        operands.arrays.clear()  # the factors must not keep the caller's array alive

    def solve(self, b: Array) -> Array:
        """The x with a @ x == b, as the kind of array that `b` is, and in the factors' precision."""
        return self._solve(b, _core.OP_NONE)

    def slogdet(self) -> SlogdetResult:
        return slogdet_result(*self._live().log_det(), self.dtype, self._operands.kind)

    def rcond(self) -> float:
        """An estimate of the reciprocal condition number in the 1-norm."""
        return self._live().rcond()

    def _live(self) -> _core.Factors:
        self._operands.context._live()
        return self._handle

    def _solve(self, b: Array, op: int) -> Array:
        return apply_in_place(self._operands.context, self.dtype, b, partial(self._live().solve, op))

    def _factor(self, which: int) -> Array:
        return self._operands.result(self._live().extract(which), _TRIANGLES.get(which, 0))


class _Invertible(_Factors):
    def inv(self) -> Array:
        return self._operands.result(self._live().inverse())

    @property
    def L(self) -> Array:
        """A copy of the lower triangular factor."""
        return self._factor(_core.FACTOR_L)


class _Pivoted(_Invertible):
    @property
    def permutation(self) -> NDArray[np.int64]:
        """The order of the rows in which the matrix was factorized."""
        rows = np.empty(self.shape[0], np.int64)
        self._live().permutation(rows)
        return rows


class Cholesky(_Invertible):
    """a == L @ L.H, for a Hermitian positive definite matrix.

    If `lower` is given, only that triangle is read. Otherwise the matrix must be Hermitian, or zero above
    its diagonal. With `overwrite_a`, a `Matrix` gives up its memory, here and in all functions.
    """

    _is_square = True

    def __init__(self, a: Array, lower: bool | None = None, overwrite_a: bool = False) -> None:
        triangle = triangle_of(lower)
        super().__init__(a, overwrite_a, partial(_core.Factors.cholesky, triangle=triangle), triangle)

    @property
    def U(self) -> Array:
        """A copy of L.H."""
        return self._factor(_core.FACTOR_U)

    def update(self, v: Array) -> None:
        """Becomes the factor of a + v @ v.H. For the k columns of `v`, that takes O(k n²) operations."""
        self._live().update(self._columns(v)._handle)

    def downdate(self, v: Array) -> None:
        """Becomes the factor of a - v @ v.H. If that is not definite, it raises and stays as it was."""
        self._live().downdate(self._columns(v)._handle)

    def extend(self, b: Array, c: Array) -> None:
        """Becomes the factor of the larger matrix [[a, b], [b.H, c]]."""
        corner = self._columns(c)
        self._live().extend(self._columns(b)._handle, corner._handle)
        order = self.shape[0] + corner.shape[0]
        self.shape = order, order

    def _columns(self, v: Array) -> Matrix:
        if isinstance(v, Matrix):
            return v
        with self._operands.context._together():
            v = kind_of(v).own(v)
        columns = v.reshape(-1, 1) if v.ndim < 2 else v
        return Matrix.from_array(columns, self.dtype, context=self._operands.context)


class LU(_Pivoted):
    """a[permutation] == L @ U. A singular matrix is an error only in `solve` and `inv`."""

    def __init__(self, a: Array, overwrite_a: bool = False) -> None:
        super().__init__(a, overwrite_a, _core.Factors.lu)

    def solve(self, b: Array, trans: int | str = 0) -> Array:
        """With `trans` 1 or "T" it solves with the transpose, and with 2 or "C" with the adjoint."""
        return self._solve(b, choose("trans", trans, OPS))

    @property
    def U(self) -> Array:
        """A copy of the upper triangular factor."""
        return self._factor(_core.FACTOR_U)


class LDL(_Pivoted):
    """a[permutation][:, permutation] == L @ D @ L.H, where D has blocks of order 1 and 2.

    Unless the matrix is `hermitian`, it is symmetric, and L.T takes the place of L.H. `lower` is as for
    `Cholesky`.
    """

    _is_square = True

    def __init__(
        self, a: Array, lower: bool | None = None, hermitian: bool = True, overwrite_a: bool = False
    ) -> None:
        symmetry = _core.HERMITIAN if hermitian else _core.SYMMETRIC
        super().__init__(
            a, overwrite_a, partial(_core.Factors.ldl, triangle=triangle_of(lower), symmetry=symmetry)
        )

    @property
    def D(self) -> Array:
        return self._factor(_core.FACTOR_D)

    def inertia(self) -> tuple[int, int, int]:
        """How many eigenvalues are positive, negative and zero."""
        return self._live().inertia()


class QR(_Factors):
    """a == Q @ R, where Q is kept as reflectors. For a tall matrix, `solve` is least squares."""

    def __init__(self, a: Array, overwrite_a: bool = False) -> None:
        super().__init__(a, overwrite_a, _core.Factors.qr)

    @property
    def Q(self) -> Array:
        """The first min(m, n) columns of the unitary factor."""
        return self._factor(_core.FACTOR_THIN_Q)

    @property
    def R(self) -> Array:
        """The first min(m, n) rows of the triangular factor."""
        return self._factor(_core.FACTOR_R)

    def apply_q(self, c: Array, adjoint: bool = False) -> Array:
        """The product of the square Q, or its adjoint, with `c`. Q is not formed."""
        op = _core.OP_ADJOINT if adjoint else _core.OP_NONE
        return apply_in_place(self._operands.context, self.dtype, c, partial(self._live().apply_q, op))
