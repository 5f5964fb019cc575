"""The parts of the comparison, and the runs that each is made of."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

from .contestants import FLOOR, OSC, OSC_RDMA, SETTINGS


@dataclass(frozen=True)
class Part:
    name: str  # also the benchmark program's command
    summary: str
    rounds: int
    ours: tuple[str, ...] = (OSC,)
    against_mpi: bool = True
    settings: tuple[str, ...] = tuple(SETTINGS)
    ranks: tuple[int, ...] = ()  # none: always 2, whatever is asked
    scales: tuple[int, ...] = ()  # none: always 1


PARTS = {
    part.name: part
    for part in (
        Part("scenarios", "16 patterns of access, and the machine's floor", 3, (FLOOR, OSC)),
        Part("sizes", "latency, bandwidth and message rate against size", 1, (OSC, OSC_RDMA)),
        Part(
            "apps",
            "GUPS, halo, hash table, counter, lock and window creation",
            1,
            settings=("mapped", "tcp"),
            ranks=(2, 4, 8),
            scales=(1, 10),
        ),
        Part(
            "irregular",
            "histogram, search, gather and scaled tile: queues, lists and scales",
            1,
            settings=("mapped", "tcp"),
            ranks=(2, 4),
            scales=(1, 10),
        ),
        Part(
            "collectives",
            "barrier, reductions, broadcast, allgather and alltoall",
            3,
            settings=("mapped", "tcp"),
            ranks=(2,),
        ),
        Part("pingpong", "a notifying put against put, flush, flag, flush", 3),
        Part(
            "progress",
            "osc alone: start-up, memory, a computing target, CPU use at rest",
            1,
            against_mpi=False,
            ranks=(2, 8),
        ),
    )
}


@dataclass(frozen=True)
class Run:
    """One job that every contestant does."""

    part: str
    setting: str
    ranks: int
    scale: int

    def __str__(self) -> str:
        scale = f", scale {self.scale}" if PARTS[self.part].scales else ""
        return f"{self.setting}, {self.ranks} ranks{scale}"


def runs_of(
    part: Part, settings: Sequence[str], ranks: Sequence[int], scales: Sequence[int]
) -> list[Run]:
    """An empty choice means the part's own."""
    choices = itertools.product(
        settings or part.settings,
        (ranks or part.ranks) if part.ranks else [2],
        (scales or part.scales) if part.scales else [1],
    )
    return [Run(part.name, *choice) for choice in choices]
