"""Which points to run, and with what command."""

import argparse
import itertools
import math
import re
from collections.abc import Iterator

from point import Point


def squarest_grid(ranks: int) -> tuple[int, int]:
    rows = max(rows for rows in range(1, math.isqrt(ranks) + 1) if ranks % rows == 0)
    return rows, ranks // rows


def plan(options: argparse.Namespace) -> Iterator[Point]:
    grids = options.grids or [squarest_grid(ranks) for ranks in options.ranks]
    machines = [
        (rows * cols * (gpus or threads or 1), rows, cols, gpus, threads)
        for (rows, cols), gpus, threads in itertools.product(grids, options.gpus, options.threads)
    ]
    machines.sort(key=lambda machine: machine[0])
    for operation, kind, base_n, tile, *tuning in itertools.product(
        options.operations, options.scaling, options.n, options.tiles, *options.tune
    ):
        for devices, rows, cols, gpus, threads in machines:
            # Weak scaling keeps a device's share of the matrix.
            n = round(base_n * math.sqrt(devices / machines[0][0])) if kind == "weak" else base_n
            shape = f"{rows}x{cols}"
            machine = rows * cols, shape, gpus, threads, options.dry_run
            yield Point(operation, kind, base_n, tile, n, *machine, tuning=" ".join(tuning) or None)


def command_for(point: Point, options: argparse.Namespace) -> list[str]:
    bench = [options.bench, point.operation, "--n", str(point.n), "--grid", point.grid, "--json"]
    for option, value in ("--tile", point.base_tile), ("--gpus", point.gpus), ("--threads", point.threads):
        bench += [option, str(value)] if value else []
    if (point.gpus or point.threads) and not any(word.startswith("--device") for word in options.bench_words):
        bench += ["--device", "gpu" if point.gpus else "cpu"]
    bench += [f"--{setting}" for setting in (point.tuning or "").split()]
    bench += options.bench_words
    if point.model:
        return [*bench, "--dry-run"]
    launcher = options.launcher + ([] if "{ranks}" in "".join(options.launcher) else ["-n", "{ranks}"])
    placeholder = re.compile(r"\{(ranks|gpus|threads)\}")
    return [placeholder.sub(lambda name: str(getattr(point, name[1])), word) for word in launcher] + bench
