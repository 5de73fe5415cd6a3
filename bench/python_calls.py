"""Times the Python package on tensors that are on the GPU already, and checks each result.

python3 bench/python_calls.py [ORDER]
"""

import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import torch

import tessera


def report(name: str, work: Callable[[], Any], error_of: Callable[[Any], Any]) -> None:
    """The median of three runs, after one that warms up."""
    seconds = []
    for _ in range(4):
        result = None
        torch.cuda.synchronize()
        start = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - start)
    if not (error := float(abs(error_of(result)).max())) < 1e-7:
        sys.exit(f"{name} is off by {error}")
    print(f"{name:32}{statistics.median(seconds[1:]):.4f} s", flush=True)


def main(n: int) -> None:
    torch.set_default_device("cuda")
    torch.set_default_dtype(torch.float64)
    a, b = torch.rand(n, n) * 2 - 1, torch.rand(n)
    h = a + a.T + 3 * n**0.5 * torch.eye(n)
    log_det = torch.linalg.slogdet(a)[1]
    report("cholesky(lower=True)", lambda: tessera.cholesky(h, True), lambda x: x @ (b @ x) - h @ b)
    report("cholesky", lambda: tessera.cholesky(h), lambda x: (x @ b) @ x - h @ b)
    report("Cholesky", lambda: tessera.Cholesky(h, True), lambda f: h @ f.solve(b) - b)
    report("lu_factor", lambda: tessera.lu_factor(a), lambda f: a @ tessera.lu_solve(f, b) - b)
    report("QR", lambda: tessera.QR(a), lambda f: a @ f.solve(b) - b)
    report("slogdet", lambda: tessera.slogdet(a), lambda d: d[1] - log_det)
    report("solve", lambda: tessera.solve(a, b), lambda x: a @ x - b)
    tiles = tessera.Matrix.from_array(a)
    report("slogdet of a Matrix", lambda: tessera.slogdet(tiles), lambda d: d[1] - log_det)
    report("solve with a Matrix", lambda: tessera.solve(tiles, b), lambda x: a @ x - b)
    report("eigh", lambda: tessera.eigh(h), lambda e: h @ (e[1] @ b) - e[1] @ (e[0] * b))


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 16384)
