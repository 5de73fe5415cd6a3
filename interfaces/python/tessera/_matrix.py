"""The distributed matrix."""

from collections.abc import Callable, Iterator
from numbers import Number
from os import PathLike
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _core
from ._arrays import DTYPES, PRECISIONS, Array, DType, Kind, Shape, common_dtype, gpu_view, kind_of
from ._context import Context, choose, default_context, row_layout, whole_layout
from ._layouts import BlockCyclic

_NORMS = {"fro": _core.NORM_FROBENIUS, 1: _core.NORM_ONE, np.inf: _core.NORM_INFINITY, "max": _core.NORM_MAX}


def precision_of(dtype: DTypeLike) -> int:
    if np.dtype(dtype) not in PRECISIONS:
        raise TypeError(f"dtype must be float32, float64, complex64 or complex128, not {np.dtype(dtype)}")
    return PRECISIONS[np.dtype(dtype)]


def require_fit(given: DType, dtype: DType) -> None:
    if given.kind == "c" and dtype.kind != "c":
        raise TypeError(f"{given} values do not fit a real matrix")


def converted(kind: Kind, a: Array, dtype: DType) -> Array:
    """Ready for the library. It may be rounded, but no column may leave the precision's range."""
    given, limits = common_dtype([kind.dtype_of(a)]), np.finfo(dtype)
    require_fit(given, dtype)
    if kind.dtype_of(a).kind in "fc" and np.finfo(given).bits > limits.bits and 0 not in a.shape:
        magnitudes = kind.column_maxima(abs(a))
        if np.any(
            (magnitudes > 0) & (magnitudes < limits.tiny)
            | np.isfinite(magnitudes) & (magnitudes > limits.max)
        ):
            raise ValueError(f"the values are too small or too large for {dtype}, which the matrix has")
    return kind.ready(a, dtype)


def scalar_of(value: complex, dtype: DType) -> Any:
    """A number from the library, as NumPy's scalar of this type."""
    return dtype.type(value if dtype.kind == "c" else value.real)


def _as_piece(values: Array, dtype: DTypeLike | None) -> tuple[Kind, Array]:
    kind = kind_of(values)
    local = kind.own(values)
    if local.ndim != 2:
        raise ValueError(f"a matrix has 2 dimensions, not {local.ndim}")
    given = common_dtype([kind.dtype_of(local)])
    wanted = given if dtype is None else DTYPES[precision_of(dtype)]
    return kind, converted(kind, local, wanted)


class Matrix:
    """A dense matrix in tiles, spread over the ranks and GPUs of a context.

    `Matrix(shape)` is all zeros. The `from_` methods and `load` build others. Tessera's functions take a
    `Matrix` wherever they take an array, and then return their matrices as `Matrix` too.
    """

    ndim = 2
    __array_ufunc__ = None  # NumPy would gather the whole matrix on every rank

    def __init__(
        self, shape: tuple[int, int], dtype: DTypeLike = np.float64, *, context: Context | None = None
    ) -> None:
        context = context or default_context()
        rows, cols = shape
        self._hold(context, _core.Matrix.create(context._live(), precision_of(dtype), rows, cols))

    @staticmethod
    def from_array(a: Array, dtype: DTypeLike | None = None, *, context: Context | None = None) -> "Matrix":
        """From an array that is the same on every rank."""
        context = context or default_context()
        with context._together():
            kind, local = _as_piece(a, dtype)
        return Matrix._copy_of(context, kind, local)

    @staticmethod
    def from_rows(rows: Array, dtype: DTypeLike | None = None, *, context: Context) -> "Matrix":
        """Stacks the ranks' own rows, in the order of the ranks. Each may have any number of them."""
        with context._together():
            kind, local = _as_piece(rows, dtype)
        counts, cols = context._gather(local.shape)[:, 0].tolist(), local.shape[1]
        most, dtype = max(counts), kind.dtype_of(local)
        with context._together():
            if len(local) < most:
                local, short = kind.empty((most, cols), dtype), local
                local[: len(short)], local[len(short) :] = short, 0
        padded = Matrix((most * context.size, cols), dtype, context=context)
        padded._handle.copy_in(local, row_layout(context.size, most, cols), kind.stream())
        if min(counts) == most:
            return padded
        stacked = Matrix((sum(counts), cols), dtype, context=context)
        for own, in_padded in _rows_of_ranks(counts):
            stacked[own] = padded[in_padded]
        return stacked

    @staticmethod
    def from_block_cyclic(
        piece: Array, shape: tuple[int, int], layout: BlockCyclic, *, context: Context
    ) -> "Matrix":
        """From each rank's piece of a matrix of this shape. `layout.indices` tells what a piece holds."""
        with context._together():
            kind, local = _as_piece(piece, None)
            if tuple(local.shape) != (held := tuple(map(len, layout.indices(shape, context.rank)))):
                raise ValueError(
                    f"the piece has the shape {tuple(local.shape)}, but the layout gives it {held}"
                )
        a = Matrix(shape, kind.dtype_of(local), context=context)
        a._handle.copy_in(local, layout._layout(), kind.stream())
        return a

    @staticmethod
    def from_function(
        function: Callable[[Array, Array], Array],
        shape: tuple[int, int],
        dtype: DTypeLike = np.float64,
        *,
        like: Array = None,
        context: Context | None = None,
    ) -> "Matrix":
        """Sets each tile to `function(i, j)`, on the rank that holds it.

        `i` is a column of the tile's row indices and `j` a row of its column indices, so they broadcast. They
        are arrays of the same library as `like`. If that is on a GPU, they are on the tile's GPU, and several
        threads call the function.
        """
        a = Matrix(shape, dtype, context=context)
        library, dtype = kind_of(like), a.dtype
        raised: list[Exception] = []  # it waits for the end, where all ranks can hear of it

        def fill(kind: Kind, row: int, col: int, tile: Array) -> None:
            if raised:
                return
            i, j = kind.arange(row, row + tile.shape[0]), kind.arange(col, col + tile.shape[1])
            try:
                values = kind.own(function(i[:, None], j[None, :]))
                require_fit(common_dtype([kind.dtype_of(values)]), dtype)
                tile[...] = values if kind.on_gpu else kind.to_numpy(values)
            except Exception as error:
                raised.append(error)

        def fill_on_gpu(row: int, col: int, address: int, extent: Shape, stride: int, stream: int) -> None:
            view = gpu_view(address, extent, stride, dtype)
            library.in_tile(view, stream, lambda kind, tile: fill(kind, row, col, tile))

        if library.on_gpu:
            a._handle.fill_tiles_on_gpu(fill_on_gpu)
        else:
            a._handle.fill_tiles(lambda row, col, tile: fill(library, row, col, tile))
        with a.context._together():
            if raised:
                raise raised[0]
        return a

    @staticmethod
    def load(
        path: str | PathLike[str], dtype: DTypeLike = np.float64, *, context: Context | None = None
    ) -> "Matrix":
        """Reads a NumPy, Matrix Market or text file. Of a .npy file, each rank reads its own part."""
        context = context or default_context()
        return Matrix._of(context, _core.Matrix.load(context._live(), path, precision_of(dtype)))

    def save(self, path: str | PathLike[str]) -> None:
        """Writes a .npy, .mtx or .csv file, whole or not at all."""
        self._handle.save(path)

    def to_array(self, *, like: Array = None) -> Array:
        """The whole matrix on every rank, in an array of the library and device of `like`, or NumPy's."""
        return self._copy_out(kind_of(like), self.shape, whole_layout())

    def to_rows(self, count: int | None = None, *, like: Array = None) -> Array:
        """The reverse of `from_rows`. This rank gets `count` rows, or its share by `numpy.array_split`."""
        (rows, cols), ranks = self.shape, self.context.size
        share = rows // ranks + (self.context.rank < rows % ranks)
        counts = self.context._gather([share if count is None else count])[:, 0].tolist()
        if sum(counts) != rows or min(counts) < 0:
            raise ValueError(f"the ranks ask for {counts} rows of a matrix that has {rows}")
        most, padded = max(counts), self
        if min(counts) < most:
            padded = self._zeros(most * ranks, cols)
            for own, in_padded in _rows_of_ranks(counts):
                padded[in_padded] = self[own]
        local = padded._copy_out(kind_of(like), (most, cols), row_layout(ranks, most, cols))
        return local[: counts[self.context.rank]]

    def to_block_cyclic(self, layout: BlockCyclic, *, like: Array = None) -> Array:
        """This rank's piece."""
        rows, cols = layout.indices(self.shape, self.context.rank)
        return self._copy_out(kind_of(like), (len(rows), len(cols)), layout._layout())

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("a Matrix becomes an array only by a copy")
        return np.asarray(self.to_array(), dtype)

    @property
    def context(self) -> Context:
        return self._context

    @property
    def shape(self) -> tuple[int, int]:
        info = self._handle.inquire()
        return info.rows, info.cols

    @property
    def dtype(self) -> DType:
        return DTYPES[self._handle.inquire().precision]

    @property
    def T(self) -> "Matrix":
        """A transposed copy."""
        return self._scaled(1, _core.OP_TRANSPOSE)

    @property
    def H(self) -> "Matrix":
        """A conjugated and transposed copy."""
        return self._scaled(1, _core.OP_ADJOINT)

    def copy(self) -> "Matrix":
        return Matrix._of(self.context, self._handle.clone())

    def diagonal(self) -> NDArray[Any]:
        values = np.empty(min(self.shape), self.dtype)
        self._handle.get_diagonal(values)
        return values

    def add_to_diagonal(self, values: ArrayLike) -> None:
        """Adds a number, or one for each entry of the diagonal, in place."""
        with self.context._together():
            shifts = converted(Kind(), np.broadcast_to(values, min(self.shape)), self.dtype)
        self._handle.add_to_diagonal(shifts)

    def trace(self) -> Any:
        return self.diagonal().sum()

    def norm(self, ord: Literal["fro", "max"] | float = "fro") -> float:
        """Frobenius's norm, the largest magnitude of an entry, or the operator norm for 1 or `inf`."""
        return self._handle.norm(choose("ord", ord, _NORMS))

    def vdot(self, other: "Matrix") -> Any:
        """The sum of all conj(self[i, j]) * other[i, j]."""
        return scalar_of(self._handle.dot(self._as_operand(other)._handle), self.dtype)

    def __getitem__(self, key: slice | tuple[slice, slice]) -> "Matrix":
        """A copy of a block."""
        rows, cols = self._block(key)
        return Matrix._of(self.context, self._handle.block(rows.start, cols.start, len(rows), len(cols)))

    def __setitem__(self, key: slice | tuple[slice, slice], values: Array) -> None:
        rows, cols = self._block(key)
        block = self._as_operand(values)
        if block.shape != (len(rows), len(cols)):
            raise ValueError(f"the block has the shape {len(rows), len(cols)}, and the values {block.shape}")
        self._handle.set_block(rows.start, cols.start, block._handle)

    def __matmul__(self, other: Array) -> Array:
        """The result is a `Matrix` if `other` is one, and else an array of its kind."""
        return apply(self.context, self.dtype, other, self._times)

    def __rmatmul__(self, other: Array) -> Array:
        with self.context._together():
            other = kind_of(other).own(other)
        return self.T @ other if other.ndim < 2 else (self.T @ other.T).T

    def __add__(self, other: Array) -> "Matrix":
        return self._plus(1, other)

    __radd__ = __add__

    def __rsub__(self, other: Array) -> "Matrix":
        return (-self)._plus(1, other)

    def __sub__(self, other: Array) -> "Matrix":
        return self._plus(-1, other)

    def __mul__(self, factor: complex) -> "Matrix":
        if not isinstance(factor, Number):
            raise TypeError("a Matrix can be multiplied only by a number: use @ for the matrix product")
        require_fit(np.asarray(factor).dtype, self.dtype)
        return self._scaled(complex(factor), _core.OP_NONE)

    __rmul__ = __mul__

    def __truediv__(self, divisor: complex) -> "Matrix":
        return self * (1 / divisor)

    def __neg__(self) -> "Matrix":
        return self * -1

    def __repr__(self) -> str:
        if not self._held.is_open():
            return "<tessera.Matrix that is gone>"
        return f"<tessera.Matrix of {self.shape[0]} x {self.shape[1]} {self.dtype}>"

    @staticmethod
    def _of(context: Context, handle: _core.Matrix) -> "Matrix":
        a = Matrix.__new__(Matrix)
        a._hold(context, handle)
        return a

    @staticmethod
    def _copy_of(context: Context, kind: Kind, ready: Array, triangle: int = 0) -> "Matrix":
        """A vector becomes a column. Beside a `triangle`, there are zeros."""
        a = Matrix(
            (len(ready), ready.shape[1] if ready.ndim == 2 else 1), kind.dtype_of(ready), context=context
        )
        a._handle.copy_in(ready, whole_layout(triangle), kind.stream())
        return a

    def _hold(self, context: Context, handle: _core.Matrix) -> None:
        self._context = context
        self._held = context._adopt(handle)

    @property
    def _handle(self) -> _core.Matrix:
        if not self._held.is_open():
            raise ValueError("the Matrix is gone: it was overwritten, or its context is closed")
        return self._held

    def _copy_out(self, kind: Kind, shape: Shape, layout: _core.Layout) -> Array:
        with self.context._together():
            local = kind.empty(shape, self.dtype)
            if layout.triangle:
                local[...] = 0
        self._handle.copy_out(local, layout, kind.stream())
        return local

    def _zeros(self, rows: int, cols: int) -> "Matrix":
        return Matrix((rows, cols), self.dtype, context=self.context)

    def _as_operand(self, values: Array) -> "Matrix":
        return (
            values
            if isinstance(values, Matrix)
            else Matrix.from_array(values, self.dtype, context=self.context)
        )

    def _scaled(self, factor: complex, op: int) -> "Matrix":
        scaled = self._zeros(*(self.shape if op == _core.OP_NONE else self.shape[::-1]))
        scaled._handle.add(factor, op, self._handle, 0)
        return scaled

    def _plus(self, factor: float, other: Array) -> "Matrix":
        total = self.copy()
        total._handle.add(factor, _core.OP_NONE, self._as_operand(other)._handle, 1)
        return total

    def _times(self, other: "Matrix") -> "Matrix":
        product = self._zeros(self.shape[0], other.shape[1])
        product._handle.multiply(1, _core.OP_NONE, self._handle, other._handle, 0)
        return product

    def _block(self, key: object) -> tuple[range, range]:
        both = (key, slice(None)) if isinstance(key, slice) else key
        match both:
            case (slice(step=None | 1) as rows, slice(step=None | 1) as cols):
                return range(*rows.indices(self.shape[0])), range(*cols.indices(self.shape[1]))
        raise TypeError("a Matrix is indexed by slices without a step, as in a[2:4, :3]")


def apply(context: Context, dtype: DType, b: Array, linear_map: Callable[[Matrix], Matrix]) -> Array:
    """Maps the columns of `b`, a vector or a matrix of any kind, in this precision."""
    if isinstance(b, Matrix):
        return linear_map(b)
    with context._together():
        kind = kind_of(b)
        b = kind.own(b)
        if b.ndim not in (1, 2):
            raise ValueError(f"a vector or a matrix is needed, and the array has {b.ndim} dimensions")
        is_split = common_dtype([kind.dtype_of(b)]).kind == "c" and dtype.kind != "c"
        parts = [converted(kind, part, dtype) for part in ((b.real, b.imag) if is_split else (b,))]
    images = (linear_map(Matrix._copy_of(context, kind, part)) for part in parts)
    x, *imaginary = (image._copy_out(kind, image.shape[: b.ndim], whole_layout()) for image in images)
    return x + 1j * imaginary[0] if is_split else x


def apply_in_place(
    context: Context, dtype: DType, b: Array, change: Callable[[_core.Matrix], object]
) -> Array:
    """The same for a map that overwrites its argument. `b` stays as it is."""

    def changed(x: Matrix) -> Matrix:
        x = x.copy() if x is b else x
        change(x._handle)
        return x

    return apply(context, dtype, b, changed)


def _rows_of_ranks(counts: list[int]) -> Iterator[tuple[slice, slice]]:
    """Where each rank's rows lie, and where they would if all ranks had as many as the one with most."""
    for rank, count in enumerate(counts):
        first, padded_first = sum(counts[:rank]), rank * max(counts)
        yield slice(first, first + count), slice(padded_first, padded_first + count)
