"""A study's points, and what follows from several of them."""

from collections.abc import Sequence
from dataclasses import dataclass

MODEL_LABEL = "A model, not a measurement"


@dataclass
class Point:
    """One run of tessera-bench, and a row of the table. What is not known is None."""

    operation: str
    scaling: str
    base_n: int
    base_tile: int | None
    n: int
    ranks: int
    grid: str
    gpus: int | None
    threads: int | None
    model: bool
    type: str | None = None
    device: str | None = None
    devices: int | None = None
    transport: str | None = None
    tile: int | None = None
    seconds: float | None = None
    gflops: float | None = None
    efficiency: float | None = None
    residual: float | None = None
    critical_path_seconds: float | None = None
    depends_on_data: bool | None = None
    tasks: int | None = None
    messages: int | None = None
    bytes_sent: int | None = None
    bytes_sent_by_rank: list[int] | None = None
    peak_bytes: int | None = None
    error: str | None = None
    command: str = ""
    tuning: str | None = None
    runs: list[float] | None = None
    peer: str | None = None
    peer_setup: str | None = None
    peer_seconds: float | None = None
    peer_runs: list[float] | None = None
    peer_error: str | None = None
    exceeds_gpu_memory: bool | None = None
    nodes: int | None = None
    device_hours: float | None = None
    hardware: str | None = None
    rates: dict[str, float] | None = None
    version: str | None = None
    date: str | None = None


def most_megabytes_sent(point: Point) -> float:
    return max(point.bytes_sent_by_rank or [0]) / 1e6


def groups(points: Sequence[Point], keys: Sequence[str]) -> list[list[Point]]:
    """The points that have a result, in groups that agree on the keys."""
    found: dict[tuple[object, ...], list[Point]] = {}
    for point in points:
        if point.seconds is not None:
            found.setdefault(tuple(getattr(point, key) for key in keys), []).append(point)
    return list(found.values())


def set_efficiencies(points: Sequence[Point]) -> None:
    """A device's rate, over its best rate on the fewest devices that have a result."""

    def rate(point: Point) -> float:
        return (point.gflops or 0) / (point.devices or 1)

    for study in groups(points, ["operation", "scaling", "base_n", "base_tile", "tuning"]):
        base = min(study, key=lambda point: (point.devices, -rate(point)))
        for point in study:
            point.efficiency = rate(point) / rate(base) if rate(base) else None
