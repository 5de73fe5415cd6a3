"""The command line."""

import argparse
import importlib.util
import itertools
import json
import os
import re
import shlex
import shutil
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from point import Point

T = TypeVar("T")

DESCRIPTION = """Runs a scaling study: tessera-bench at every combination of the given values.
Each list takes commas. Words after -- go to tessera-bench, such as `-- --repeat 5 --complex`."""
TUNINGS = "lookahead", "qr-panel", "band", "chase-range", "broadcast", "sends-in-flight", "generator-piece"
EXIT_CODES = "Exit codes: 0 done; 1 some points failed; 2 bad usage; 3 a failed write; 130 interrupted."


def count(text: str) -> int:
    if not re.fullmatch(r"0*[1-9][0-9]*", text):
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number from 1")
    return int(text)


def grid(text: str) -> tuple[int, int]:
    rows, cross, cols = text.lower().partition("x")
    if not cross:
        raise argparse.ArgumentTypeError(f"'{text}' is not a grid such as 2x3")
    return count(rows), count(cols)


def scaling(text: str) -> str:
    if text not in ("strong", "weak"):
        raise argparse.ArgumentTypeError(f"'{text}' is neither strong nor weak")
    return text


def tuning(text: str) -> list[str]:
    name, _, values = text.partition("=")
    if name not in TUNINGS or not all(re.fullmatch(r"\w+", value) for value in values.split(",")):
        raise argparse.ArgumentTypeError(f"'{text}' is not NAME=VALUE,... for one of {', '.join(TUNINGS)}")
    return [f"{name}={value}" for value in dict.fromkeys(values.split(","))]


def list_of(parse: Callable[[str], T]) -> Callable[[str], list[T]]:
    return lambda text: list(dict.fromkeys(parse(word.strip()) for word in text.split(",")))


def file_ending_in(*suffixes: str) -> Callable[[str], Path]:
    def parse(text: str) -> Path:
        path = Path(text)
        if path.suffix not in suffixes:
            raise argparse.ArgumentTypeError(f"'{text}' must end in {' or '.join(suffixes)}")
        if not os.access(path.parent, os.W_OK):
            raise argparse.ArgumentTypeError(f"cannot write into the folder '{path.parent}'")
        return path

    return parse


def find_bench() -> str | None:
    folders = [str(Path(sys.argv[0]).resolve().parent), *os.get_exec_path()]
    return shutil.which("tessera-bench", path=os.pathsep.join(folders))


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=DESCRIPTION, epilog=EXIT_CODES, allow_abbrev=False)
    add, counts = parser.add_argument, list_of(count)
    add("operations", nargs="?", type=list_of(str), help="those of tessera-bench, such as chol,lu")
    add("--n", type=counts, help="orders of the matrix; in weak scaling, on the fewest devices")
    add_ranks = parser.add_mutually_exclusive_group().add_argument
    add_ranks("--ranks", type=counts, default=[1], help="numbers of ranks, each on its squarest grid")
    add_ranks("--grids", type=list_of(grid), help="grids of ranks, such as 1x4,2x2")
    add_devices = parser.add_mutually_exclusive_group().add_argument
    add_devices("--gpus", type=counts, default=[None], help="GPUs of each rank")
    add_devices("--threads", type=counts, default=[None], help="CPU workers of each rank, and no GPU")
    add("--tiles", type=counts, default=[None], help="tile sizes; the default is Tessera's choice")
    add("--tune", type=tuning, action="append", default=[], help="such as lookahead=1,3; may be repeated")
    add("--scaling", type=list_of(scaling), default=["strong"], help="strong (the default), weak, or both")
    add("--dry-run", action="store_true", help="model each point in one process, without a launcher")
    add(
        "--launcher",
        type=shlex.split,
        default="mpirun --bind-to none",
        help="the default is '%(default)s'; it may use {ranks}, {gpus} and {threads}, "
        "and gets '-n RANKS' if it lacks {ranks}",
    )
    add("--bench", default=find_bench(), metavar="PATH", help="where tessera-bench is")
    add("--timeout", type=count, metavar="SECONDS", help="give up a point after this long")
    add("--out", type=file_ending_in(".csv", ".json"), metavar="FILE", help="the table, as .csv or .json")
    add("--plot", type=file_ending_in(".png", ".svg", ".pdf"), metavar="FILE", help="as .png, .svg or .pdf")
    add("--load", type=Path, metavar="FILE", help="run nothing, and take the points of an earlier .json")
    return parser


def parse_options(words: list[str]) -> argparse.Namespace:
    own = list(itertools.takewhile(lambda word: word != "--", words))
    parser = make_parser()
    options, unknown = parser.parse_known_args(own)
    if unknown:
        parser.error(f"'{unknown[0]}' is unknown; words for tessera-bench go after --")
    options.bench_words = words[len(own) + 1 :]
    if options.plot and importlib.util.find_spec("matplotlib") is None:
        parser.error(f"--plot needs matplotlib, which {sys.executable} lacks")
    if options.load:
        if options.operations:
            parser.error("--load takes no operations")
        try:
            options.points = [Point(**row) for row in json.loads(options.load.read_text())["points"]]
        except (OSError, ValueError, KeyError, TypeError) as error:
            parser.error(f"cannot read {options.load} as the .json of a sweep: {error}")
        return options
    if not options.operations or not options.n:
        parser.error("name the operations, and their sizes with --n")
    if not shutil.which(options.bench or ""):
        parser.error("cannot find tessera-bench; name it with --bench")
    if not options.dry_run and not shutil.which("".join(options.launcher[:1])):
        parser.error(f"cannot find the launcher '{shlex.join(options.launcher)}'")
    for name in "gpus", "threads":
        if f"{{{name}}}" in "".join(options.launcher) and getattr(options, name) == [None]:
            parser.error(f"the launcher's {{{name}}} needs --{name}")
    return options
