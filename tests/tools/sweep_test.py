"""tessera-sweep from end to end, with the real tessera-bench and mpirun."""

import csv
import importlib.util
import json
import sys
import unittest
from datetime import UTC, datetime, timedelta
from pathlib import Path
from signal import SIGINT, SIGTERM
from typing import Any

from jobs import BENCH, MPIEXEC, JobTest, is_running, wait_until

SWEEP = [sys.executable, str(Path(BENCH).with_name("tessera-sweep"))]
needs_matplotlib = unittest.skipUnless(importlib.util.find_spec("matplotlib"), "there is no matplotlib")


class Sweep(JobTest):
    def setUp(self) -> None:
        self.here = self.folder()
        self.table = self.here / "study.json"

    def command(self, words: str, launcher: str = MPIEXEC) -> list[str]:
        return [*SWEEP, "--launcher", launcher, "--out", str(self.table), *words.split()]

    def points(self) -> list[dict[str, Any]]:
        return json.loads(self.table.read_text())["points"]

    def launcher(self, script: str) -> str:
        """Its first two words are -n and the number of ranks."""
        path = self.here / "launcher"
        path.write_text(f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)
        return str(path)

    def test_strong_and_weak_scaling(self) -> None:
        words = "chol --n 128 --tiles 32 --ranks 4,1 --threads 1 --scaling strong,weak -- --repeat 1"
        self.assertNotIn("model", self.finish(self.command(words)).out)
        one, strong, weak_one, weak = points = self.points()
        self.assertEqual(
            [(p["scaling"], p["n"], p["grid"], p["devices"]) for p in points],
            [
                ("strong", 128, "1x1", 1),
                ("strong", 128, "2x2", 4),
                ("weak", 128, "1x1", 1),
                ("weak", 256, "2x2", 4),
            ],
        )
        self.assertAlmostEqual(strong["efficiency"], one["seconds"] / (4 * strong["seconds"]))
        # Twice the order is eight times the work, on four devices.
        self.assertAlmostEqual(weak["efficiency"] * weak["seconds"] / weak_one["seconds"], 2, delta=0.05)
        self.assertEqual(one["bytes_sent_by_rank"], [0])
        self.assertEqual(len(strong["bytes_sent_by_rank"]), 4)
        self.assertEqual(sum(strong["bytes_sent_by_rank"]), strong["bytes_sent"])
        # Each of the six tiles below the diagonal goes to one rank or two, and three on it to one at most.
        self.assertIn(strong["bytes_sent"] / (32 * 32 * 8), range(6, 16))
        self.assertGreaterEqual(strong["tasks"], 4 * 5 * 6 // 6)
        self.assertFalse(any(p["model"] or p["residual"] > 1e-13 for p in points))

    def test_csv_has_grids_tiles_and_threads(self) -> None:
        self.table = self.here / "study.csv"
        words = "lu --n 64 --grids 2x1 --tiles 16,32 --threads 1,2 -- --repeat 1"
        self.finish(
            self.command(words, launcher=f"{MPIEXEC} --tag-output -x UNUSED={{threads}} -np {{ranks}}")
        )
        with self.table.open() as file:
            rows = list(csv.DictReader(file))
        self.assertEqual(
            [(row["grid"], row["tile"], row["devices"]) for row in rows],
            [("2x1", "16", "2"), ("2x1", "16", "4"), ("2x1", "32", "2"), ("2x1", "32", "4")],
        )
        self.assertIn("UNUSED=2 -np 2 ", rows[1]["command"])
        self.assertEqual(sum(map(int, rows[0]["bytes_sent_by_rank"].split())), int(rows[0]["bytes_sent"]))

    def test_a_point_keeps_its_runs_its_peer_and_its_origin(self) -> None:
        self.assertIn(
            "ScaLAPACK", self.finish(self.command("chol --n 64 --ranks 1,2 --threads 1 -- --compare")).out
        )
        alone, two = self.points()
        self.assertEqual([alone["peer"], two["peer"]], ["LAPACK", "ScaLAPACK"])
        for runs, median in (two["runs"], two["seconds"]), (two["peer_runs"], two["peer_seconds"]):
            self.assertEqual(sorted(runs)[1:-1], [median])
        self.assertAlmostEqual(two["device_hours"] * 3600, 2 * two["seconds"])
        self.assertIn(two["version"], self.finish([BENCH, "--version"]).out)
        self.assertIn(two["hardware"], Path("/proc/cpuinfo").read_text() + "an unnamed processor")
        self.assertLess(datetime.now(UTC) - datetime.fromisoformat(two["date"]), timedelta(hours=1))

    def test_a_matrix_beyond_the_modelled_gpus_is_no_baseline(self) -> None:
        words = "lu --n 16384 --ranks 1,4,16 --gpus 1 --dry-run -- --gpu-memory 1GB --network-rate 1e10"
        self.assertIn("does not fit the GPUs", self.finish(self.command(words)).out)
        one, four, sixteen = self.points()
        self.assertEqual([p["exceeds_gpu_memory"] for p in (one, four, sixteen)], [True, False, False])
        self.assertEqual([one["seconds"], one["efficiency"], four["efficiency"]], [None, None, 1])
        self.assertEqual(
            four["rates"], {"device_rate": 54e12, "network_rate": 1e10, "network_latency": 20e-6}
        )

    @needs_matplotlib
    def test_a_table_of_the_first_release_loads(self) -> None:
        study = {
            "operation": "=1+1",
            "scaling": "strong",
            "base_n": 9,
            "base_tile": None,
            "n": 9,
            "gpus": None,
        }
        machine = {"ranks": 1, "grid": "1x1", "threads": 1, "model": False, "devices": 1, "device": "cpu"}
        self.table.write_text(
            json.dumps({"points": [{**study, **machine, "seconds": 2, "gflops": 3, "tasks": 1}]})
        )
        table, plot = self.here / "old.csv", self.here / "old.svg"
        self.finish([*SWEEP, "--load", str(self.table), "--out", str(table), "--plot", str(plot)])
        with table.open() as file:
            self.assertEqual(
                [(row["operation"], row["seconds"]) for row in csv.DictReader(file)], [("'=1+1", "2")]
            )
        self.assertIn("=1+1", plot.read_text())

    def test_each_tuning_is_a_study_of_its_own(self) -> None:
        tunings = "--tune broadcast=chain,binomial --tune lookahead=2"
        self.finish(self.command(f"chol --n 32768 --grids 1x8 --gpus 1 --dry-run {tunings}"))
        chain, tree = self.points()
        self.assertEqual(chain["tuning"], "broadcast=chain lookahead=2")
        self.assertEqual([chain["efficiency"], tree["efficiency"]], [1, 1])
        self.assertEqual(chain["bytes_sent"], tree["bytes_sent"])
        self.assertNotEqual(chain["bytes_sent_by_rank"], tree["bytes_sent_by_rank"])

    def test_a_failed_point_costs_no_other(self) -> None:
        launcher = self.launcher(f'[ "$2" = 2 ] && exit 7; exec {MPIEXEC} "$@"')
        self.finish(self.command("chol --n 5000000,40 --ranks 1,2,3 --threads 1", launcher), 1)
        errors = [point["error"] for point in self.points()]
        self.assertRegex(errors[0], r"memory|bytes.*exit code 3")
        self.assertEqual(errors[3:], [None, "no result, and exit code 7", None])

    def test_a_launcher_of_another_mpi_is_named(self) -> None:
        launcher = self.launcher('shift 2; "$@"; "$@"')
        self.finish(self.command("chol --n 40 --ranks 2 --threads 1", launcher), 1)
        self.assertIn("separate jobs", self.points()[0]["error"])

    def test_a_point_that_takes_too_long_is_given_up(self) -> None:
        self.finish(self.command("schur --n 3000000 --threads 1 --timeout 1"), 1)
        self.assertEqual(self.points()[0]["error"], "no result within 1 s")

    def test_an_interruption_ends_the_job_and_keeps_the_table(self) -> None:
        for signal in SIGINT, SIGTERM:
            started = self.folder() / "started"
            launcher = self.launcher(f'echo $$ >>{started}; exec {MPIEXEC} "$@"')
            started.touch()
            job = self.start(self.command("schur --n 100,3000000 --threads 1", launcher))
            wait_until(lambda started=started: len(started.read_text().split()) == 2, "the long point runs")
            job.process.send_signal(signal)
            self.assertEqual(job.wait(), 130)
            self.assertFalse(is_running(int(started.read_text().split()[1])))
            self.assertEqual([point["n"] for point in self.points()], [100])

    def test_a_dry_run_launches_nothing_and_says_what_it_is(self) -> None:
        words = "chol --n 32768 --tiles 2048 --ranks 1,64 --gpus 1,4 --dry-run"
        shown = self.finish(self.command(words, launcher="false")).out
        self.assertIn("A model, not a measurement", shown)
        self.assertEqual(self.finish([*SWEEP, "--load", str(self.table)]).out, shown)
        points = self.points()
        self.assertEqual(
            [(p["grid"], p["devices"]) for p in points], [("1x1", 1), ("1x1", 4), ("8x8", 64), ("8x8", 256)]
        )
        for point in points:
            self.assertTrue(point["model"])
            self.assertIsNone(point["residual"])
            self.assertGreaterEqual(point["seconds"], point["critical_path_seconds"])
            self.assertEqual(len(point["bytes_sent_by_rank"]), point["ranks"])

    @needs_matplotlib
    def test_plots_say_whether_they_are_a_model(self) -> None:
        plot, again = self.here / "plot.svg", self.here / "again.png"
        self.finish(self.command(f"chol --n 8192 --ranks 1,4 --dry-run --plot {plot}"))
        self.assertIn("A model, not a measurement: float64 on GPUs", plot.read_text())
        for words in "ideal", "GB held", "network rate 2.5e+10":
            self.assertIn(words, plot.read_text())
        self.finish(self.command(f"chol --n 40,80 --threads 1 --plot {plot} -- --compare"))
        for words in "chol: LAPACK", "bars span the runs":
            self.assertIn(words, plot.read_text())
        self.assertIn("Measured: float64 on CPU workers", plot.read_text())
        self.finish([*SWEEP, "--load", str(self.table), "--plot", str(again)])
        self.assertTrue(again.read_bytes().startswith(b"\x89PNG"))

    def test_bad_usage_runs_nothing(self) -> None:
        for words, cause in (
            ("chol", "--n"),
            ("chol --n 1e4", "'1e4' is not a whole number"),
            ("chol --n 9 --complex", "go after --"),
            ("chol --n 9 --grids 4", "'4' is not a grid"),
            ("chol --n 9 --ranks 2 --grids 1x2", "not allowed with"),
            ("chol --n 9 --scaling both", "neither strong nor weak"),
            ("chol --n 9 --out study.xls", ".csv or .json"),
            ("chol --n 9 --out /no/such/study.csv", "cannot write"),
            ("chol --n 9 --launcher no-such-launcher", "cannot find the launcher"),
            (f"--load {BENCH}", "cannot read"),
        ):
            with self.subTest(words):
                self.assertIn(cause, self.finish(self.command(words), 2).err)
                self.assertFalse(self.table.exists())


if __name__ == "__main__":
    unittest.main()
