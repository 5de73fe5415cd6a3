"""How a program has spread a matrix over its ranks."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._context import choose


@dataclass(frozen=True)
class BlockCyclic:
    """ScaLAPACK's distribution: blocks of the shape `block` go round a process grid of the shape `grid`.

    `source` is the place in the grid that has the first block. Ranks fill the grid by rows if `order` is "C",
    and by columns if it is "F".
    """

    block: tuple[int, int]
    grid: tuple[int, int]
    source: tuple[int, int] = (0, 0)
    order: Literal["C", "F"] = "C"

    def indices(self, shape: tuple[int, int], rank: int) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """The rows and the columns that a rank holds of a matrix of this shape."""
        layout = self._layout()
        return np.array(layout.rows(rank, shape[0]), np.int64), np.array(
            layout.cols(rank, shape[1]), np.int64
        )

    def _layout(self) -> _core.Layout:
        layout = _core.Layout()
        layout.distribution = _core.BLOCK_CYCLIC
        layout.block_rows, layout.block_cols = self.block
        layout.grid_rows, layout.grid_cols = self.grid
        layout.source_row, layout.source_col = self.source
        layout.grid_order = choose("order", self.order, {"C": _core.ROW_MAJOR, "F": _core.COLUMN_MAJOR})
        return layout
