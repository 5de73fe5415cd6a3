"""Matrices with displacement structure, which take O(n) memory."""

from collections.abc import Callable
from typing import Any, Literal

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _core
from ._arrays import DTYPES, Array, common_dtype, kind_of
from ._context import Context, choose, default_context, whole_layout
from ._factors import SlogdetResult, slogdet_result
from ._matrix import Matrix, apply, apply_in_place, converted, precision_of, scalar_of
from ._operands import warn

_METHODS = {
    "auto": _core.METHOD_AUTO,
    "schur": _core.METHOD_SCHUR,
    "fft": _core.METHOD_FFT,
    "pivoted": _core.METHOD_PIVOTED,
}


def check_accuracy(accuracy: _core.Accuracy, result: str) -> None:
    if accuracy.singular:
        warn(f"the matrix is singular to working precision, so the {result} may have no correct digit")
    elif not accuracy.within_tolerance:
        warn(f"the {result} may have a relative error of {accuracy.error_estimate:.1e}")


class Structured:
    """What `Toeplitz`, `Hankel`, `BlockToeplitz` and `Generators` share. `slogdet` and `solve` take them.

    They are square, and made from arrays that are the same on every rank of their `context`.
    """

    ndim = 2
    __array_ufunc__ = None

    def __init__(
        self,
        create: Callable[..., _core.Structured],
        arrays: list[Array],
        ndims: tuple[int, ...],
        dtype: DTypeLike | None,
        context: Context | None,
    ) -> None:
        self.context = context or default_context()
        with self.context._together():
            self._kind = kind = kind_of(*arrays)
            owned = [kind.own(a) for a in arrays]
            if wrong := [a.ndim for a in owned if a.ndim not in ndims]:
                raise ValueError(
                    f"{type(self).__name__} takes arrays of {ndims[-1]} dimensions, not {wrong[0]}"
                )
            given = common_dtype(map(kind.dtype_of, owned))
            self.dtype = given if dtype is None else DTYPES[precision_of(dtype)]
            on_host = self._completed(
                [np.array(kind.to_numpy(converted(kind, a, self.dtype))) for a in owned]
            )
        self._handle = self.context._adopt(create(self.context._live(), *on_host))
        order = self._handle.inquire().rows
        self.shape = order, order

    def factorize(
        self, method: Literal["auto", "schur", "fft", "pivoted"] = "auto", tolerance: float = 0
    ) -> "StructuredFactors":
        """One elimination for many uses. "auto" takes the fastest method that meets the `tolerance`."""
        return StructuredFactors(self, self._live().factorize(choose("method", method, _METHODS), tolerance))

    def to_matrix(self) -> Matrix:
        """All n² entries."""
        return Matrix._of(self.context, self._live().dense())

    def to_array(self) -> Array:
        """All n² entries on every rank, as the kind of array that the matrix was made from."""
        return self.to_matrix()._copy_out(self._kind, self.shape, whole_layout())

    def __matmul__(self, x: Array) -> Array:
        """It takes O(n log n) operations a column."""
        return apply(
            self.context, self.dtype, x, lambda x: Matrix._of(x.context, self._live().multiply(x._handle))
        )

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        raise TypeError("this needs a dense matrix: pass the to_array() or to_matrix() of the structured one")

    def __repr__(self) -> str:
        return f"<tessera.{type(self).__name__} of order {self.shape[0]}, {self.dtype}>"

    def _completed(self, arrays: list[NDArray[Any]]) -> list[NDArray[Any]]:
        """Fills in what SciPy ignores or lets out, and the library checks."""
        return arrays

    def _live(self) -> _core.Structured:
        self.context._live()
        return self._handle

    def _solve(self, solver: _core.Structured | _core.StructuredFactors, b: Array) -> Array:
        accuracies: list[_core.Accuracy] = []
        x = apply_in_place(self.context, self.dtype, b, lambda x: accuracies.append(solver.solve(x)))
        check_accuracy(max(accuracies, key=lambda accuracy: accuracy.error_estimate), "solution")
        return x


class Toeplitz(Structured):
    """The matrix of `scipy.linalg.toeplitz`: `c` is its first column, and `r` its first row.

    r[0] is ignored. Without `r`, the row is the conjugate of the column.
    """

    def __init__(
        self, c: Array, r: Array = None, *, dtype: DTypeLike | None = None, context: Context | None = None
    ) -> None:
        super().__init__(_core.Structured.toeplitz, [c] if r is None else [c, r], (1,), dtype, context)

    def _completed(self, arrays: list[NDArray[Any]]) -> list[NDArray[Any]]:
        column, row = arrays if len(arrays) == 2 else (arrays[0], np.conj(arrays[0]))
        row[:1] = column[:1]
        return [column, row]


class Hankel(Structured):
    """The matrix of `scipy.linalg.hankel`: `c` is its first column, and `r` its last row.

    r[0] is ignored. Without `r`, the entries below the antidiagonal are zeros.
    """

    def __init__(
        self, c: Array, r: Array = None, *, dtype: DTypeLike | None = None, context: Context | None = None
    ) -> None:
        super().__init__(_core.Structured.hankel, [c] if r is None else [c, r], (1,), dtype, context)

    def _completed(self, arrays: list[NDArray[Any]]) -> list[NDArray[Any]]:
        column, row = arrays if len(arrays) == 2 else (arrays[0], np.zeros_like(arrays[0]))
        row[:1] = column[-1:]
        return [column, row]


class BlockToeplitz(Structured):
    """Toeplitz in blocks of m x m. `c` is its first m columns, and `r` its first m rows.

    Without `r`, the matrix is Hermitian.
    """

    def __init__(
        self, c: Array, r: Array = None, *, dtype: DTypeLike | None = None, context: Context | None = None
    ) -> None:
        create = _core.Structured.hermitian_block_toeplitz if r is None else _core.Structured.block_toeplitz
        super().__init__(create, [c] if r is None else [c, r], (2,), dtype, context)


class Generators(Structured):
    """The A with A - Z @ A @ Z.T == g @ b.T, where Z shifts down by one row, and `g` and `b` are n x r."""

    def __init__(
        self, g: Array, b: Array, *, dtype: DTypeLike | None = None, context: Context | None = None
    ) -> None:
        super().__init__(_core.Structured.from_generators, [g, b], (1, 2), dtype, context)


class StructuredFactors:
    """The result of `factorize`."""

    def __init__(self, a: Structured, handle: _core.StructuredFactors) -> None:
        self._a = a
        self._handle = a.context._adopt(handle)

    def slogdet(self) -> SlogdetResult:
        sign, log_abs, accuracy = self._live().log_det()
        check_accuracy(accuracy, "determinant")
        return slogdet_result(sign, log_abs, self._a.dtype, self._a._kind)

    def solve(self, b: Array) -> Array:
        return self._a._solve(self._live(), b)

    def inverse_diagonal(self) -> Array:
        """The diagonal of the inverse."""
        diagonal = np.empty(self._a.shape[0], self._a.dtype)
        self._live().inverse_diagonal(diagonal)
        return self._a._kind.own(diagonal)

    def trace_of_solution(self, s: Structured) -> Any:
        """The trace of inv(a) @ s, which the gradient of a log-determinant needs."""
        return scalar_of(self._live().trace_of_solution(s._live()), self._a.dtype)

    def multiply_by_lower(self, x: Array) -> Array:
        """L @ x, for a positive definite Toeplitz matrix L @ L.H. It turns white noise into a sample."""
        return apply_in_place(self._a.context, self._a.dtype, x, self._live().multiply_by_lower)

    def solve_with_lower(self, x: Array) -> Array:
        """inv(L) @ x, for the same L."""
        return apply_in_place(self._a.context, self._a.dtype, x, self._live().solve_with_lower)

    def _live(self) -> _core.StructuredFactors:
        self._a.context._live()
        return self._handle
