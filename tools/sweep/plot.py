"""The points as a picture."""

from collections.abc import Callable, Sequence
from pathlib import Path

from files import write_whole
from point import MODEL_LABEL, Point, groups, most_megabytes_sent


def curve_name(point: Point, keys: Sequence[str]) -> str:
    words = [point.operation]
    if "base_n" in keys:
        words += [point.scaling, f"n {'from' if point.scaling == 'weak' else '='} {point.base_n}"]
    if "base_tile" in keys and point.base_tile:
        words.append(f"tile {point.base_tile}")
    if point.tuning:
        words.append(point.tuning)
    return ", ".join(words)


def draw(points: Sequence[Point], path: Path) -> None:
    """Against the devices, or else against what does vary. A curve joins the fastest point at each value."""
    from matplotlib.figure import Figure
    from matplotlib.ticker import LogLocator, NullFormatter

    done = [point for point in points if point.seconds is not None]
    varying = [key for key in ("devices", "base_n", "base_tile") if len({getattr(p, key) for p in done}) > 1]
    x = (varying or ["devices"])[0]
    keys = [key for key in ("operation", "scaling", "base_n", "base_tile", "tuning") if key != x]
    devices = "GPUs" if done[0].device == "gpu" else "CPU workers"
    panels: dict[str, Callable[[Point], float]] = {
        "seconds": lambda point: point.seconds or 0,
        "Tflop/s": lambda point: (point.gflops or 0) / 1e3,
        "efficiency, %": lambda point: 100 * (point.efficiency or 0),
        "MB sent by the busiest rank": most_megabytes_sent,
    }

    figure = Figure(figsize=(10, 7), layout="constrained")
    model = any(point.model for point in done)
    figure.suptitle(f"{MODEL_LABEL if model else 'Measured'}: {done[0].type} on {devices}")
    ticks = sorted({getattr(point, x) for point in done})
    for panel, (label, y) in enumerate(panels.items(), start=1):
        axes = figure.add_subplot(2, 2, panel)
        for curve in groups(done, keys):
            slowest_first = sorted(curve, key=lambda point: point.gflops or 0)
            fastest = dict(sorted({getattr(point, x): y(point) for point in slowest_first}.items()))
            style = "--" if model else "-"
            (line,) = axes.plot(
                list(fastest), list(fastest.values()), style, label=curve_name(curve[0], keys)
            )
            axes.plot(
                [getattr(p, x) for p in curve], [y(p) for p in curve], "o", color=line.get_color(), ms=4
            )
        axes.set_xscale("log")
        axes.minorticks_off()
        axes.set_xticks(ticks, [str(tick) for tick in ticks])
        axes.set(xlabel={"devices": devices, "base_n": "n", "base_tile": "tile"}[x], ylabel=label)
        axes.grid(alpha=0.3)
        if panel <= 2:
            axes.set_yscale("log")
            axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
            axes.yaxis.set_major_formatter("{x:g}")
            axes.yaxis.set_minor_formatter(NullFormatter())
        else:
            axes.set_ylim(bottom=0)
    figure.axes[1].legend(fontsize="small")
    write_whole(path, figure.savefig)
