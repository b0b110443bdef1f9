"""Draws speed ratios as a bar chart in SVG."""

import math
from collections.abc import Mapping, Sequence
from html import escape

WIDTH, HEIGHT = 960, 400
LEFT, RIGHT, TOP, BOTTOM = 50, 940, 90, 360
INK = "#24292f"
GRID = "#d8dee4"
MESH_COLOURS = ["#bcd7ee", "#8bb9df", "#5b98c9", "#3675ab"]
MEAN_COLOUR = "#d9531e"


def text(x: float, y: float, content: str, size: int = 13, anchor: str = "middle") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" font-size="{size}" text-anchor="{anchor}">{escape(content)}</text>'


def rectangle(x: float, y: float, width: float, height: float, colour: str) -> str:
    return f'<rect x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height:.1f}" fill="{colour}"/>'


def draw_chart(
    title: str, subtitle: str, groups: Sequence[str], rows: Mapping[str, Mapping[str, float]]
) -> str:
    """Each group has one bar for each row. The last row is the mean, which is highlighted and labelled."""
    highest = math.ceil(max(1, *(ratio for row in rows.values() for ratio in row.values())))
    group_width = (RIGHT - LEFT) / len(groups)
    bar_width = group_width / (len(rows) + 1.5)

    def height_of(ratio: float) -> float:
        return BOTTOM - (BOTTOM - TOP) * ratio / highest

    parts = [rectangle(0, 0, WIDTH, HEIGHT, "white")]
    parts += [text(LEFT, 26, title, 17, "start"), text(LEFT, 46, subtitle, 13, "start")]
    for tick in range(highest + 1):
        parts.append(rectangle(LEFT, height_of(tick), RIGHT - LEFT, 1, GRID))
        parts.append(text(LEFT - 8, height_of(tick) + 5, f"{tick}x", anchor="end"))
    parts += [text(LEFT + (i + 0.5) * group_width, BOTTOM + 22, group) for i, group in enumerate(groups)]

    for place, (name, row) in enumerate(rows.items()):
        is_mean = place == len(rows) - 1
        colour = MEAN_COLOUR if is_mean else MESH_COLOURS[place % len(MESH_COLOURS)]
        legend = LEFT + place * min(110, (RIGHT - LEFT) / len(rows))
        parts += [rectangle(legend, 60, 12, 12, colour), text(legend + 17, 71, name, anchor="start")]
        for group in (group for group in groups if group in row):
            x = LEFT + groups.index(group) * group_width + (place + 0.75) * bar_width
            y = height_of(row[group])
            parts.append(rectangle(x, y, bar_width - 1, BOTTOM - y, colour))
            if is_mean:
                parts.append(text(x, y - 5, f"{row[group]:.2f}", anchor="start"))
    parts.append(rectangle(LEFT, height_of(1), RIGHT - LEFT, 1.5, INK))

    frame = f'xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}"'
    return "\n".join([f'<svg {frame} font-family="sans-serif" fill="{INK}">', *parts, "</svg>\n"])
