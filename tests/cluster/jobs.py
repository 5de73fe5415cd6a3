"""Starts the programs as a user would, alone or under mpirun, and watches their processes."""

import contextlib
import os
import signal
import subprocess
import sys
import tempfile
import time
import unittest
from collections.abc import Callable
from pathlib import Path

BIN = Path(os.environ["TESSERA_BIN"])
TESSERA = str(BIN / "tessera")
BENCH = str(BIN / "tessera-bench")
MPIEXEC = os.environ["TESSERA_MPIEXEC"]
MODEST = ["--device", "cpu", "--threads", "1"]

# Each would take many minutes, in little memory.
LONG_RUNS = {
    "tessera": [TESSERA, "det", "--generate", "ising:3000000", "--method", "schur", *MODEST],
    "tessera-bench": [BENCH, "schur", "--n", "3000000", *MODEST],
}

# This tells a hang from a busy machine; it is no measure of speed.
PATIENCE = 60

os.environ.update(
    OMPI_ALLOW_RUN_AS_ROOT="1",
    OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1",
    OMPI_MCA_rmaps_base_oversubscribe="1",
    OMPI_MCA_hwloc_base_binding_policy="none",
    OMPI_MCA_mpi_yield_when_idle="1",
    OMPI_MCA_pml="ob1",
)


def on_ranks(ranks: int, command: list[str]) -> list[str]:
    """One rank runs without a launcher."""
    return command if ranks == 1 else [MPIEXEC, "-n", str(ranks), *command]


def wait_until(condition: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        if time.monotonic() > deadline:
            raise AssertionError(f"waited in vain until {what}")
        time.sleep(0.05)


def is_running(pid: int) -> bool:
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def restart_in_namespaces(*kinds: str) -> None:
    """Runs this script again in namespaces that end with it, or skips it where it may not make them."""
    if "TESSERA_UNSHARED" in os.environ:
        return
    unshare = ["unshare", *kinds, *([] if os.geteuid() == 0 else ["--map-root-user"])]
    require_or_skip([*unshare, "true"])
    os.execvpe(unshare[0], [*unshare, sys.executable, *sys.argv], {**os.environ, "TESSERA_UNSHARED": "1"})


def require_or_skip(command: list[str]) -> None:
    try:
        attempt = subprocess.run(command, capture_output=True, text=True, check=False)
        failure = attempt.stderr.strip() or "it failed" if attempt.returncode != 0 else ""
    except OSError as error:
        failure = str(error)
    if failure:
        print(f"Skipped: this needs `{' '.join(command)}`: {failure}")
        sys.exit(77)


class Job:
    """A command that is running, with its output in files."""

    def __init__(self, command: list[str], logs: Path) -> None:
        self._out, self._err = logs / "out", logs / "err"
        with self._out.open("w") as out, self._err.open("w") as err:
            self.process = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=err,
                # A shell has its background jobs ignore Ctrl-C.
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            )
        self._launched = command[0] == MPIEXEC

    @property
    def out(self) -> str:
        return self._out.read_text()

    @property
    def err(self) -> str:
        return self._err.read_text()

    def ranks(self) -> dict[int, int]:
        """The process of each rank that has started."""
        if not self._launched:
            return {0: self.process.pid}
        found = {}
        for process in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if f"\nPPid:\t{self.process.pid}\n" in (process / "status").read_text():
                    _, named, rest = (process / "environ").read_bytes().partition(b"OMPI_COMM_WORLD_RANK=")
                    if named:
                        found[int(rest.split(b"\0")[0])] = int(process.name)
        return found

    def has_file_open_in(self, folder: Path) -> bool:
        with contextlib.suppress(OSError, KeyError):
            return any(fd.readlink().parent == folder for fd in Path(f"/proc/{self.ranks()[0]}/fd").iterdir())
        return False

    def wait(self) -> int:
        return self.process.wait(PATIENCE)

    def kill(self) -> None:
        if self.process.poll() is None:
            for pid in {*self.ranks().values(), self.process.pid}:
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
            self.process.wait()


class JobTest(unittest.TestCase):
    def folder(self) -> Path:
        folder = tempfile.TemporaryDirectory(prefix="tessera-test-")
        self.addCleanup(folder.cleanup)
        return Path(folder.name).resolve()

    def start(self, command: list[str]) -> Job:
        job = Job(command, self.folder())
        self.addCleanup(job.kill)
        return job

    def finish(self, command: list[str], code: int = 0) -> Job:
        job = self.start(command)
        self.assertEqual(job.wait(), code, job.out + job.err)
        return job
