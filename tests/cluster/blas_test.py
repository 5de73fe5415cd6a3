"""The BLAS that serves a job need not be the one that Tessera was built with."""

import json
import os
import unittest
from pathlib import Path

from jobs import BENCH, BIN, MODEST, TESSERA, JobTest, on_ranks

FOREIGN = f"LD_PRELOAD={os.environ['TESSERA_FOREIGN_BLAS']}"


class Blas(JobTest):
    def with_openblas(self, kind: str) -> list[str]:
        folder = next(Path("/usr/lib").glob(f"*/openblas-{kind}"), None)
        if folder is None:
            self.skipTest(f"Debian's libopenblas0-{kind} is not installed")
        return ["env", f"LD_LIBRARY_PATH={folder}"]

    def test_a_serial_openblas_gets_one_worker_and_right_results(self) -> None:
        serial = self.with_openblas("serial")
        words = ["--device", "cpu", "--threads", "4", "--json"]
        job = self.finish(
            on_ranks(2, [*serial, BENCH, "chol,lu,gemm", "--n", "1000", "--tile", "32", *words])
        )
        self.assertEqual(json.loads(job.out)["devices"], 2)
        self.assertEqual(job.err.count("this OpenBLAS is not safe for threads"), 1)
        problems = json.loads(self.finish([*serial, TESSERA, "info", "--check", *words]).out)["problems"]
        self.assertIn("pthread build", " ".join(problems))
        job = self.finish([*serial, "TESSERA_BLAS_HAS_LOCKS=1", TESSERA, "info", *words])
        self.assertEqual(json.loads(job.out)["cores"], 4)

    def test_an_openmp_openblas_starts_no_teams_and_keeps_the_hosts_count(self) -> None:
        host = [*self.with_openblas("openmp"), "OMP_NUM_THREADS=8", str(BIN / "test-host"), "count-threads"]
        self.assertEqual(self.finish(host).out, "0 5\n")

    def test_the_hosts_own_blas_is_serial_during_a_call(self) -> None:
        settings = self.finish(["env", FOREIGN, TESSERA, "det", "--generate", "random:50", *MODEST]).err
        self.assertIn("MKL 1\n", settings)
        self.assertTrue(settings.startswith("BLIS 1\n") and settings.endswith("BLIS 12\n"), settings)

    def test_64_bit_integers_are_refused(self) -> None:
        job = self.finish(
            ["env", FOREIGN, "FOREIGN_BLAS_ILP64=1", TESSERA, "det", "--generate", "random:50"], 3
        )
        self.assertRegex(job.err, "libtest-foreign-blas.so has 64-bit integers")


if __name__ == "__main__":
    unittest.main()
