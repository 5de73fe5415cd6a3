"""Runs ranks on two hosts that TCP alone connects.

The hosts are network namespaces with their own names, joined by a veth pair. They and every process in them
live in a process namespace that ends with this script, so nothing is left to clean up.
"""

import json
import math
import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from signal import SIGKILL
from typing import Any

from jobs import (
    BENCH,
    LONG_RUNS,
    MODEST,
    MPIEXEC,
    TESSERA,
    JobTest,
    is_running,
    require_or_skip,
    restart_in_namespaces,
    wait_until,
)

NETWORK = "192.0.2.0/24"  # reserved for documentation; the namespaces have no other route
ADDRESSES = {"alpha": "192.0.2.1", "beta": "192.0.2.2"}
REMOTE_SHELL = """#!/bin/sh
shift
exec nsenter --target {beta} --net --uts sh -c "$*"
"""


def make_hosts(folder: Path) -> list[str]:
    """Makes this process's namespaces `alpha`, and others `beta`. Returns the launcher that reaches both."""
    require_or_skip(["ip", "link", "add", "name", "alpha", "type", "veth", "peer", "name", "beta"])
    beta = subprocess.Popen(
        ["unshare", "--net", "--uts", "sh", "-c", "echo; exec sleep 1d"], stdout=subprocess.PIPE
    )
    assert beta.stdout is not None
    beta.stdout.readline()
    subprocess.run(["ip", "link", "set", "dev", "beta", "netns", str(beta.pid)], check=True)
    for (name, address), pid in zip(ADDRESSES.items(), (os.getpid(), beta.pid), strict=True):
        script = f"""hostname {name}
            ip address add {address}/24 dev {name}
            ip link set dev {name} up
            ip link set dev lo up"""
        subprocess.run(["nsenter", "--target", str(pid), "--net", "--uts", "sh", "-ec", script], check=True)

    shell = folder / "remote-shell"
    shell.write_text(REMOTE_SHELL.format(beta=beta.pid))
    shell.chmod(0o755)
    settings = {
        "plm": "rsh",
        "plm_rsh_agent": str(shell),
        "btl": "tcp,self",
        "btl_tcp_if_include": NETWORK,
        "oob_tcp_if_include": NETWORK,
        "orte_tmpdir_base": str(folder),
    }
    return [MPIEXEC, *(word for setting in settings.items() for word in ("--mca", *setting))]


def bytes_on_the_wire() -> int:
    """In both directions and with their headers, by the kernel's count."""
    link = json.loads(subprocess.check_output(["ip", "-json", "-stats", "link", "show", "dev", "alpha"]))[0]
    return link["stats64"]["tx"]["bytes"] + link["stats64"]["rx"]["bytes"]


class TwoHosts(JobTest):
    launcher: list[str]

    def spread(self, ranks_a_host: int, command: list[str]) -> list[str]:
        hosts = ",".join(f"{address}:{ranks_a_host}" for address in ADDRESSES.values())
        return [*self.launcher, "--host", hosts, "-n", str(2 * ranks_a_host), *command]

    def report(self, ranks_a_host: int, *command: str) -> dict[str, Any]:
        return json.loads(self.finish(self.spread(ranks_a_host, [*command, *MODEST, "--json"])).out)

    def test_info_sees_both(self) -> None:
        hosts = [rank["host"] for rank in self.report(2, TESSERA, "info")["resources"]]
        self.assertEqual(hosts, ["alpha", "alpha", "beta", "beta"])

    def test_the_check_finds_a_throttled_link_and_gives_flags_for_a_dry_run(self) -> None:
        throttle = [
            "tc",
            "qdisc",
            "add",
            "dev",
            "alpha",
            "root",
            "tbf",
            "rate",
            "40mbit",
            "burst",
            "16k",
            "limit",
            "4m",
        ]
        subprocess.run(throttle, check=True)
        self.addCleanup(subprocess.run, ["tc", "qdisc", "del", "dev", "alpha", "root"], check=True)
        report = self.report(2, TESSERA, "info", "--check")
        self.assertEqual(report["rates"]["ranks_per_node"], 2)
        self.assertLess(report["rates"]["network_rate"], 1.2 * 40e6 / 8)
        model = [
            BENCH,
            "lu",
            "--n",
            "999",
            "--grid",
            "2x2",
            "--dry-run",
            "--json",
            *report["dry_run_flags"].split(),
        ]
        for name, rate in json.loads(self.finish(model).out)["rates"].items():
            self.assertAlmostEqual(rate / report["rates"][name], 1, delta=0.01)

    def test_every_algorithm_passes_its_check(self) -> None:
        operations = "chol,lu,qr,ldl,solve,eig,svd,polar,bidiag,schur,fft,pivoted"
        results = self.report(2, BENCH, operations, "--n", "70", "--tile", "24", "--repeat", "1")["results"]
        self.assertEqual([result["operation"] for result in results], operations.split(","))
        for result in results:
            self.assertLess(result["residual"], 1e-12, result)

    def test_a_spectrum_matches_its_closed_form(self) -> None:
        n = 60
        found = self.report(1, TESSERA, "eig", "--generate", f"minij:{n}", "--tile", "16")["eigenvalues"]
        exact = sorted(0.25 / math.sin((2 * k + 1) * math.pi / (4 * n + 2)) ** 2 for k in range(n))
        for value, expected in zip(found, exact, strict=True):
            self.assertAlmostEqual(value, expected, delta=1e-13 * exact[-1])

    def test_the_wire_carries_the_bytes_that_are_reported(self) -> None:
        def measure(*command: str) -> tuple[int, int]:
            before = bytes_on_the_wire()
            return self.report(1, TESSERA, *command)["bytes_sent"], bytes_on_the_wire() - before

        _, to_start_a_job = measure("info")
        for command in ["lu"], ["qr"], ["svd", "--values-only"]:
            with self.subTest(command):
                reported, counted = measure(*command, "--generate", "random:768", "--tile", "128")
                counted -= to_start_a_job
                print(f"{command[0]}: {reported} bytes reported, {counted} on the wire")
                self.assertAlmostEqual(counted / reported, 1, delta=0.05)

    def test_a_rank_killed_on_the_other_host_ends_the_job(self) -> None:
        out = self.folder()
        noting_its_process = ["sh", "-c", 'echo "$(hostname) $$"; exec "$@"', "sh"]
        job = self.start(
            self.spread(1, [*noting_its_process, *LONG_RUNS["tessera"], "--trace", str(out / "t.json")])
        )
        wait_until(lambda: job.has_file_open_in(out) and "beta" in job.out, "the work has begun")
        processes = {host: int(pid) for host, pid in map(str.split, job.out.splitlines())}
        os.kill(processes["beta"], SIGKILL)
        self.assertNotEqual(job.wait(), 0)
        wait_until(lambda: not is_running(processes["alpha"]), "rank 0 has ended")
        self.assertRegex(job.out + job.err, "rank 1 .* signal 9")
        self.assertEqual(os.listdir(out), [])


if __name__ == "__main__":
    restart_in_namespaces("--net", "--uts", "--pid", "--mount-proc", "--kill-child")
    with tempfile.TemporaryDirectory(prefix="tessera-test-") as scratch:
        TwoHosts.launcher = make_hosts(Path(scratch))
        unittest.main()
