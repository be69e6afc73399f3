"""The core results as an SVG bar chart."""

from .report import PURE_PEERS, against

LEFT, TOP, ROW, WIDTH = 130, 58, 38, 560
SERIES = {"decode": "#1f6fb2", "encode": "#e08a1e"}


def svg(results):
    leads = {operation: against(results, "core", operation, PURE_PEERS) for operation in SERIES}
    names = list(leads["decode"])
    scale = WIDTH / max(lead for series in leads.values() for lead in series.values())
    bottom = TOP + ROW * len(names)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{LEFT + WIDTH + 60}" '
        f'height="{bottom + 26}" font-family="sans-serif" font-size="12">',
        '<rect width="100%" height="100%" fill="white"/>',
        '<text x="12" y="22" font-size="15">Times faster than the fastest pure-Python peer</text>',
    ]
    for index, (operation, colour) in enumerate(SERIES.items()):
        x = LEFT + 90 * index
        parts.append(f'<rect x="{x}" y="34" width="12" height="12" fill="{colour}"/>')
        parts.append(f'<text x="{x + 17}" y="44">{operation}</text>')
        for row, name in enumerate(names):
            lead, y = leads[operation][name], TOP + ROW * row + 15 * index
            parts.append(
                f'<rect x="{LEFT}" y="{y}" width="{lead * scale:.0f}" height="14" fill="{colour}"/>'
            )
            parts.append(f'<text x="{LEFT + lead * scale + 5:.0f}" y="{y + 11}">{lead:.1f}x</text>')
    for row, name in enumerate(names):
        parts.append(
            f'<text x="{LEFT - 8}" y="{TOP + ROW * row + 19}" text-anchor="end">{name}</text>'
        )
    x = f"{LEFT + scale:.0f}"
    parts.append(f'<path d="M{x} {TOP - 4}V{bottom}" stroke="black" stroke-dasharray="3 3"/>')
    parts.append(f'<text x="{x}" y="{bottom + 15}" text-anchor="middle">the peer</text>')
    return "\n".join([*parts, "</svg>\n"])
