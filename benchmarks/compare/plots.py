"""Results as charts: latency and bandwidth against size, and speed-up by case."""

from collections.abc import Iterator

from . import svg
from .contestants import OSC, OSC_RDMA, known_mpis
from .results import BANDWIDTH, LATENCY, Results

_MPI_COLOURS = ["#999999", "#e69f00", "#d55e00", "#cc79a7", "#009e73", "#8c6d31", "#bcbd22"]
COLOURS = dict(zip((mpi.name for mpi in known_mpis()), _MPI_COLOURS, strict=True))
COLOURS |= {OSC: "#0050b0", OSC_RDMA: "#56b4e9"}
BEHIND = "#d55e00"
CURVES_HEIGHT, BAR_PITCH = 300, 20

Curves = dict[str, list[tuple[int, float]]]  # contestant -> (bytes, value)


def _bytes(size: float) -> str:
    for unit, factor in (("MiB", 1 << 20), ("KiB", 1 << 10)):
        if size >= factor:
            return f"{size / factor:g} {unit}"
    return f"{size:g} B"


def _curves_panel(title: str, curves: Curves) -> list[str]:
    sizes, values = zip(*(point for points in curves.values() for point in points), strict=True)
    levels = svg.powers_around(min(values), max(values), 10)
    x = svg.LogAxis(min(sizes), max(sizes), 66, svg.PANEL_WIDTH - 24)
    y = svg.LogAxis(levels[0], levels[-1], CURVES_HEIGHT - 36, 32)
    shapes = [svg.text(x.start, 22, title, size=14)]
    for level in levels:
        shapes.append(svg.line([(x.start, y(level)), (x.end, y(level))]))
        shapes.append(svg.text(x.start - 6, y(level) + 4, f"{level:,.10g}", "end"))
    for size in svg.powers_around(x.low, x.high, 16):
        if x.low <= size <= x.high:
            shapes.append(svg.line([(x(size), y.start), (x(size), y.end)]))
            shapes.append(svg.text(x(size), y.start + 16, _bytes(size), "middle"))
    for name in sorted(curves, key=lambda name: name == OSC):  # osc on top
        points = [(x(size), y(value)) for size, value in curves[name]]
        shapes.append(svg.line(points, COLOURS[name], 3 if name == OSC else 1.4))
    return shapes


def _curves_by_operation(results: Results, unit: str) -> dict[str, Curves]:
    """Leaves out the operations that have only one size."""
    operations: dict[str, Curves] = {}
    for figure in sorted(results.values, key=lambda figure: figure.size):
        for name, value in results.values[figure].items():
            if figure.unit == unit and value > 0:
                curves = operations.setdefault(figure.name, {})
                curves.setdefault(name, []).append((figure.size, value))
    return {op: curves for op, curves in operations.items() if max(map(len, curves.values())) > 1}


def _against_size(results: Results) -> Iterator[tuple[str, str]]:
    legend = {name: COLOURS[name] for name in results.contestants}
    for metric, unit, better in (("latency", LATENCY, "lower"), ("bandwidth", BANDWIDTH, "higher")):
        operations = _curves_by_operation(results, unit)
        if panels := [_curves_panel(name, curves) for name, curves in operations.items()]:
            title = f"{results.run.setting}: {metric} in {unit} ({better} is better)"
            chart = svg.page(title, legend, panels, CURVES_HEIGHT, columns=2)
            yield f"{metric}-{results.run.setting}.svg", chart


def _bars_panel(results: Results, ticks: list[float]) -> list[str]:
    ratios = results.speed_ups()
    x = svg.LogAxis(ticks[0], ticks[-1], 130, svg.PANEL_WIDTH - 56)
    top, bottom = 32, 32 + len(ratios) * BAR_PITCH
    shapes = [svg.text(x.start, 22, str(results.run), size=14)]
    for tick in ticks[:: 1 + len(ticks) // 9]:
        shapes.append(svg.line([(x(tick), top), (x(tick), bottom)]))
        label = f"{tick:g}" if tick >= 1 else f"1/{1 / tick:g}"
        shapes.append(svg.text(x(tick), bottom + 16, label, "middle"))
    for index, (figure, ratio) in enumerate(ratios.items()):
        y = top + index * BAR_PITCH
        left, right = sorted((x(1), x(ratio)))
        colour = COLOURS[OSC] if ratio >= 1 else BEHIND
        shapes.append(svg.box(left, y + 3, right - left, BAR_PITCH - 6, colour))
        shapes.append(svg.text(x.start - 8, y + 14, figure.name, "end"))
        shapes.append(svg.text(right + 5, y + 14, f"{ratio:.2f}x"))
    return [*shapes, svg.line([(x(1), top), (x(1), bottom)], svg.INK)]


def _speed_ups(compared: list[Results]) -> tuple[str, str]:
    ratios = [ratio for results in compared for ratio in results.speed_ups().values()]
    ticks = svg.powers_around(min(*ratios, 0.5), max(*ratios, 2), 2)
    panels = [_bars_panel(results, ticks) for results in compared]
    height = 64 + BAR_PITCH * max(len(results.speed_ups()) for results in compared)
    part = compared[0].run.part
    title = f"{part}: osc's speed-up over the fastest MPI"
    return f"speed-up-{part}.svg", svg.page(title, {}, panels, height, 3 if len(panels) == 3 else 2)


def charts(all_results: list[Results]) -> Iterator[tuple[str, str]]:
    """File names and contents, for the runs of one part."""
    if all_results[0].run.part == "sizes":
        for results in all_results:
            yield from _against_size(results)
    elif compared := [results for results in all_results if results.speed_ups()]:
        yield _speed_ups(compared)
