"""The figures: reading them from a job's output, keeping the best, and comparing them."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from .contestants import FLOOR, OSC, OSC_RDMA
from .parts import Run

LATENCY, BANDWIDTH, RATE = "us", "MB/s", "messages/s"
_NUMBER = r" +(\d+(?:\.\d+)?)"


@dataclass(frozen=True)
class Figure:
    name: str
    unit: str
    size: int = 0  # in bytes, in the tables against size

    @property
    def more_is_better(self) -> bool:
        return self.unit in (BANDWIDTH, RATE)


def parse(output: str) -> Iterator[tuple[Figure, float]]:
    """Skips whatever else a launcher or a library prints, and rows that say WRONG."""
    operation = ""
    for line in output.splitlines():
        if heading := re.fullmatch(r"# Case: (\w+)", line):
            operation = heading[1]
        elif operation and (row := re.fullmatch(r"(\d+)" + 3 * _NUMBER, line)):
            for unit, value in zip((LATENCY, BANDWIDTH, RATE), row.groups()[1:], strict=True):
                yield Figure(operation, unit, int(row[1])), float(value)
        elif row := re.fullmatch(rf"(\w+){_NUMBER} (ns|us|ms|MiB|%)", line):
            yield Figure(row[1], row[3]), float(row[2])


@dataclass
class Results:
    """The best value over the rounds of one run, for each figure and contestant."""

    run: Run
    contestants: list[str]
    values: dict[Figure, dict[str, float]] = field(default_factory=dict)

    def add(self, contestant: str, output: str) -> None:
        for figure, value in parse(output):
            row = self.values.setdefault(figure, {})
            best = max if figure.more_is_better else min
            row[contestant] = best(value, row.get(contestant, value))

    def sort(self, names: list[str]) -> None:
        """Puts the figures in this order, if it names them all."""
        if all(figure.name in names for figure in self.values):
            order = sorted(self.values, key=lambda figure: names.index(figure.name))
            self.values = {figure: self.values[figure] for figure in order}

    def comparable(self, contestant: str, figure: Figure) -> bool:
        """False for a flush that returns in less than a round trip, before remote completion."""
        one_put = figure.name == "put8" or (figure.name, figure.unit) == ("put", LATENCY)
        return not (one_put and (self.run.setting, contestant) == ("tcp", "mpich5-ofi"))

    def speed_up(self, figure: Figure) -> float | None:
        """osc against the fastest MPI. What MPI has in place of a notification is a flag."""
        theirs = Figure(figure.name.replace("notify", "flag"), figure.unit, figure.size)
        rivals = [
            value
            for name, value in self.values.get(theirs, {}).items()
            if name not in (OSC, OSC_RDMA, FLOOR) and self.comparable(name, figure) and value > 0
        ]
        ours = self.values[figure].get(OSC)
        if not rivals or not ours:
            return None
        return ours / max(rivals) if figure.more_is_better else min(rivals) / ours

    def speed_ups(self) -> dict[Figure, float]:
        return {figure: ratio for figure in self.values if (ratio := self.speed_up(figure))}


def write_csv(path: Path, all_results: list[Results]) -> None:
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(
            [
                "setting",
                "ranks",
                "scale",
                "case",
                "bytes",
                "contestant",
                "value",
                "unit",
                "speed_up",
            ]
        )
        for results in all_results:
            run = results.run
            for figure, row in results.values.items():
                where = [run.setting, run.ranks, run.scale, figure.name, figure.size or ""]
                for name, value in row.items():
                    ratio = results.speed_up(figure) if name == OSC else None
                    writer.writerow([*where, name, value, figure.unit, ratio and round(ratio, 3)])
