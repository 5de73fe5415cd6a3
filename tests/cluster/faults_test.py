"""Whatever ends a job early ends all of it, names the cause, and leaves no file behind."""

import json
import os
import unittest
from pathlib import Path
from signal import SIGHUP, SIGINT, SIGKILL, SIGTERM, Signals

from jobs import BENCH, LONG_RUNS, MODEST, MPIEXEC, TESSERA, Job, JobTest, is_running, on_ranks, wait_until

LU = [TESSERA, "lu", "--generate", "random:40", "--tile", "16", *MODEST]
LAUNCHER = None


def on_disk(ways: str, command: list[str]) -> list[str]:
    """network_disk.cpp lists the ways."""
    return ["env", f"LD_PRELOAD={os.environ['TESSERA_NETWORK_DISK']}", f"TESSERA_DISK={ways}", *command]


class Signalled(JobTest):
    def stop(self, job: Job, rank: int | None, signal: Signals, out: Path) -> None:
        ranks = job.ranks()
        os.kill(job.process.pid if rank is LAUNCHER else ranks[rank], signal)
        self.assertNotEqual(job.wait(), 0)
        wait_until(lambda: not any(map(is_running, ranks.values())), "all ranks have ended")
        if signal == SIGKILL:  # another process tidies up then
            wait_until(lambda: not os.listdir(out), "the drafts are gone")
        self.assertEqual(os.listdir(out), [])

    def stop_while_computing(
        self, program: str, ranks: int, rank: int | None, signal: Signals, *more: str
    ) -> Job:
        out = self.folder()
        job = self.start(on_ranks(ranks, [*LONG_RUNS[program], "--trace", str(out / "trace.json"), *more]))
        wait_until(lambda: job.has_file_open_in(out), "the work has begun")
        self.stop(job, rank, signal, out)
        return job

    def test_a_process_alone_names_its_signal_and_dies_of_it(self) -> None:
        for program in LONG_RUNS:
            for signal in SIGINT, SIGTERM, SIGHUP:
                with self.subTest(program=program, signal=signal):
                    job = self.stop_while_computing(program, 1, 0, signal)
                    self.assertEqual(job.wait(), -signal)
                    self.assertIn(f"{program}: stopped by {signal.name}\n", job.err)

    def test_a_signal_to_the_launcher_ends_all_ranks(self) -> None:
        for program, signal in ("tessera", SIGINT), ("tessera-bench", SIGINT), ("tessera", SIGTERM):
            with self.subTest(program=program, signal=signal):
                job = self.stop_while_computing(program, 2, LAUNCHER, signal, "--json")
                self.assertEqual(json.loads(job.out)["error"]["kind"], "interrupted")

    def test_a_killed_rank_ends_the_others(self) -> None:
        for program, rank, signal in (
            ("tessera", 0, SIGKILL),
            ("tessera", 2, SIGKILL),
            ("tessera", 1, SIGTERM),
            ("tessera-bench", 0, SIGKILL),
            ("tessera-bench", 1, SIGKILL),
        ):
            with self.subTest(program=program, rank=rank, signal=signal):
                job = self.stop_while_computing(program, 3, rank, signal)
                self.assertEqual(job.wait(), 128 + signal)
                self.assertRegex(job.out + job.err, rf"rank {rank} .* signal {signal.value}")

    def test_ranks_do_not_outlive_a_killed_launcher(self) -> None:
        self.stop_while_computing("tessera", 2, LAUNCHER, SIGKILL)

    def test_drafts_do_not_outlive_their_job(self) -> None:
        for ways, drafts in ("slow", 0), ("slow named", 3):
            for ranks, rank, signal in (1, 0, SIGINT), (1, 0, SIGKILL), (2, 0, SIGKILL), (2, 1, SIGKILL):
                with self.subTest(disk=ways, ranks=ranks, rank=rank, signal=signal):
                    out = self.folder()
                    job = self.start(on_ranks(ranks, on_disk(ways, [*LU, "--out", str(out)])))
                    wait_until(lambda job=job: "the disk is slow" in job.err, "a file is written")
                    # Several ranks share a file by its name, and flush it before they go on to the next.
                    self.assertEqual(len(os.listdir(out)), drafts if ranks == 1 else 1)
                    self.stop(job, rank, signal, out)

    def test_nohup_is_respected(self) -> None:
        out = self.folder()
        job = self.start(["nohup", *LONG_RUNS["tessera"], "--trace", str(out / "trace.json")])
        wait_until(lambda: job.has_file_open_in(out), "the work has begun")
        job.process.send_signal(SIGHUP)
        job.process.send_signal(SIGTERM)
        self.assertEqual(job.wait(), -SIGTERM)


class NetworkDisk(JobTest):
    def test_named_drafts_become_the_same_files(self) -> None:
        local, network = self.folder(), self.folder()
        self.finish([*LU, "--out", str(local)])
        self.finish(on_disk("named", [*LU, "--out", str(network)]))
        self.assertEqual(sorted(os.listdir(network)), ["L.npy", "U.npy", "p.npy"])
        for file in local.iterdir():
            self.assertEqual(file.read_bytes(), (network / file.name).read_bytes())

    def test_a_disk_that_turns_out_full_gets_no_file(self) -> None:
        out = self.folder()
        job = self.finish(on_ranks(2, on_disk("named full", [*LU, "--out", str(out)])), 3)
        self.assertIn("U.npy: No space left on device", job.err)
        self.assertEqual(os.listdir(out), [])


class Disagreement(JobTest):
    def test_ranks_with_different_commands_get_an_error(self) -> None:
        det = [TESSERA, "det", "--generate", "spd:30"]
        bench = [BENCH, "chol", "--n", "30"]
        for first, other in (
            (det, [TESSERA, "det", "--generate", "spd:31"]),
            (det, [TESSERA, "chol", "--generate", "spd:30"]),
            (det, [*det, "--check"]),
            (det, [*det, "--no-such-option"]),
            ([*det, "--tile", "0"], det),
            (det, [TESSERA, "--help"]),
            ([TESSERA, "det", "a.mtx"], [TESSERA, "det", "b.mtx"]),
            (det, bench),
            (bench, [*bench, "--repeat", "5"]),
            (bench, [BENCH, "chol"]),
        ):
            with self.subTest(first=first, other=other):
                job = self.finish([MPIEXEC, "-n", "2", *first, ":", "-n", "1", *other], 2)
                words = " ".join([Path(other[0]).name, *other[1:]])
                self.assertEqual(job.err.count(f"and rank 2 has '{words}'"), 1, job.err)


if __name__ == "__main__":
    unittest.main()
