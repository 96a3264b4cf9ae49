"""Lays results out as plain text, as Markdown and as an SVG chart."""

import math
from xml.sax.saxutils import escape

# The first row holds the headings, and the first column the names.
Table = list[list[str]]


def text_table(table: Table) -> str:
    first, *rest = (max(map(len, column)) for column in zip(*table, strict=True))
    return "".join(
        name.ljust(first)
        + "".join(cell.rjust(width + 3) for cell, width in zip(cells, rest, strict=True))
        + "\n"
        for name, *cells in table
    )


def markdown_table(table: Table) -> str:
    headings, *rows = table
    rule = ["---", *["---:"] * (len(headings) - 1)]
    return "".join(f"| {' | '.join(row)} |\n" for row in [headings, rule, *rows])


def ratio_chart(title: str, ratios: dict[str, float]) -> str:
    """One bar for each ratio, from 1 on a logarithmic axis, so that a loss shows as clearly as a gain."""
    left, span, top, pitch = 130, 480, 44, 22
    low = math.floor(math.log2(min(0.5, *ratios.values())))
    high = math.ceil(math.log2(max(2.0, *ratios.values())))
    bottom = top + pitch * len(ratios)
    width, height = left + span + 60, bottom + 32

    def position(ratio: float) -> float:
        return round(left + span * (math.log2(ratio) - low) / (high - low), 1)

    def label(x: float, y: float, anchor: str, text: str) -> str:
        return f'<text x="{x:g}" y="{y:g}" text-anchor="{anchor}">{escape(text)}</text>'

    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"'
        ' font-family="sans-serif" font-size="13" fill="#222">',
        f'<rect width="{width}" height="{height}" fill="#fff"/>',
        label(width / 2, 24, "middle", title),
    ]
    for tick in (2.0**power for power in range(low, high + 1)):
        colour = "#222" if tick == 1 else "#ddd"
        parts.append(f'<path d="M{position(tick)} {top}V{bottom}" stroke="{colour}"/>')
        parts.append(label(position(tick), bottom + 18, "middle", f"{tick:g}x"))
    for row, (name, ratio) in enumerate(sorted(ratios.items(), key=lambda item: -item[1])):
        y = top + pitch * row
        start, end = sorted([position(1), position(ratio)])
        colour = "#2b6cb0" if ratio >= 1 else "#c05621"
        parts.append(f'<rect x="{start}" y="{y + 3}" width="{end - start:.1f}" height="16" fill="{colour}"/>')
        parts.append(label(left - 10, y + 16, "end", name))
        parts.append(label(end + 6, y + 16, "start", f"{ratio:.2f}"))
    return "\n".join([*parts, "</svg>\n"])
