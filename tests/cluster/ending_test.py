"""A host program's job ends, with the cause, when one of its ranks gives up."""

import unittest

from jobs import BIN, JobTest, on_ranks

HOST = str(BIN / "test-host")


class Ending(JobTest):
    def assert_ends(self, fault: str, cause: str) -> None:
        job = self.start(on_ranks(3, [HOST, fault]))
        self.assertNotEqual(job.wait(), 0)
        self.assertIn(cause, job.err)

    def test_a_rank_returns_from_main(self) -> None:
        self.assert_ends(
            "return-0", "rank 1 does not make: it has destroyed its context, or returned from main"
        )

    def test_a_rank_fails_while_the_others_are_in_the_hosts_own_collective(self) -> None:
        self.assert_ends("return-1", "rank 1 exits with status 1")

    def test_a_rank_throws(self) -> None:
        self.assert_ends("throw", "host: the mesh is broken")

    def test_a_rank_exits_or_finalizes_with_its_context_alive(self) -> None:
        for fault in "exit", "finalize":
            self.assert_ends(fault, "rank 1 does not make: it has exited, or finalized MPI")

    def test_a_rank_passes_a_null_handle_and_goes_on(self) -> None:
        self.assert_ends("null", "rank 1 does not make: it passed a null handle for the context")

    def test_ranks_that_fail_together_all_get_their_say(self) -> None:
        self.assert_ends("fail-together", "the last words of rank 0")

    def test_nothing_ends_a_job_whose_ranks_only_take_their_time(self) -> None:
        for harmless in "null-on-all", "outlast":
            self.assertEqual(self.finish(on_ranks(3, [HOST, harmless])).err, "")


if __name__ == "__main__":
    unittest.main()
