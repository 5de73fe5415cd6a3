"""tessera-sweep: runs a study's points in turn, and keeps what it has if it is interrupted."""

import argparse
import shlex
import signal
import sys

from launch import PointError, record, report_of
from options import parse_options
from plan import command_for, plan
from plot import draw
from point import Point, set_efficiencies
from table import heading, line_of, write_table


def run_points(options: argparse.Namespace, points: list[Point]) -> None:
    """Appends each to `points` and to the table as it ends, so that nothing which follows can lose it."""
    print(heading(options.dry_run), flush=True)
    for point in plan(options):
        command = command_for(point, options)
        point.command = shlex.join(command)
        try:
            record(point, report_of(command, options.timeout))
        except (PointError, OSError) as error:
            point.error = str(error)
        points.append(point)
        set_efficiencies(points)
        write_table(points, options.out)
        print(line_of(point), flush=True)


def sweep(options: argparse.Namespace) -> int:
    points: list[Point] = []
    code = 0
    try:
        if options.load:
            points = options.points
            print(heading(any(point.model for point in points)), *map(line_of, points), sep="\n")
            write_table(points, options.out)
        else:
            run_points(options, points)
    except KeyboardInterrupt:
        print(f"tessera-sweep: interrupted after {len(points)} points", file=sys.stderr)
        code = 130
    failures = sum(point.error is not None for point in points)
    if failures:
        print(f"tessera-sweep: {failures} of {len(points)} points failed", file=sys.stderr)
    if options.plot and any(point.seconds is not None for point in points):
        draw(points, options.plot)
    return code or int(failures > 0)


if __name__ == "__main__":
    for stop in signal.SIGTERM, signal.SIGHUP:
        if signal.getsignal(stop) != signal.SIG_IGN:
            signal.signal(stop, signal.default_int_handler)
    try:
        sys.exit(sweep(parse_options(sys.argv[1:])))
    except OSError as failure:
        print(f"tessera-sweep: {failure}", file=sys.stderr)
        sys.exit(3)
