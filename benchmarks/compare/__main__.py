"""Compares osc with the installed MPI libraries, which take turns on this machine's loopback.

Each figure is the best of the rounds, and a speed-up is osc against the fastest MPI in that case.
Use an idle machine. On a virtual one, two cores share a cache in some runs and not in others, so
before believing one figure, take it again with --case and --rounds 20.

settings:
  mapped     windows that the library allocates, on shared memory
  private    windows over the program's own memory, on shared memory
  tcp        windows over the program's own memory, on TCP
"""

import argparse
import signal
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from . import contestants, plots, tables
from .parts import PARTS, Run, runs_of
from .processes import SetupError
from .results import Results, write_csv
from .runner import Runner, show_progress

Item = TypeVar("Item")


def _count(limit: int) -> Callable[[str], int]:
    def read(word: str) -> int:
        if not word.strip().isdecimal() or not 1 <= int(word) <= limit:
            raise argparse.ArgumentTypeError(f"{word!r} is not a number from 1 to {limit}")
        return int(word)

    return read


def _one_of(names: list[str]) -> Callable[[str], str]:
    def read(word: str) -> str:
        if word.strip().lower() not in names:
            raise argparse.ArgumentTypeError(f"{word!r} is not one of {', '.join(names)}")
        return word.strip().lower()

    return read


def _list_of(read: Callable[[str], Item]) -> Callable[[str], list[Item]]:
    return lambda words: list(dict.fromkeys(map(read, words.lower().replace(",", " ").split())))


def _defaults(by_part: dict[str, tuple[int, ...]]) -> str:
    listed = [f"{name} ({','.join(map(str, own))})" for name, own in by_part.items() if own]
    return f"for these parts, with their defaults: {', '.join(listed)}"


def _arguments() -> argparse.Namespace:
    parts = "".join(f"\n  {part.name:13}{part.summary}" for part in PARTS.values())
    parser = argparse.ArgumentParser(
        prog="./dev bench",
        description=f"{__doc__}\nparts:{parts}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("parts", nargs="*", type=_one_of(list(PARTS)), metavar="PART", help="default: all")
    mpis = [mpi.name for mpi in contestants.known_mpis()]
    lists: list[tuple[str, Callable[[str], object], str]] = [
        ("--setting", _one_of(list(contestants.SETTINGS)), "such as mapped,tcp"),
        ("--ranks", _count(256), _defaults({part.name: part.ranks for part in PARTS.values()})),
        ("--scale", _count(100), _defaults({part.name: part.scales for part in PARTS.values()})),
        ("--case", str, "such as put8,gups"),
        ("--mpi", _one_of([*mpis, "none"]), f"none, or some of {', '.join(mpis)}"),
    ]
    for option, read, summary in lists:
        add(option, type=_list_of(read), action="extend", default=[], metavar="LIST", help=summary)
    add("--rounds", type=_count(1000), metavar="N", help="default: 3 for short parts, else 1")
    add("--timeout", type=_count(3600), default=15, metavar="S", help="for one case (default 15)")
    add(
        "--out",
        type=Path,
        default=Path("benchmarks/results"),
        metavar="DIR",
        help="for CSV and SVG",
    )
    add("--conda", action="store_true", help="first install conda-forge's Open MPI and MPICH")
    add("--mpi-only", action="store_true", help="leave osc out")
    return parser.parse_intermixed_args()


def _chosen_mpis(args: argparse.Namespace) -> list[contestants.Contestant]:
    if args.conda:
        contestants.install_conda_mpis()
    mpis = [mpi for mpi in contestants.installed_mpis() if not args.mpi or mpi.name in args.mpi]
    advice = "install mpich, libmpich-dev, openmpi-bin and libopenmpi-dev, or give --conda"
    if missing := set(args.mpi) - {"none", *(mpi.name for mpi in mpis)}:
        raise SetupError(f"not installed: {', '.join(sorted(missing))}; {advice}")
    if not mpis and args.mpi_only:
        raise SetupError(f"--mpi-only leaves nothing to run; {advice}")
    if not mpis and not args.mpi:
        print(f"No MPI was found, so osc runs alone. To compare, {advice}.")
    return mpis


def _check_cases(runner: Runner, runs: list[Run]) -> None:
    known = {
        c for r in runs for name in runner.entrants(r) for c in runner.known_cases(name, r.part)
    }
    if unknown := set(runner.only_cases) - known:
        names = ", ".join(sorted(unknown))
        raise SetupError(f"no such case: {names}; these parts have {', '.join(sorted(known))}")


def _compare(runner: Runner, runs: list[Run], rounds: int | None, out: Path) -> None:
    """Writes after every run, so that an interrupted comparison keeps what it has."""
    by_part: dict[str, list[Results]] = {}
    for number, run in enumerate(runs, 1):
        results = runner.measure(run, rounds or PARTS[run.part].rounds, f"[{number}/{len(runs)}]")
        if not results.values:
            continue
        print(tables.render(results), flush=True)
        so_far = by_part.setdefault(run.part, [])
        so_far.append(results)
        write_csv(out / f"{run.part}.csv", so_far)
        for name, chart in plots.charts(so_far):
            (out / name).write_text(chart)


def _main(args: argparse.Namespace) -> int:
    parts = [PARTS[name] for name in dict.fromkeys(args.parts or PARTS)]
    runs = [run for part in parts for run in runs_of(part, args.setting, args.ranks, args.scale)]
    mpis = _chosen_mpis(args)
    args.out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder, (args.out / "jobs.log").open("a") as log:
        ours = [] if args.mpi_only else contestants.osc_contestants(Path(folder))
        everyone = {contestant.name: contestant for contestant in ours + mpis}
        names = [mpi.name for mpi in mpis]
        runner = Runner(everyone, names, Path(folder), log, args.timeout, args.case)
        _check_cases(runner, runs)
        _compare(runner, runs, args.rounds, args.out)
    for name, failure in dict.fromkeys(runner.failures):
        print(f"{name}: {failure}")
    print(f"CSV files, SVG plots and each job's output (jobs.log) are in {args.out}")
    return int(
        any(name not in names for name, _ in runner.failures)
    )  # an MPI's failure is a result


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the running job is ended
    try:
        sys.exit(_main(_arguments()))
    except (SetupError, OSError) as error:
        show_progress("")
        sys.exit(f"bench: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
