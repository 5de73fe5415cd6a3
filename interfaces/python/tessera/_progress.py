"""Reports of a long call's advance."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeAlias

Listener: TypeAlias = Callable[[str, float], object]


class _Bar:
    def __init__(self) -> None:
        self._length = 0

    def __call__(self, step: str, fraction: float) -> None:
        self._show(f"{step} [{'#' * round(30 * fraction):.<30}] {fraction:4.0%}")

    def erase(self) -> None:
        if self._length > 0:
            self._show("", end="\r")

    def _show(self, line: str, end: str = "") -> None:
        print(f"\r{line:{self._length}}", end=end, file=sys.stderr, flush=True)
        self._length = len(line)


_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


@contextmanager
def progress(listener: Listener | None = None) -> Iterator[None]:
    """Within this block, long calls draw a progress bar on rank 0's standard error.

    If there is a `listener`, they call `listener(step, fraction)` instead, on every rank, a few times a
    second. What it raises ends the call.
    """
    bar = _Bar()
    token = _listener.set(listener or bar)
    try:
        yield
    finally:
        _listener.reset(token)
        bar.erase()


def tell(rank: int, step: str, fraction: float) -> None:
    listener = _listener.get()
    if listener is not None and (rank == 0 or not isinstance(listener, _Bar)):
        listener(step, fraction)
