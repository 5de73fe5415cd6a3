"""Writes to a real disk that is too small, in a mount namespace of its own."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from jobs import BENCH, MODEST, TESSERA, JobTest, on_ranks, require_or_skip, restart_in_namespaces

MOUNT = ["mount", "-t", "tmpfs", "-o", "size=100k", "tessera-test"]


class FullDisk(JobTest):
    def setUp(self) -> None:
        self.disk = self.folder()
        subprocess.run([*MOUNT, self.disk], check=True)
        self.addCleanup(subprocess.run, ["umount", "--lazy", self.disk], check=True)

    def expect_no_space(self, ranks: int, command: list[str], file: str) -> None:
        job = self.finish(on_ranks(ranks, [*command, *MODEST, "--json"]), 3)
        error = json.loads(job.out)["error"]
        self.assertEqual(error["kind"], "output")
        self.assertEqual(error["message"], f"cannot write {self.disk / file}: No space left on device")

    def test_the_first_file_goes_if_the_second_does_not_fit(self) -> None:
        (self.disk / "L.npy").write_text("an earlier result")
        for ranks in 1, 2:
            # L and U take 80 kB each.
            self.expect_no_space(
                ranks, [TESSERA, "lu", "--generate", "random:100", "--out", str(self.disk)], "U.npy"
            )
            self.assertEqual(os.listdir(self.disk), ["L.npy"])
            self.assertEqual((self.disk / "L.npy").read_text(), "an earlier result")

    def test_a_trace_that_does_not_fit(self) -> None:
        trace = str(self.disk / "t.json")
        bench = [BENCH, "chol", "--n", "200", "--tile", "8", "--repeat", "1", "--trace", trace]
        for ranks in 1, 2:
            self.expect_no_space(ranks, bench, "t.json")
            self.assertEqual(os.listdir(self.disk), [])

    def test_a_read_only_folder_is_refused_before_the_work(self) -> None:
        subprocess.run(["mount", "-o", "remount,ro", self.disk], check=True)
        # The work would fail too, with exit code 1.
        chol = [TESSERA, "chol", "--generate", "distance:5", "--out", str(self.disk), *MODEST]
        self.assertIn(f"cannot write {self.disk}: Read-only file system", self.finish(chol, 3).err)

    def test_a_limit_on_the_size_of_files(self) -> None:
        out = self.folder()
        chol = [TESSERA, "chol", "--generate", "minij:1100", "--out", str(out), *MODEST]
        job = self.finish(["prlimit", "--fsize=9000000", *chol], 3)
        self.assertIn("L.npy: File too large", job.err)
        self.assertEqual(os.listdir(out), [])

    def test_a_log_that_does_not_fit(self) -> None:
        job = self.finish(["sh", "-c", '"$@" >/dev/full', "sh", TESSERA, "info", *MODEST], 3)
        self.assertIn("cannot write to standard output", job.err)


if __name__ == "__main__":
    restart_in_namespaces("--mount")
    with tempfile.TemporaryDirectory() as trial:
        require_or_skip([*MOUNT, trial])
        subprocess.run(["umount", Path(trial)], check=True)
    unittest.main()
