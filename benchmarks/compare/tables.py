"""Results as text tables."""

import statistics

from .contestants import FLOOR, OSC
from .results import BANDWIDTH, LATENCY, Figure, Results


def _number(value: float | None) -> str:
    if value is None:
        return "-"
    return f"{value:.0f}" if value >= 1000 else f"{value:#.4g}"


def _ratio(value: float | None) -> str:
    return "-" if value is None else f"{value:.2f}"


def _row(results: Results, figure: Figure) -> list[str]:
    values = results.values[figure]
    cells = [str(figure.size or figure.name), figure.unit]
    for name in results.contestants:
        mark = "*" if name in values and not results.comparable(name, figure) else ""
        cells.append(mark + _number(values.get(name)))
    cells.append(_ratio(results.speed_up(figure)))
    cells.append(_ratio(values[OSC] / values[FLOOR] if OSC in values and FLOOR in values else None))
    return cells


def _table(title: str, results: Results, figures: list[Figure]) -> str:
    heading = ["bytes" if figures[0].size else "case", "unit", *results.contestants]
    rows = [[*heading, "speed-up", "x floor"], *(_row(results, figure) for figure in figures)]
    columns = [
        column
        for index, column in enumerate(zip(*rows, strict=True))
        if index < len(heading) or set(column[1:]) != {"-"}
    ]
    padded = [
        [(str.rjust if index else str.ljust)(cell, max(map(len, column))) for cell in column]
        for index, column in enumerate(columns)
    ]
    lines = [title, *("  ".join(cells) for cells in zip(*padded, strict=True))]
    if any("*" in line for line in lines):
        lines.append("* The flush can return before the data has arrived, so this is not compared.")
    if ratios := [ratio for figure in figures if (ratio := results.speed_up(figure))]:
        lines.append(
            f"osc against the fastest MPI: {statistics.geometric_mean(ratios):.2f}x (geometric"
            f" mean), worst {min(ratios):.2f}x, ahead in {sum(r > 1 for r in ratios)}"
            f" of {len(ratios)}"
        )
    return "\n".join(lines) + "\n"


def render(results: Results) -> str:
    """One table, or against size one for each operation's latency and bandwidth."""
    groups: dict[str, list[Figure]] = {}
    for figure in results.values:
        metric = {LATENCY: "latency", BANDWIDTH: "bandwidth"}.get(figure.unit)
        if not figure.size:
            groups.setdefault(results.run.part, []).append(figure)
        elif metric:
            groups.setdefault(f"{figure.name} {metric}", []).append(figure)
    return "\n".join(
        _table(f"== {name}: {results.run}", results, figures) for name, figures in groups.items()
    )
