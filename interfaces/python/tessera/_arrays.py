"""What differs between the arrays of NumPy, CuPy and PyTorch."""

import sys
from collections.abc import Callable, Iterable
from types import SimpleNamespace
from typing import Any, TypeAlias

import numpy as np

from . import _core

Array: TypeAlias = Any
"""An array of one of the three libraries, anything that NumPy makes one of, or a `Matrix`."""
DType: TypeAlias = np.dtype[Any]
Shape: TypeAlias = tuple[int, ...]

PRECISIONS: dict[DType, int] = {
    np.dtype(np.float32): _core.FLOAT32,
    np.dtype(np.float64): _core.FLOAT64,
    np.dtype(np.complex64): _core.COMPLEX64,
    np.dtype(np.complex128): _core.COMPLEX128,
}
DTYPES = {precision: dtype for dtype, precision in PRECISIONS.items()}


def common_dtype(dtypes: Iterable[DType]) -> DType:
    """The least of the four precisions that holds them all. Integers count as float64, as in NumPy."""
    common: DType = np.dtype(np.float32)
    for dtype in dtypes:
        if dtype.kind in "biufc":
            common = np.result_type(common, dtype if dtype.kind in "fc" else np.float64)
        if dtype.kind not in "biufc" or common not in PRECISIONS:
            raise TypeError(
                f"arrays of {dtype} are not supported: use float32, float64 or their complex types"
            )
    return common


def real_dtype(dtype: DType) -> DType:
    return np.finfo(dtype).dtype


def _suits_blas(shape: Shape, strides: Shape, step: int) -> bool:
    if len(shape) != 2:
        return all(stride > 0 and stride % step == 0 for stride in strides)
    return any(
        strides[inner] == step
        and strides[1 - inner] % step == 0
        and strides[1 - inner] >= step * shape[inner]
        for inner in (0, 1)
    )


def gpu_view(address: int, shape: Shape, leading_dimension: int, dtype: DType) -> SimpleNamespace:
    """Column-major memory of a GPU, in the form that both CuPy and PyTorch adopt."""
    strides = (dtype.itemsize, dtype.itemsize * leading_dimension)
    description = {"data": (address, False), "shape": shape, "strides": strides, "typestr": dtype.str}
    return SimpleNamespace(__cuda_array_interface__={**description, "version": 3})


class Kind:
    """A library of arrays, and a device. This one is NumPy."""

    on_gpu = False

    def own(self, values: Array) -> Array:
        """The values as an array of this kind."""
        if isinstance(values, np.ma.MaskedArray):
            raise ValueError("masked arrays are not supported")
        return np.asarray(values)

    def to_numpy(self, a: Array) -> Array:
        return a

    def dtype_of(self, a: Array) -> DType:
        dtype: DType = a.dtype
        return dtype

    def ready(self, a: Array, dtype: DType) -> Array:
        """In this precision, with contiguous rows or columns. It is copied only if it must be."""
        a = a.astype(dtype, copy=False)
        return a if _suits_blas(a.shape, a.strides, dtype.itemsize) and a.flags.aligned else a.copy()

    def empty(self, shape: Shape, dtype: DType) -> Array:
        return np.empty(shape, dtype, order="F")

    def column_maxima(self, a: Array) -> Array:
        """For NumPy."""
        return self.to_numpy(a.max(0))

    def arange(self, start: int, stop: int) -> Array:
        return np.arange(start, stop)

    def stream(self) -> int:
        """The CUDA stream in which the library now works. DLPack does not say."""
        return 0

    def in_tile(self, tile: SimpleNamespace, stream: int, work: Callable[["Kind", Array], None]) -> None:
        """Does the work on a tile in a GPU's memory, in a stream of Tessera's."""
        raise NotImplementedError


class CuPy(Kind):
    on_gpu = True

    def __init__(self, device: Any) -> None:
        self._cupy = sys.modules["cupy"]
        self._device = device.id

    def own(self, values: Array) -> Array:
        with self._cupy.cuda.Device(self._device):
            return self._cupy.asarray(values)

    def to_numpy(self, a: Array) -> Array:
        return a.get()

    def ready(self, a: Array, dtype: DType) -> Array:
        with self._cupy.cuda.Device(self._device):
            a = a.astype(dtype, copy=False)
            return a if _suits_blas(a.shape, a.strides, dtype.itemsize) else a.copy()

    def empty(self, shape: Shape, dtype: DType) -> Array:
        with self._cupy.cuda.Device(self._device):
            return self._cupy.empty(shape, dtype, order="F")

    def arange(self, start: int, stop: int) -> Array:
        return self._cupy.arange(start, stop)

    def stream(self) -> int:
        # The default streams are numbered up to 2. For them, 0 makes Tessera wait for the whole GPU.
        stream = int(self._cupy.cuda.get_current_stream(self._device).ptr)
        return stream if stream > 2 else 0

    def in_tile(self, tile: SimpleNamespace, stream: int, work: Callable[[Kind, Array], None]) -> None:
        with self._cupy.cuda.Stream.from_external(SimpleNamespace(__cuda_stream__=lambda: (0, stream))):
            entries = self._cupy.asarray(tile)
            work(CuPy(entries.device), entries)


class Torch(Kind):
    def __init__(self, device: Any) -> None:
        if device.type not in ("cpu", "cuda"):
            raise ValueError(f"tensors on the device {device} are not supported")
        self._torch = sys.modules["torch"]
        self._device = device
        self.on_gpu = device.type == "cuda"

    def own(self, values: Array) -> Array:
        if not isinstance(values, self._torch.Tensor):
            # Through NumPy, since PyTorch would round a list to float32.
            values = values if kind_of(values).on_gpu else np.array(super().own(values), order="C")
        elif values.requires_grad and self._torch.is_grad_enabled():
            raise ValueError("Tessera does not track gradients: pass tensor.detach(), or use torch.no_grad()")
        return self._torch.as_tensor(values, device=self._device).detach().resolve_conj().resolve_neg()

    def to_numpy(self, a: Array) -> Array:
        return a.cpu().numpy()

    def dtype_of(self, a: Array) -> DType:
        name = str(a.dtype).removeprefix("torch.")
        return np.dtype({"bfloat16": "float32", "complex32": "complex64"}.get(name, name))

    def ready(self, a: Array, dtype: DType) -> Array:
        a = a.to(getattr(self._torch, dtype.name))
        return a if _suits_blas(a.shape, a.stride(), 1) else a.contiguous()

    def empty(self, shape: Shape, dtype: DType) -> Array:
        flipped = self._torch.empty(shape[::-1], dtype=getattr(self._torch, dtype.name), device=self._device)
        return flipped.t()

    def column_maxima(self, a: Array) -> Array:
        return self.to_numpy(a.amax(0))

    def arange(self, start: int, stop: int) -> Array:
        return self._torch.arange(start, stop, device=self._device)

    def stream(self) -> int:
        return int(self._torch.cuda.current_stream(self._device).cuda_stream) if self.on_gpu else 0

    def in_tile(self, tile: SimpleNamespace, stream: int, work: Callable[[Kind, Array], None]) -> None:
        entries = self._torch.as_tensor(tile)
        with self._torch.cuda.stream(self._torch.cuda.ExternalStream(stream, entries.device)):
            work(Torch(entries.device), entries)


def kind_of(*arrays: Array) -> Kind:
    """That of the first array on a GPU, or else of the first tensor. Neither library is imported here."""
    kinds: list[Kind] = []
    for module, name, kind in ("torch", "Tensor", Torch), ("cupy", "ndarray", CuPy):
        array_type: Any = getattr(sys.modules.get(module), name, ())
        kinds += [kind(a.device) for a in arrays if isinstance(a, array_type)]
    return max(kinds, key=lambda kind: kind.on_gpu, default=Kind())
