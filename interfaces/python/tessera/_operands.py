"""How a call's arguments become matrices, and its results become what the arguments were."""

import inspect
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import Array, DType, common_dtype, kind_of
from ._context import default_context, whole_layout
from ._matrix import Matrix, apply_in_place, converted


class LinAlgWarning(RuntimeWarning):
    """A result may be far less accurate than its precision."""


def warn(message: str) -> None:
    """The warning names the line that called Tessera."""
    frames = enumerate(inspect.stack(0), start=1)
    outside = (level for level, info in frames if info.frame.f_globals.get("__package__") != __package__)
    warnings.warn(message, LinAlgWarning, stacklevel=next(outside, 1))


def triangle_of(lower: bool | None) -> int:
    return 0 if lower is None else _core.LOWER if lower else _core.UPPER


class Operands:
    """The context, the precision and the kind of array that the arguments have in common."""

    def __init__(self, *arrays: Array) -> None:
        matrix = next((a for a in arrays if isinstance(a, Matrix)), None)
        self.context = default_context() if matrix is None else matrix.context
        self.is_distributed = matrix is not None
        with self.context._together():
            self.kind = kind_of(*arrays)
            self.arrays = [a if isinstance(a, Matrix) else self.kind.own(a) for a in arrays]
            given = common_dtype(
                a.dtype if isinstance(a, Matrix) else self.kind.dtype_of(a) for a in self.arrays
            )
            self.dtype = given if matrix is None else matrix.dtype

    def order(self) -> int:
        """That of the first argument, which must be square. Ask before `take`, which may consume it."""
        shape = tuple(self.arrays[0].shape)
        with self.context._together():
            if len(shape) != 2 or shape[0] != shape[1]:
                batches = ": Tessera does not take stacks of matrices" if len(shape) > 2 else ""
                raise ValueError(f"a square matrix is needed, and the shape is {shape}{batches}")
        return int(shape[0])

    def read(self, position: int = 0, triangle: int = 0) -> Matrix:
        """An argument, for a call that only reads it, or only this triangle of it."""
        a = self.arrays[position]
        if isinstance(a, Matrix):
            return a
        with self.context._together():
            if a.ndim != 2:
                batches = ": Tessera does not take stacks of matrices" if a.ndim > 2 else ""
                raise ValueError(f"a matrix has 2 dimensions, not {a.ndim}{batches}")
            ready = converted(self.kind, a, self.dtype)
        return Matrix._copy_of(self.context, self.kind, ready, triangle)

    def take(self, position: int = 0, overwrite: bool = False, triangle: int = 0) -> Matrix:
        """An argument, for a call that works in its memory."""
        a = self.read(position, triangle)
        if a is not self.arrays[position]:
            return a
        if not overwrite or sum(other is a for other in self.arrays) > 1:
            return a.copy()
        taken = Matrix._of(a.context, a._handle)
        a._held = _core.Matrix()
        return taken

    def change_last(self, change: Callable[[_core.Matrix], object]) -> Array:
        """What becomes of a copy of the last argument, which may be a vector."""
        return apply_in_place(self.context, self.dtype, self.arrays[-1], change)

    def adopt(self, handle: _core.Matrix) -> Matrix:
        return Matrix._of(self.context, handle)

    def result(self, x: Matrix | _core.Matrix, triangle: int = 0) -> Array:
        """If it is triangular, naming the `triangle` saves half of the copy."""
        x = x if isinstance(x, Matrix) else self.adopt(x)
        return x if self.is_distributed else x._copy_out(self.kind, x.shape, whole_layout(triangle))

    def values(self, values: NDArray[Any] | np.generic) -> Array:
        """A short result that every rank has: on the device of the arguments, if those are arrays."""
        return self.kind.own(values)[()]

    def reordered(self, x: Matrix, rows: NDArray[np.int64], cols: NDArray[np.int64] | None = None) -> Array:
        """The result x[rows][:, cols]."""
        if self.is_distributed:
            x = self.permutation_matrix(rows) @ x
            return x if cols is None else x @ self.permutation_matrix(np.argsort(cols))
        array = self.result(x)[self.kind.own(rows)]
        return array if cols is None else array[:, self.kind.own(cols)]

    def permutation_matrix(self, rows: NDArray[np.int64], dtype: DType | None = None) -> Matrix:
        """The P with P @ x == x[rows]."""
        n = len(rows)
        p = Matrix((n, n), self.dtype if dtype is None else dtype, context=self.context)
        p._handle.add_entries(np.arange(n), rows.copy(), np.ones(n, p.dtype))
        return p
