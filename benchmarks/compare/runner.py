"""Builds the programs, and has the contestants take turns at each run."""

import re
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import TextIO

from . import processes
from .contestants import (
    FLOOR,
    SETTINGS,
    Contestant,
    Words,
    build_benchmark,
    build_floor,
)
from .parts import PARTS, Run
from .results import Results


def show_progress(text: str) -> None:
    """One line that overwrites itself on a terminal, and a line each in a log."""
    if sys.stderr.isatty():
        print(f"\r\033[K{text}", end="", file=sys.stderr, flush=True)
    elif text:
        print(text, file=sys.stderr, flush=True)


def listed_cases(usage: str) -> dict[str, list[str]]:
    """Each command's cases, from the benchmark program's --help."""
    listings = re.findall(r"^(\w+): .*\n((?:  \w[\w ]*\n)+)", usage, re.MULTILINE)
    return {command: names.split() for command, names in listings}


@dataclass
class Runner:
    contestants: dict[str, Contestant]
    mpis: list[str]
    scratch: Path
    log: TextIO
    timeout: float
    only_cases: list[str]
    failures: list[tuple[str, str]] = field(default_factory=list)  # contestant, what happened
    _programs: dict[Words, Path] = field(default_factory=dict)
    _cases: dict[Path, dict[str, list[str]]] = field(default_factory=dict)

    def program(self, name: str) -> Path:
        key = (FLOOR,) if name == FLOOR else self.contestants[name].compiler
        if key not in self._programs:
            show_progress(f"Building for {name}")
            path = self.scratch / f"bench-{name}"
            if name == FLOOR:
                build_floor(path)
            else:
                build_benchmark(self.contestants[name], path)
            self._programs[key] = path
        return self._programs[key]

    def known_cases(self, name: str, part: str) -> list[str]:
        if name == FLOOR:  # it does the same scenarios as the others
            name = next(iter(self.contestants))
        program = self.program(name)
        if program not in self._cases:
            launch = [*processes.loopback_only(), *self.contestants[name].launch("shm", 1)]
            self._cases[program] = listed_cases(processes.require([*launch, str(program)], 60))
        return self._cases[program].get(part, [])

    def entrants(self, run: Run) -> list[str]:
        part, carrier = PARTS[run.part], SETTINGS[run.setting].carrier
        names = [*(self.mpis if part.against_mpi else []), *part.ours]
        present = [name for name, c in self.contestants.items() if carrier in c.carriers]
        return [name for name in names if name == FLOOR or name in present]

    def _job(self, name: str, run: Run, cases: list[str]) -> processes.Outcome:
        setting, program = SETTINGS[run.setting], str(self.program(name))
        env = {"UCX_TLS": "tcp,self"} if setting.carrier == "tcp" else {}
        if name == FLOOR:
            command = [program, setting.carrier, *cases]
        else:
            contestant = self.contestants[name]
            command = [*contestant.launch(setting.carrier, run.ranks), program, run.part]
            command += ["--window", setting.window, "--scale", str(run.scale), *cases]
            env.update(contestant.env)
        outcome = processes.run([*processes.loopback_only(), *command], self.timeout, env)
        words = [*(f"{key}={value}" for key, value in env.items()), *command]
        print(
            "$", *words, f"\n{outcome.output}status: {outcome.status}\n", file=self.log, flush=True
        )
        return outcome

    def _take_turn(self, name: str, results: Results, cases: list[str]) -> None:
        """A case that crashes or hangs is noted and taken out of `cases`; the later ones go on."""
        waiting = list(cases)
        while waiting:
            outcome = self._job(name, results.run, waiting)
            results.add(name, outcome.output)
            if outcome.status == 0:
                return
            where = f"{results.run.part} ({results.run})"
            wrong = re.findall(r"^(\w+) +WRONG$", outcome.output, re.MULTILINE)
            self.failures += [(name, f"{where}: {case} gave a wrong result") for case in wrong]
            how = "timed out" if outcome.status is None else f"ended with status {outcome.status}"
            if processes.DONE in outcome.output:
                self.failures += [] if wrong else [(name, f"{where}: the shutdown {how}")]
                return
            begun = re.findall(r"^# Case: (\w+)$", outcome.output, re.MULTILINE)
            self.failures.append((name, f"{where}: {begun[-1] if begun else 'the start'} {how}"))
            if not begun:
                cases.clear()
                return
            cases.remove(begun[-1])
            waiting = waiting[waiting.index(begun[-1]) + 1 :]

    def measure(self, run: Run, rounds: int, label: str) -> Results:
        results = Results(run, self.entrants(run))
        cases = {
            name: [
                case
                for case in self.known_cases(name, run.part)
                if not self.only_cases or case in self.only_cases
            ]
            for name in results.contestants
        }
        for number in range(1, rounds + 1):
            for name in results.contestants:
                show_progress(f"{label} {run.part} ({run}), round {number} of {rounds}: {name}")
                self._take_turn(name, results, cases[name])
        show_progress("")
        results.sort([c for name in cases for c in self.known_cases(name, run.part)])
        return results
