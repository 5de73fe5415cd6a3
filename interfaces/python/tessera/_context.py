"""The ranks that work together, and the devices that they compute on."""

import atexit
import threading
import weakref
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, Literal, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from . import _core, _progress

_DEVICES = {"auto": _core.DEVICE_AUTO, "cpu": _core.DEVICE_CPU, "gpu": _core.DEVICE_GPU}
_TRANSPORTS = {
    "auto": _core.TRANSPORT_AUTO,
    "mpi": _core.TRANSPORT_MPI,
    "nccl": _core.TRANSPORT_NCCL,
    "host": _core.TRANSPORT_HOST,
}
_ALONE = object()
_MESSAGE_LENGTH = 300

Choice = TypeVar("Choice")
Made = TypeVar("Made", _core.Matrix, _core.Factors, _core.Structured, _core.StructuredFactors)

# Ending a context involves all its ranks, so the garbage collector must not choose the moment.
_open: list["Context"] = []


def choose(name: str, value: object, meanings: Mapping[Any, Choice]) -> Choice:
    """What an argument's value means."""
    if value not in meanings:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, meanings))}, not {value!r}")
    return meanings[value]


class Context:
    """The ranks of an mpi4py communicator, or without one, all ranks of the job.

    Every call on a context or its matrices is collective: all its ranks make it, in the same order. A
    context lasts until `close`, the end of its `with` block, or the end of the program.

    `grid` is the shape of the process grid, and `tile` the order of the tiles. `threads`, `gpus` and
    `gpu_memory` limit this rank's CPU workers, its GPUs, and the bytes on each. Zeros leave the choice to
    Tessera.
    """

    def __init__(
        self,
        comm: Any = None,
        *,
        device: Literal["auto", "cpu", "gpu"] = "auto",
        transport: Literal["auto", "mpi", "nccl", "host"] = "auto",
        grid: tuple[int, int] = (0, 0),
        tile: int = 0,
        threads: int = 0,
        gpus: int = 0,
        gpu_memory: int = 0,
    ) -> None:
        is_named = comm is not None and comm is not _ALONE
        if is_named and not hasattr(comm, "Get_rank"):
            raise TypeError(f"comm must be an mpi4py communicator, not {type(comm).__name__}")
        self._handle = _core.Context.create(
            comm.py2f() if is_named else None,
            comm is _ALONE,
            choose("device", device, _DEVICES),
            choose("transport", transport, _TRANSPORTS),
            grid,
            tile,
            threads,
            gpus,
            gpu_memory,
            lambda step, fraction: _progress.tell(info.rank, step, fraction),
        )
        self._info = info = self._handle.inquire()
        self._made: weakref.WeakSet[Any] = weakref.WeakSet()
        _open.append(self)

    @property
    def rank(self) -> int:
        return self._info.rank

    @property
    def size(self) -> int:
        """The number of ranks."""
        return self._info.ranks

    @property
    def grid(self) -> tuple[int, int]:
        return self._info.grid_rows, self._info.grid_cols

    @property
    def device(self) -> Literal["cpu", "gpu"]:
        return "gpu" if self._info.device == _core.DEVICE_GPU else "cpu"

    def statistics(self) -> dict[str, int]:
        """Counts of tasks, messages and bytes, summed over the ranks."""
        counts = self._live().statistics()
        return {name: getattr(counts, name) for name in dir(counts) if not name.startswith("_")}

    def release_memory(self) -> None:
        """Frees the GPU memory that Tessera keeps for later calls. It is not collective."""
        self._live().release_memory()

    def close(self) -> None:
        """Ends the context, and frees all its matrices and factors."""
        if self in _open:
            _open.remove(self)
            for handle in list(self._made):
                handle.close()
            self._handle.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<tessera.Context: rank {self.rank} of {self.size}, on the {self.device.upper()}>"

    def _live(self) -> _core.Context:
        if self not in _open:
            raise ValueError("the context is closed")
        return self._handle

    def _adopt(self, handle: Made) -> Made:
        self._made.add(handle)
        return handle

    def _gather(self, numbers: Sequence[int]) -> NDArray[np.int64]:
        """A row for each rank. Unlike MPI's own gather, it notices a rank that has left."""
        table = _core.Matrix.create(self._live(), _core.FLOAT64, self.size, len(numbers))
        table.copy_in(np.array([numbers], float), row_layout(self.size, 1, len(numbers)), 0)
        rows = np.empty((self.size, len(numbers)))
        table.copy_out(rows, whole_layout(), 0)
        return rows.astype(np.int64)

    @contextmanager
    def _together(self) -> Iterator[None]:
        """If the block raises on one rank, it does on all."""
        try:
            yield
        except Exception as error:
            self._share_failure(str(error) or type(error).__name__)
            raise
        if failure := self._share_failure(""):
            raise ValueError(failure)

    def _share_failure(self, message: str) -> str:
        if self.size == 1 or len(failed := np.flatnonzero(self._gather([bool(message)]))) == 0:
            return ""
        letters = self._gather([*map(ord, message[:_MESSAGE_LENGTH].ljust(_MESSAGE_LENGTH))])[failed[0]]
        return f"on rank {failed[0]}, {''.join(map(chr, letters)).rstrip()}"


def whole_layout(triangle: int = 0) -> _core.Layout:
    layout = _core.Layout()
    layout.triangle = triangle
    return layout


def row_layout(ranks: int, rows_of_each: int, cols: int) -> _core.Layout:
    layout = _core.Layout()
    layout.distribution = _core.BLOCK_CYCLIC
    layout.block_rows, layout.block_cols = max(rows_of_each, 1), max(cols, 1)
    layout.grid_rows, layout.grid_cols = ranks, 1
    return layout


_default: Context | None = None
_making_default = threading.Lock()


def default_context() -> Context:
    """The context of plain arrays. It has this process alone, also under mpirun."""
    global _default
    with _making_default:
        if _default is None or _default not in _open:
            _default = Context(_ALONE)
        return _default


@atexit.register
def _close_all() -> None:
    while _open:
        _open[-1].close()
