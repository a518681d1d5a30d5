"""A report as one HTML file that fetches nothing and runs nothing."""

import itertools
from base64 import b64encode
from collections.abc import Callable
from html import escape

from svr_lab.engine.figures.figure import Figure
from svr_lab.engine.progress import Progress
from svr_lab.engine.storage.figures.files import FigureSize, render_figure
from svr_lab.engine.storage.plain_text import one_line
from svr_lab.engine.storage.report.blocks import (
    Block,
    Bullets,
    Command,
    Gallery,
    Grid,
    Paragraph,
    Picture,
    Report,
    Section,
)

STYLE = """
body { max-width: 50rem; margin: 2.5rem auto; padding: 0 1.2rem; color: #24292f; background: #fff;
       font: 1rem/1.55 system-ui, "Segoe UI", "DejaVu Sans", sans-serif; overflow-wrap: break-word; }
h1 { font-size: 1.7rem; line-height: 1.25; margin-bottom: 0.2rem; }
h2 { font-size: 1.2rem; margin-top: 2.2rem; padding-bottom: 0.2rem; border-bottom: 2px solid #0072b2;
     break-after: avoid; }
header p, figcaption { color: #57606a; font-size: 0.9rem; margin-top: 0; }
.grid { overflow-x: auto; margin: 1rem 0; }
table { border-collapse: collapse; width: 100%; font-size: 0.92rem; font-variant-numeric: tabular-nums; }
th, td { text-align: left; vertical-align: top; padding: 0.3rem 1rem 0.3rem 0; border-bottom: 1px solid #d8dee4; }
th { border-bottom-color: #24292f; white-space: nowrap; }
figure { margin: 1.5rem 0; break-inside: avoid; }
img { width: 100%; }
.across-2 img { width: 50%; }
.across-3 img { width: 33.3%; }
pre { padding: 0.7rem 1rem; background: #f3f5f7; border-radius: 4px; white-space: pre-wrap; user-select: all; }
@media print { body { margin: 0; font-size: 10pt; } }
"""


def html_bytes(report: Report, progress: Progress) -> bytes:
    plots, drawn = sum(map(_plots_in, report.blocks)), itertools.count()

    def image(figure: Figure, size: FigureSize) -> str:
        progress.report(next(drawn) / plots, "Drawing the report")
        return _image(figure, size)

    body = "\n".join(_markup(block, image) for block in report.blocks)
    return f"""<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
{_element("title", report.title)}
<style>{STYLE}</style>
</head>
<body>
<header>{_element("h1", report.title)}{_element("p", report.subtitle)}</header>
<main>
{body}
</main>
</body>
</html>
""".encode()


def _element(tag: str, text: str) -> str:
    return f"<{tag}>{escape(one_line(text), quote=False)}</{tag}>"


def _row(tag: str, cells: tuple[str, ...]) -> str:
    return "<tr>" + "".join(_element(tag, cell) for cell in cells) + "</tr>\n"


def _plots_in(block: Block) -> int:
    return len(block.figures) if isinstance(block, Gallery) else isinstance(block, Picture)


def _markup(block: Block, image: Callable[[Figure, FigureSize], str]) -> str:
    match block:
        case Section():
            return _element("h2", block.text)
        case Paragraph():
            return _element("p", block.text)
        case Command():
            return _element("pre", block.text)
        case Bullets():
            return "<ul>" + "".join(_element("li", item) for item in block.items) + "</ul>"
        case Grid():
            rows = _row("th", block.header) + "".join(_row("td", row) for row in block.rows)
            return f'<div class="grid"><table>\n{rows}</table></div>'
        case Picture():
            plot = image(block.figure, FigureSize(height=block.height, font=8))
            return f"<figure>{plot}{_element('figcaption', block.caption)}</figure>"
        case Gallery():
            size = FigureSize(FigureSize.width / block.across, block.height, font=7)
            images = "".join(image(figure, size) for figure in block.figures)
            return f'<figure class="across-{block.across}">{images}{_element("figcaption", block.caption)}</figure>'


def _image(figure: Figure, size: FigureSize) -> str:
    described = escape(one_line(f"Plot of {figure.y.label or 'inputs'} against {figure.x.label}"))
    image = b64encode(render_figure(figure, "svg", size)).decode()
    return f'<img alt="{described}" src="data:image/svg+xml;base64,{image}">'
