"""How MPI starts in a process that has no launcher."""

import json
import os
import socket
import unittest

from jobs import BENCH, BIN, MODEST, TESSERA, JobTest, wait_until


class Start(JobTest):
    def test_the_shared_session_folder_is_not_needed(self) -> None:
        # Another process that ends could remove it at any moment.
        host = socket.gethostname()
        in_the_way = {f"ompi.{name}.{os.geteuid()}" for name in (host, host.partition(".")[0])}
        for command in (
            [TESSERA, "det", "--generate", "spd:3", *MODEST],
            [BENCH, "chol", "--n", "30", *MODEST],
            [str(BIN / "example-interpolate")],  # the library starts MPI
        ):
            with self.subTest(command=command):
                temporary = self.folder()
                for name in in_the_way:
                    (temporary / name).touch()
                self.finish(["env", f"TMPDIR={temporary}", *command])
                wait_until(lambda at=temporary: set(os.listdir(at)) == in_the_way, "nothing is left")

    def test_a_failed_start_is_no_numerical_failure(self) -> None:
        job = self.finish(["env", "OMPI_MCA_pml=unknown", TESSERA, "info", "--json"], 3)
        self.assertIn("MPI could not start", json.loads(job.out)["error"]["message"])


if __name__ == "__main__":
    unittest.main()
