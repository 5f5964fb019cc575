"""Just enough SVG for a grid of charts with logarithmic axes."""

import math
from dataclasses import dataclass
from html import escape

PANEL_WIDTH = 480
GRID, INK = "#dddddd", "#222222"


@dataclass(frozen=True)
class LogAxis:
    low: float
    high: float
    start: float  # where `low` is drawn
    end: float

    def __call__(self, value: float) -> float:
        share = math.log(value / self.low) / math.log(self.high / self.low)
        return self.start + share * (self.end - self.start)


def powers_around(low: float, high: float, base: int) -> list[float]:
    """Two or more powers of `base`, from one at or below `low` to one at or above `high`."""
    first = math.floor(math.log(low, base) + 1e-9)
    last = max(first + 1, math.ceil(math.log(high, base) - 1e-9))
    return [float(base) ** exponent for exponent in range(first, last + 1)]


def text(x: float, y: float, words: str, anchor: str = "start", size: int = 12) -> str:
    place = f'x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}"'
    return f'<text {place} font-size="{size}" fill="{INK}">{escape(words)}</text>'


def line(points: list[tuple[float, float]], colour: str = GRID, width: float = 1) -> str:
    path = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
    return f'<polyline points="{path}" fill="none" stroke="{colour}" stroke-width="{width}"/>'


def box(x: float, y: float, width: float, height: float, colour: str) -> str:
    size = f'width="{width:.1f}" height="{height:.1f}"'
    return f'<rect x="{x:.1f}" y="{y:.1f}" {size} fill="{colour}"/>'


def page(
    title: str, legend: dict[str, str], panels: list[list[str]], panel_height: int, columns: int
) -> str:
    columns = min(columns, len(panels))
    width = columns * PANEL_WIDTH
    per_line = width // 105
    top = 44 + 18 * math.ceil(len(legend) / per_line)
    height = top + math.ceil(len(panels) / columns) * panel_height
    shapes = [box(0, 0, width, height, "white"), text(16, 26, title, size=17)]
    for index, (name, colour) in enumerate(legend.items()):
        x, y = 16 + index % per_line * 105, 50 + index // per_line * 18
        shapes += [box(x, y - 7, 16, 5, colour), text(x + 20, y, name)]
    for index, panel in enumerate(panels):
        x, y = index % columns * PANEL_WIDTH, top + index // columns * panel_height
        shapes += [f'<g transform="translate({x},{y})">', *panel, "</g>"]
    head = f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"'
    return "\n".join([f'{head} font-family="sans-serif">', *shapes, "</svg>\n"])
