"""Long runs show how far they have come, in logs and on terminals, and never on standard output."""

import json
import os
import pty
import re
import select
import subprocess
import time
import unittest
from signal import SIGCONT, SIGSTOP, SIGTERM

from jobs import LONG_RUNS, MODEST, PATIENCE, TESSERA, JobTest, on_ranks, wait_until

SECONDS_TO_FIRST_LINE = 10


class Progress(JobTest):
    def test_logs_get_plain_lines(self) -> None:
        # The jobs wait out their silence together, and asleep.
        jobs = {}
        for program, ranks in ("tessera", 1), ("tessera", 2), ("tessera-bench", 2):
            out = self.folder()
            job = self.start(
                on_ranks(ranks, [*LONG_RUNS[program], "--json", "--trace", str(out / "trace.json")])
            )
            wait_until(lambda job=job, out=out: job.has_file_open_in(out), "the work has begun")
            for pid in job.ranks().values():
                os.kill(pid, SIGSTOP)
            jobs[program, ranks] = job
        time.sleep(SECONDS_TO_FIRST_LINE)

        for (program, ranks), job in jobs.items():
            with self.subTest(program=program, ranks=ranks):
                for pid in job.ranks().values():
                    os.kill(pid, SIGCONT)
                wait_until(lambda job=job: "%" in job.err, "progress shows")
                time.sleep(1)
                job.process.send_signal(SIGTERM)
                job.wait()
                times = [
                    int(t)
                    for t in re.findall(rf"^{program}: Schur \d+%, after (\d+) s$", job.err, re.MULTILINE)
                ]
                self.assertEqual(len(times), job.err.count("%"), job.err)
                for earlier, later in zip([0, *times], times, strict=False):
                    self.assertGreaterEqual(later - earlier, SECONDS_TO_FIRST_LINE - 1, job.err)
                self.assertNotIn("\033", job.err)
                self.assertEqual(list(json.loads(job.out)), ["error"])

    def test_a_terminal_gets_one_line_that_goes_again(self) -> None:
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)
        shown = b""

        def has_shown(text: bytes, times: int) -> bool:
            nonlocal shown
            if select.select([screen], [], [], 0)[0]:
                shown += os.read(screen, 4096)
            return shown.count(text) >= times

        with subprocess.Popen(LONG_RUNS["tessera"], stdout=terminal, stderr=terminal) as process:
            try:
                wait_until(lambda: has_shown(b"%", 2), "progress shows twice")
            finally:
                process.terminate()
            process.wait(PATIENCE)
        wait_until(lambda: has_shown(b"\n", 1), "the cause shows")
        self.assertRegex(
            shown, rb"^(\r\033\[KSchur \d+%, after \d+ s)+\r\033\[Ktessera: stopped by SIGTERM\r\n"
        )

    def test_a_short_run_shows_none(self) -> None:
        self.assertEqual(self.finish([TESSERA, "chol", "--generate", "spd:50", *MODEST]).err, "")


if __name__ == "__main__":
    unittest.main()
