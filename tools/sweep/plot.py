"""The points as a picture."""

import itertools
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from files import write_whole
from point import MODEL_LABEL, Point, groups, most_megabytes_sent

# Curves differ in marker and dashes too, for print and for readers who see fewer colours.
MARKERS = "osD^vP<X>*h"
DASHES = "-", "--", "-.", (0, (5, 1, 1, 1, 1, 1))


@dataclass
class Panel:
    label: str
    # Of a point, if it had taken so many seconds.
    value: Callable[[Point, float], float]
    logarithmic: bool = True
    compares: bool = False  # shows the peers, and the ideal


def speed(point: Point, seconds: float) -> float:
    return (point.seconds or 0) / seconds


def panels(devices: str) -> list[Panel]:
    return [
        Panel("seconds", lambda point, seconds: seconds, compares=True),
        Panel("Tflop/s", lambda point, s: (point.gflops or 0) / 1e3 * speed(point, s), compares=True),
        Panel("efficiency, %", lambda point, s: 100 * (point.efficiency or 0) * speed(point, s), False, True),
        Panel("GB held by the fullest rank", lambda point, _: (point.peak_bytes or 0) / 1e9),
        Panel("MB sent by the busiest rank", lambda point, _: most_megabytes_sent(point), False),
        Panel(f"hours of {devices}", lambda point, seconds: seconds * (point.devices or 0) / 3600),
    ]


def curve_name(point: Point, keys: Sequence[str]) -> str:
    words = [point.operation]
    if "base_n" in keys:
        words += [point.scaling, f"n {'from' if point.scaling == 'weak' else '='} {point.base_n}"]
    if "base_tile" in keys and point.base_tile:
        words.append(f"tile {point.base_tile}")
    if point.tuning:
        words.append(point.tuning)
    return ", ".join(words)


def caption(points: Sequence[Point]) -> str:
    """Where the figures come from. Tables of release 0.1.0 do not say."""

    def distinct(texts: Sequence[str | None]) -> str:
        return " and ".join(dict.fromkeys(text for text in texts if text))

    version = distinct([point.version for point in points])
    rates = ", ".join(f"{name.replace('_', ' ')} {rate:g}" for name, rate in (points[0].rates or {}).items())
    unfit = distinct([str(point.devices) for point in points if point.exceeds_gpu_memory])
    parts = [
        version and f"Tessera {version}",
        distinct([point.hardware for point in points]),
        distinct([(point.date or "")[:10] for point in points]),
        rates and f"in flop/s, bytes/s and seconds: {rates}",
        "bars span the runs, and marks are medians" if any(len(p.runs or []) > 1 for p in points) else "",
        unfit and f"left out where the matrix does not fit {unfit} GPUs",
    ]
    return textwrap.fill("; ".join(part for part in parts if part), 170)


def draw_times(
    axes: Any, panel: Panel, x: str, timed: Sequence[tuple[Point, float, list[float] | None]], **style: Any
) -> None:
    """A line through the points at their median times, with bars from the fastest run to the slowest."""
    middles = [panel.value(point, seconds) for point, seconds, _ in timed]
    places = [getattr(point, x) for point, _, _ in timed]
    axes.plot(places, middles, **style)
    for place, (point, _, runs) in zip(places, timed, strict=True):
        ends = sorted({panel.value(point, seconds) for seconds in runs or []})
        if len(ends) > 1:
            axes.plot([place] * 2, [ends[0], ends[-1]], marker="_", color=style["color"], linewidth=1)


def draw_curve(axes: Any, panel: Panel, x: str, curve: Sequence[Point], name: str, **style: Any) -> None:
    slowest_first = sorted(curve, key=lambda point: point.gflops or 0)
    fastest = [point for _, point in sorted({getattr(point, x): point for point in slowest_first}.items())]
    draw_times(axes, panel, x, [(p, p.seconds or 0, p.runs) for p in fastest], label=name, **style)
    others = [(p, p.seconds or 0, p.runs) for p in curve if p not in fastest]
    draw_times(axes, panel, x, others, **{**style, "linestyle": "none", "markersize": 3})
    if not panel.compares:
        return
    peers = [(p, p.peer_seconds, p.peer_runs) for p in fastest if p.peer_seconds]
    if peers:
        label = f"{name}: {' or '.join(dict.fromkeys(str(p.peer) for p, _, _ in peers))}"
        draw_times(axes, panel, x, peers, label=label, fillstyle="none", linewidth=0.7, **style)
    if x == "devices":
        ideal = [(p, (p.seconds or 0) * (p.efficiency or 1), None) for p in fastest]
        draw_times(axes, panel, x, ideal, label="ideal", color="grey", linestyle=":", linewidth=1, zorder=1)


def draw(points: Sequence[Point], path: Path) -> None:
    """Against the devices, or else against what does vary. A curve joins the fastest point at each value."""
    from matplotlib import rcParams
    from matplotlib.figure import Figure
    from matplotlib.ticker import LogLocator, NullFormatter

    rcParams["text.parse_math"] = False
    done = [point for point in points if point.seconds is not None]
    varying = [key for key in ("devices", "base_n", "base_tile") if len({getattr(p, key) for p in done}) > 1]
    x = (varying or ["devices"])[0]
    keys = [key for key in ("operation", "scaling", "base_n", "base_tile", "tuning") if key != x]
    devices = "GPUs" if done[0].device == "gpu" else "CPU workers"

    figure = Figure(figsize=(13, 7.5), layout="constrained")
    figure.suptitle(f"{MODEL_LABEL if done[0].model else 'Measured'}: {done[0].type} on {devices}")
    figure.supxlabel(caption([point for point in points if point.error is None]), fontsize="small")
    ticks = sorted({getattr(point, x) for point in done})
    for number, panel in enumerate(panels(devices), start=1):
        axes = figure.add_subplot(2, 3, number)
        looks = zip(itertools.count(), itertools.cycle(MARKERS), itertools.cycle(DASHES))
        for curve, (colour, marker, dashes) in zip(groups(done, keys), looks, strict=False):
            name = curve_name(curve[0], keys)
            draw_curve(axes, panel, x, curve, name, color=f"C{colour}", marker=marker, linestyle=dashes)
        axes.set_xscale("log")
        axes.minorticks_off()
        axes.set_xticks(ticks, [str(tick) for tick in ticks])
        axes.set(xlabel={"devices": devices, "base_n": "n", "base_tile": "tile"}[x], ylabel=panel.label)
        axes.grid(alpha=0.3)
        low, high = axes.dataLim.intervaly
        if panel.logarithmic and high > 4 * low > 0:
            axes.set_yscale("log")
            axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
            axes.yaxis.set_major_formatter("{x:g}")
            axes.yaxis.set_minor_formatter(NullFormatter())
        else:
            axes.set_ylim(0, 1.05 * high or 1)
    lines, labels = figure.axes[1].get_legend_handles_labels()
    entries = dict(sorted(zip(labels, lines, strict=True), key=lambda entry: entry[0] == "ideal"))
    figure.axes[1].legend(entries.values(), entries.keys(), fontsize="small", handlelength=3.5)
    write_whole(path, figure.savefig)
