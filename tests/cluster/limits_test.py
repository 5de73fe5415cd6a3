"""Under a limit on memory, a job gives its result or refuses. The cgroups are files of our own."""

import re
import subprocess
import unittest
from pathlib import Path

from jobs import TESSERA, JobTest, on_ranks, restart_in_namespaces


def det(order: int, threads: int = 1) -> list[str]:
    return [TESSERA, "det", "--generate", f"random:{order}", "--device", "cpu", "--threads", str(threads)]


class Limits(JobTest):
    def loaded_size(self, flag: str) -> int:
        """The megabytes from which the command starts."""
        sizes = range(100, 20000, 50)
        return next(size for size in sizes if self.run_within(flag, size, [TESSERA, "--version"])[0] == 0)

    def run_within(self, flag: str, megabytes: int, command: list[str]) -> tuple[int, str]:
        job = self.start(["sh", "-c", f'ulimit {flag} {megabytes * 1024}; exec "$@"', "sh", *command])
        return job.wait(), job.err

    def test_every_limit_on_address_space_ends_in_a_result_or_its_cause(self) -> None:
        for flag in "-v", "-d":
            least, codes = self.loaded_size(flag), set()
            for megabytes in range(least + 50, least + 1500, 100):
                code, err = self.run_within(flag, megabytes, det(300, threads=2))
                codes.add(code)
                if code != 0:
                    self.assertRegex(err, "ulimit|on a rank, which has", f"ulimit {flag} of {megabytes} MB")
            self.assertEqual(codes, {0, 3})

    def test_a_limit_that_leaves_mpi_no_room_is_refused(self) -> None:
        # Without OpenBLAS's threads, whose buffers can starve other libraries before the command begins.
        command = ["env", "OPENBLAS_NUM_THREADS=1", *det(300)]
        outcomes = (self.run_within("-v", megabytes, command) for megabytes in range(100, 20000, 10))
        first_with_words = next(outcome for outcome in outcomes if outcome[1].startswith("tessera:"))
        for code, err in [first_with_words, *(next(outcomes) for _ in range(20))]:
            self.assertEqual(code, 3)
            self.assertIn("too little address space to start", err)

    def test_a_matrix_beyond_the_address_space_is_refused(self) -> None:
        code, err = self.run_within("-v", self.loaded_size("-v") + 1500, det(16000))
        self.assertEqual(code, 3)
        self.assertIn("on a rank, which has", err)

    def test_ranks_share_the_limit_of_their_cgroup_less_what_it_holds(self) -> None:
        subprocess.run(["mount", "-t", "tmpfs", "none", "/sys/fs/cgroup"], check=True)
        groups = Path("/proc/self/cgroup").read_text()
        version_1 = re.search(r":memory:/(.*)", groups)
        path = Path("/sys/fs/cgroup/memory" if version_1 else "/sys/fs/cgroup")
        path /= (version_1 or re.search(r"0::/(.*)", groups))[1]
        path.mkdir(parents=True, exist_ok=True)
        (path / ("memory.limit_in_bytes" if version_1 else "memory.max")).write_text("1000000000\n")
        self.finish(det(1000))
        self.assertIn("which has 0.5 GB left", self.finish(on_ranks(2, det(12000)), 3).err)
        (path / "memory.stat").write_text(f"{'total_rss' if version_1 else 'anon'} 760000000\n")
        self.assertIn("which has 0.2 GB left", self.finish(det(6000), 3).err)


if __name__ == "__main__":
    restart_in_namespaces("--mount")
    unittest.main()
