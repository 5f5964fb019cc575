"""How whole jobs start and end. Each test launches one."""

import subprocess
import sys
import unittest

OSCRUN = [sys.executable, "-m", "osc_rma"]
MPIRUN = ["mpirun.openmpi", "--allow-run-as-root", "--oversubscribe"]
PRELUDE = "import os, sys, osc_rma as osc\n"


def run(launcher: list[str], program: str) -> tuple[int, str]:
    command = [*launcher, "-n", "3", sys.executable, "-c", PRELUDE + program]
    job = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
    return job.returncode, job.stdout + job.stderr


class Jobs(unittest.TestCase):
    def test_an_uncaught_exception_ends_all_ranks(self) -> None:
        status, output = run(
            [*OSCRUN, "--keep-going"],
            "world = osc.init()\n"
            "with world.allocate(1) as win, win.fence():\n"
            "    1 / (world.rank - 1)",
        )
        self.assertEqual(status, 1)
        self.assertRegex(output, r"(?s)Traceback.*line 4.*ZeroDivisionError")

    def test_a_failing_exit_ends_all_ranks(self) -> None:
        program = "world = osc.init()\nsys.exit(7) if world.rank == 2 else world.barrier()"
        self.assertEqual(run(OSCRUN, program)[0], 7)

    def test_nothing_needs_freeing_and_arrays_last_to_the_end(self) -> None:
        program = (
            "import atexit\n"
            "atexit.register(lambda: os.write(1, b'%d\\n' % win.array.sum()))\n"
            "world = osc.init()\n"
            "world.allocate(1)\n"
            "win = osc.init().allocate(9)\n"
            "with win.fence():\n"
            "    win.accumulate(2 - world.rank, 8, 5)\n"
            "os.wait() if os.fork() else (atexit._clear(), sys.exit(3))"
        )
        self.assertEqual(run(OSCRUN, program), (0, "5\n" * 3))

    def test_windows_that_threads_made_in_any_order_are_freed(self) -> None:
        program = (
            "from threading import Thread\n"
            "world = osc.init(timeout=30)\n"
            "teams = [world.split(0), world.split(0)][:: -1 if world.rank else 1]\n"
            "for _ in range(40):\n"
            "    threads = [Thread(target=team.allocate, args=[1]) for team in teams]\n"
            "    [thread.start() for thread in threads]\n"
            "    [thread.join() for thread in threads]"
        )
        self.assertEqual(run(OSCRUN, program), (0, ""))

    def test_survivors_get_an_exception(self) -> None:
        program = (
            "world = osc.init()\n"
            "world.barrier()\n"
            "try:\n"
            "    os._exit(0) if world.rank == 1 else world.barrier()\n"
            "except osc.PeerFailedError:\n"
            "    os.write(1, b'survived')"
        )
        self.assertEqual(run([*OSCRUN, "--keep-going"], program)[1].count("survived"), 2)

    def test_it_starts_from_a_communicator(self) -> None:
        program = (
            "from mpi4py import MPI\n"
            "comm = MPI.COMM_WORLD.Split(MPI.COMM_WORLD.rank // 2, -MPI.COMM_WORLD.rank)\n"
            "team = osc.init(comm)\n"
            "assert team.allgather(os.getpid()).tolist() == comm.allgather(os.getpid())"
        )
        self.assertEqual(run(MPIRUN, program), (0, ""))

    def test_an_exception_does_not_wait_in_mpi(self) -> None:
        program = (
            "from mpi4py import MPI\n1 / osc.init(MPI.COMM_WORLD).rank\nMPI.COMM_WORLD.Barrier()"
        )
        status, output = run(MPIRUN, program)
        self.assertEqual(status, 1)
        self.assertIn("ZeroDivisionError", output)
