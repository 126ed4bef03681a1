"""Draws points, lines and boxes on squared paper, as SVG."""

import math
from collections.abc import Iterable, Mapping, Sequence
from html import escape

_SIDE, _MARGIN = 220, 24  # pixels
_INKS = ("#1d4ed8", "#b45309")
Point = Sequence[float]


def plane(
    low: float,
    high: float,
    *groups: Mapping[str, Point],
    lines: Iterable[Sequence[float]] = (),
    boxes: Mapping[str, Sequence[float]] | None = None,
    step: float = 1,
) -> str:
    """Draws the square from `low` to `high`, with up to two groups of named points: discs, then squares.

    A line is (a, b, c), for a x + b y + c = 0. A named box is (left, right, bottom, top). For example:
    `plane(0, 5, {"A": (1, 2)}, {"B": (4, 4)}, lines=[(1, 1, -5)])`.
    """
    scale = _SIDE / (high - low)

    def at(x: float, y: float) -> tuple[float, float]:
        return round((x - low) * scale, 1), round((high - y) * scale, 1)

    parts = []
    ticks = [low + step * i for i in range(round((high - low) / step) + 1)]
    for i, tick in enumerate(ticks):
        (x, y), ink = at(tick, tick), "#64748b" if tick == 0 else "#dbe1e8"
        parts.append(f'<path d="M{x} 0V{_SIDE}M0 {y}H{_SIDE}" stroke="{ink}"/>')
        if len(ticks) < 9 or i % 2 == 0:
            parts.append(f'<text x="{x}" y="{_SIDE + 17}" text-anchor="middle">{tick:g}</text>')
            parts.append(f'<text x="-7" y="{y + 4}" text-anchor="end">{tick:g}</text>')
    for a, b, c in lines:
        far, length = 2 * (abs(low) + abs(high)), math.hypot(a, b)
        a, b, c = a / length, b / length, c / length
        (x, y), (u, v) = (at(-a * c + side * b, -b * c - side * a) for side in (far, -far))
        line = f'<path d="M{x} {y}L{u} {v}" stroke="#1f2933" stroke-width="1.5"/>'
        parts.append(f'<svg width="{_SIDE}" height="{_SIDE}">{line}</svg>')  # which clips it
    for ink, (name, (left, right, bottom, top)) in zip(_INKS, (boxes or {}).items()):
        (x, y), (u, v) = at(left, top), at(right, bottom)
        parts.append(f'<path d="M{x} {y}H{u}V{v}H{x}Z" fill="{ink}" fill-opacity=".15" stroke="{ink}"/>')
        y = y + 13 if ink == _INKS[0] else v - 4
        parts.append(f'<text x="{x + 4}" y="{y}" fill="{ink}" font-weight="bold">{escape(name)}</text>')
    for ink, rounding, group in zip(_INKS, (4, 0), groups):
        for name, point in group.items():
            x, y = at(point[0], point[1])
            parts.append(f'<rect x="{x - 4}" y="{y - 4}" width="8" height="8" rx="{rounding}" fill="{ink}"/>')
            parts.append(f'<text x="{x + 6}" y="{y - 5}" fill="{ink}">{escape(name)}</text>')
    size = _SIDE + 2 * _MARGIN
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{size}" height="{size}" font-family="sans-serif" '
        f'font-size="11" viewBox="{-_MARGIN - 4} {4 - _MARGIN} {size} {size}">{"".join(parts)}</svg>'
    )
