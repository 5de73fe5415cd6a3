"""Runs one point, and reads the report of tessera-bench."""

import json
import re
import subprocess
import time
from typing import Any

from point import Point


class PointError(Exception):
    """A point has no result."""


def output_of(command: list[str], timeout: int | None) -> tuple[int, str]:
    # Ctrl-C must not reach the launcher as well: at a second signal, mpirun leaves without its ranks.
    with subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, errors="replace", start_new_session=True
    ) as process:
        try:
            output = process.communicate(timeout=timeout)[0]
        except subprocess.TimeoutExpired:
            raise PointError(f"no result within {timeout} s") from None
        finally:
            process.terminate()
            try:
                process.communicate(timeout=30)
            except subprocess.TimeoutExpired:
                process.kill()
    return process.returncode, output


def report_of(command: list[str], timeout: int | None) -> dict[str, Any]:
    code, output = output_of(command, timeout)
    # Launchers add lines of their own, and may put a rank's label before ours.
    texts = re.findall(r'\{".*\}', output)
    try:
        reports: list[dict[str, Any]] = [json.loads(text) for text in texts]
    except ValueError as error:
        raise PointError(f"the report is broken: {error}") from None
    if len(reports) > 1:
        raise PointError("the ranks ran as separate jobs: the launcher does not fit this MPI")
    if reports and "error" in reports[0]:
        raise PointError(f"{reports[0]['error']['message']} (exit code {code})")
    if reports and reports[0]["results"][0].get("passed") is False:
        raise PointError(f"the result is wrong, with a residual of {reports[0]['results'][0]['residual']}")
    if code != 0 or not reports:
        raise PointError(f"no result, and exit code {code}")
    return reports[0]


def record(point: Point, report: dict[str, Any]) -> None:
    result = report["results"][0]
    point.type, point.device, point.devices = report["type"], report["device"], report["devices"]
    point.transport, point.tile = report["transport"], result["tile"]
    if point.gpus and point.devices != point.ranks * point.gpus:
        raise PointError(f"the job got {point.devices} GPUs, not {point.ranks * point.gpus}")
    point.model = result.get("model", False)
    point.version, point.hardware, point.nodes = report["version"], report["hardware"], report["nodes"]
    point.date = time.strftime("%Y-%m-%dT%H:%M:%S+00:00", time.gmtime())
    point.rates, point.residual = report.get("rates"), result["residual"]
    point.exceeds_gpu_memory = result.get("exceeds_gpu_memory")
    # The model has no time for such a matrix, so it cannot be the baseline either.
    if not point.exceeds_gpu_memory:
        point.seconds, point.gflops, point.runs = result["seconds"], result["gflops"], result["runs"]
        point.device_hours = result["seconds"] * report["devices"] / 3600
    for key in "peer", "peer_setup", "peer_seconds", "peer_runs", "peer_error":
        setattr(point, key, result.get(key))
    point.critical_path_seconds = result.get("critical_path", {}).get("seconds")
    point.depends_on_data = result.get("depends_on_data")
    ranks = result["per_rank"]
    point.tasks = sum(rank["tasks"] for rank in ranks)
    point.messages = sum(rank["messages"] for rank in ranks)
    point.bytes_sent_by_rank = [rank["bytes_sent"] for rank in ranks]
    point.bytes_sent = sum(point.bytes_sent_by_rank)
    point.peak_bytes = max(rank["peak_bytes"] for rank in ranks)
