"""A put and its flush from rank 0 to rank 1, with osc_rma or mpi4py: prints name, bytes and ns."""

import importlib
import mmap
import sys
import timeit
from typing import Any

import numpy as np

LARGEST, SAMPLES = 1 << 20, 200


def measure(library: str, statement: str, win: Any) -> None:
    pages = np.frombuffer(mmap.mmap(-1, LARGEST, mmap.MAP_PRIVATE))  # aligned, as in put.c
    pages[:] = 1
    for size, repeats in (8, 2000), (LARGEST, 20):
        names = {"win": win, "data": pages[: size // pages.itemsize]}
        times = timeit.repeat(statement, number=repeats, repeat=SAMPLES, globals=names)
        print(library, size, f"{1e9 * min(times) / repeats:.1f}")


def with_osc() -> bool:
    import osc_rma as osc

    world = osc.init()
    win = world.allocate(LARGEST // 8)
    if world.rank == 0:
        with win.lock_all():
            measure("osc_rma", "win.put(1, 0, data); win.flush(1)", win)
    world.barrier()
    return world.rank == 0 or bool((win.array == 1).all())


def with_mpi4py() -> bool:
    mpi = importlib.import_module("mpi4py.MPI")
    world = mpi.COMM_WORLD
    win = mpi.Win.Allocate(LARGEST, 8, comm=world)
    if world.rank == 0:
        win.Lock_all()
        measure("mpi4py", "win.Put(data, 1); win.Flush(1)", win)
        win.Unlock_all()
    world.Barrier()
    return world.rank == 0 or bool((np.frombuffer(win.tomemory()) == 1).all())


if not {"osc_rma": with_osc, "mpi4py": with_mpi4py}[sys.argv[1]]():
    sys.exit("the data did not arrive")
