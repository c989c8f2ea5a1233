"""python -m tests.benchmarks.growth_plot: draw docs/scws-growth.svg from the records."""

from math import log2

from tests.benchmarks.layouts.induction import growth_points
from tests.benchmarks.records import ROOT, Records

FILE = ROOT / "docs/scws-growth.svg"
_PUBLISHED = 2.6
_LEFT, _RIGHT, _TOP, _BOTTOM = 50, 500, 40, 230


def drawn():
    points = growth_points(Records())
    sizes = [log2(point["tokens"]) for point in points]
    low, high = min(point["interval"][0] for point in points) // 5 * 5, 5

    def y(value):
        return round(_TOP + (_BOTTOM - _TOP) * (high - value) / (high - low))

    def text(x, y, words, anchor="middle"):
        return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{words}</text>'

    def rule(value, style):
        return f'<path d="M{_LEFT} {y(value)}H{_RIGHT}" {style}/>'

    shapes = [text(_LEFT, 20, "SCWS: topic vectors less global vectors, with 95% intervals", "start")]
    for value in range(int(low), high + 1, 5):
        shapes += [rule(value, f'stroke="{"#ddd" if value else "#555"}"'), text(_LEFT - 8, y(value) + 4, value, "end")]
    shapes.append(rule(_PUBLISHED, 'stroke="#b55" stroke-dasharray="5"'))
    shapes.append(text(_LEFT + 4, y(_PUBLISHED) - 4, f"the slides: +{_PUBLISHED}", "start"))
    for size, point in zip(sizes, points, strict=True):
        x = round(_LEFT + 30 + (_RIGHT - _LEFT - 60) * (size - sizes[0]) / (sizes[-1] - sizes[0]))
        shapes.append(f'<path d="M{x} {y(point["interval"][0])}V{y(point["interval"][1])}" stroke="#26a"/>')
        shapes.append(f'<circle cx="{x}" cy="{y(point["difference"])}" r="4" fill="#26a"/>')
        shapes.append(text(x, _BOTTOM + 18, f"{point['tokens'] / 1e6:.0f}M"))
    shapes.append(text((_LEFT + _RIGHT) // 2, _BOTTOM + 36, "tokens in the corpus"))
    opening = (
        '<svg xmlns="http://www.w3.org/2000/svg" width="520" height="280" font-family="sans-serif" font-size="12">'
    )
    return "\n".join([opening, '<rect width="520" height="280" fill="white"/>', *shapes, "</svg>\n"])


if __name__ == "__main__":
    FILE.write_text(drawn())
