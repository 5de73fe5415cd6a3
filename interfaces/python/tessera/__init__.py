"""Dense and structured factorizations on many GPUs and nodes, under SciPy's and NumPy's names.

>>> import tessera
>>> tessera.solve([[2, 0], [0, 4]], [1, 1])
array([0.5 , 0.25])

The functions take lists and the arrays of NumPy, CuPy and PyTorch, and return the same kind. For a matrix
that is too large for one process, make a `Context` and a `Matrix`. Numerical failures raise
`numpy.linalg.LinAlgError`. A NaN or an infinity in the input always raises `ValueError`, whatever
`check_finite` says.
"""

from . import _load  # noqa: F401

# isort: split
from numpy.linalg import LinAlgError

from ._context import Context, default_context
from ._core import VERSION
from ._decompositions import cho_factor, cho_solve, cholesky, ldl, lu, lu_factor, lu_solve, qr
from ._factors import LDL, LU, QR, Cholesky, SlogdetResult
from ._layouts import BlockCyclic
from ._matrix import Matrix
from ._operands import LinAlgWarning
from ._progress import progress
from ._solves import det, inv, lstsq, slogdet, solve, solve_toeplitz, solve_triangular
from ._spectral import eigh, eigvalsh, polar, svd, svdvals
from ._structured import BlockToeplitz, Generators, Hankel, Structured, StructuredFactors, Toeplitz

__version__: str = VERSION

__all__ = [
    "BlockCyclic",
    "BlockToeplitz",
    "Cholesky",
    "Context",
    "Generators",
    "Hankel",
    "LDL",
    "LU",
    "LinAlgError",
    "LinAlgWarning",
    "Matrix",
    "QR",
    "SlogdetResult",
    "Structured",
    "StructuredFactors",
    "Toeplitz",
    "cho_factor",
    "cho_solve",
    "cholesky",
    "default_context",
    "det",
    "eigh",
    "eigvalsh",
    "inv",
    "ldl",
    "lstsq",
    "lu",
    "lu_factor",
    "lu_solve",
    "polar",
    "progress",
    "qr",
    "slogdet",
    "solve",
    "solve_toeplitz",
    "solve_triangular",
    "svd",
    "svdvals",
]
