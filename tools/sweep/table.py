"""The points as text, CSV or JSON."""

import csv
import json
from collections.abc import Sequence
from dataclasses import asdict, fields
from pathlib import Path

from files import write_whole
from point import MODEL_LABEL, Point, most_megabytes_sent

COLUMNS = "{:<10} {:<7} {:>8} {:>6} {:>7} {:>7}  {}"
FIGURES = "{:>9} {:>11} {:>10} {:>10} {:>14}"


def heading(model: bool) -> str:
    figures = FIGURES.format("seconds", "Gflop/s", "efficiency", "tasks", "most MB sent")
    names = COLUMNS.format("operation", "scaling", "n", "tile", "grid", "devices", figures)
    return f"{MODEL_LABEL}\n{names}" if model else names


def line_of(point: Point) -> str:
    figures = f"FAILED: {point.error}"
    if point.exceeds_gpu_memory:
        figures = f"does not fit the GPUs: a rank holds {(point.peak_bytes or 0) / 1e9:.3g} GB"
    elif point.error is None:
        rates = f"{point.seconds:.4g}", f"{point.gflops or 0:.1f}", f"{point.efficiency or 0:.0%}"
        figures = FIGURES.format(*rates, point.tasks, f"{most_megabytes_sent(point):.1f}")
    if point.peer_seconds:
        figures += f"  {point.peer} {point.peer_seconds:.4g} s"
    if point.peer_error:
        figures += f"  no peer: {point.peer_error}"
    if point.tuning:
        figures += f"  {point.tuning}"
    tile = point.tile or point.base_tile or ""
    return COLUMNS.format(
        point.operation, point.scaling, point.n, tile, point.grid, point.devices or "", figures
    )


def as_cell(value: object) -> object:
    if isinstance(value, dict):
        value = [f"{name}={rate:g}" for name, rate in value.items()]
    if isinstance(value, list):
        return " ".join(map(str, value))
    # A spreadsheet would take such a text for a formula.
    return f"'{value}" if isinstance(value, str) and value.startswith(tuple("=+-@\t\r")) else value


def write_table(points: Sequence[Point], path: Path | None) -> None:
    rows = [asdict(point) for point in points]

    def as_json(draft: Path) -> None:
        draft.write_text('{"points": [\n' + ",\n".join(map(json.dumps, rows)) + "\n]}\n")

    def as_csv(draft: Path) -> None:
        with draft.open("w", newline="") as file:
            table = csv.DictWriter(file, [field.name for field in fields(Point)])
            table.writeheader()
            table.writerows({key: as_cell(value) for key, value in row.items()} for row in rows)

    if path:
        write_whole(path, as_json if path.suffix == ".json" else as_csv)
