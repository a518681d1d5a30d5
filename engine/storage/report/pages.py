"""A report as A4 pages, with selectable text and vector plots. Lengths are in points from the top left corner."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, pairwise

from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure as Sheet
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D

from svr_lab.engine.figures.figure import Figure
from svr_lab.engine.figures.palette import LIGHT
from svr_lab.engine.progress import Progress
from svr_lab.engine.storage.figures.drawing import draw
from svr_lab.engine.storage.figures.files import METADATA, MM_PER_INCH
from svr_lab.engine.storage.figures.style import POINTS_PER_INCH, house_style, new_sheet, text_width, wrapped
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

PAGE_WIDTH, PAGE_HEIGHT, MARGIN = 595.3, 841.9, 56.7
WIDTH = PAGE_WIDTH - 2 * MARGIN
LEADING, CELL_GAP, MOST_CELL_LINES = 1.45, 10, 6
FEWEST_ROWS_TOGETHER, MOST_LINES_TOGETHER, LEAST_FILL = 4, 25, 0.25
INK, GREY, FAINT = LIGHT["ink"], "#57606a", "#d8dee4"


@dataclass(frozen=True)
class Strip:
    """A slice across the page that is never split. Each text has its indent, baseline and words."""

    height: float
    texts: tuple[tuple[float, float, str], ...] = ()
    font: FontProperties | None = None
    colour: str = INK
    rule: str = ""
    figures: tuple[Figure | None, ...] = ()
    stays_with_next: bool = False


def pdf_bytes(report: Report, progress: Progress) -> bytes:
    content = io.BytesIO()
    metadata = {**METADATA["pdf"], "Title": one_line(report.title)}
    with house_style(8), PdfPages(content, metadata=metadata) as document:
        strips = [
            *_lines(report.title, FontProperties(size=16, weight="bold")),
            *_lines(report.subtitle, FontProperties(size=8.5), GREY),
            Strip(8),
            *(strip for block in report.blocks for strip in _strips(block)),
        ]
        pages = _paginated(strips)
        for done, page in enumerate(pages):
            progress.report(done / len(pages), "Drawing the report")
            document.savefig(_sheet(page, f"{done + 1} of {len(pages)}"), dpi=200)
    return content.getvalue()


def _lines(text: str, font: FontProperties, colour: str = INK, indent: float = 0, stay: bool = False) -> list[Strip]:
    size = font.get_size_in_points()
    lines = wrapped(text, WIDTH - indent, font)
    stay &= len(lines) <= MOST_LINES_TOGETHER
    return [Strip(LEADING * size, ((indent, size, line),), font, colour, stays_with_next=stay) for line in lines]


def _strips(block: Block) -> Iterator[Strip]:
    body = FontProperties(size=9)
    match block:
        case Section():
            yield Strip(8)
            yield from _lines(block.text, FontProperties(size=11.5, weight="bold"), stay=True)
            yield Strip(1, rule=LIGHT["blue"], stays_with_next=True)
        case Paragraph():
            yield from _lines(block.text, body, stay=True)
        case Command():
            # On one line, in smaller type if need be, so that it can be copied whole.
            text, font = one_line(block.text), FontProperties(family=["DejaVu Sans Mono", *body.get_family()], size=9)
            font.set_size(min(9, 9 * (WIDTH - 12) / text_width(text, font)))
            yield Strip(13, ((12, 9, text),), font)
        case Bullets():
            for item in block.items:
                yield Strip(0, ((3, 9, "•"),), body, stays_with_next=True)
                yield from _lines(item, body, indent=12, stay=True)
                yield Strip(0)
        case Grid():
            yield from _grid(block)
        case Picture():
            yield Strip(block.height / MM_PER_INCH * POINTS_PER_INCH, figures=(block.figure,), stays_with_next=True)
            yield Strip(4, stays_with_next=True)
            yield from _lines(block.caption, FontProperties(size=8), GREY, stay=True)
        case Gallery():
            cells = (*block.figures, *[None] * (-len(block.figures) % block.across))
            for first in range(0, len(cells), block.across):
                row, last = cells[first : first + block.across], first + block.across == len(cells)
                yield Strip(block.height / MM_PER_INCH * POINTS_PER_INCH, figures=row, stays_with_next=last)
            yield from _lines(block.caption, FontProperties(size=8), GREY, stay=True)
    introduces = isinstance(block, Section) or (isinstance(block, Paragraph) and block.text.endswith(":"))
    yield Strip(7, stays_with_next=introduces)


def _grid(grid: Grid) -> Iterator[Strip]:
    plain, bold = FontProperties(size=8), FontProperties(size=8, weight="bold")
    wanted = [
        CELL_GAP + 1 + max([text_width(title, bold), *(text_width(one_line(cell[:200]), plain) for cell in cells)])
        for title, *cells in zip(grid.header, *grid.rows, strict=True)
    ]
    widths = _shared_out(wanted)
    for place, row in enumerate((grid.header, *grid.rows)):
        font = plain if place else bold
        texts = tuple(
            (indent, 11 + 11 * number, line)
            for cell, width, indent in zip(row, widths, accumulate(widths, initial=0), strict=False)
            for number, line in enumerate(wrapped(cell, width - CELL_GAP, font)[:MOST_CELL_LINES])
        )
        height = 4.5 + max((baseline for _, baseline, _ in texts), default=11)
        near_an_end = not FEWEST_ROWS_TOGETHER <= place <= len(grid.rows) - FEWEST_ROWS_TOGETHER
        yield Strip(height, texts, font, rule=FAINT if place else INK, stays_with_next=near_an_end)


def _shared_out(wanted: list[float]) -> list[float]:
    """Column widths that fill the page. When room is short, only the widest columns give way."""
    widths, room = list(wanted), WIDTH
    for done, column in enumerate(sorted(range(len(wanted)), key=wanted.__getitem__)):
        widths[column] = min(wanted[column], room / (len(wanted) - done))
        room -= widths[column]
    return [width + room / len(widths) for width in widths]


def _paginated(strips: list[Strip]) -> list[list[Strip]]:
    room = PAGE_HEIGHT - 2 * MARGIN
    pages: list[list[list[Strip]]] = [[]]
    group: list[Strip] = []
    for strip in strips:
        group.append(strip)
        if strip.stays_with_next:
            continue
        is_blank = not any(each.texts or each.figures for each in group)
        if not is_blank and _height([*pages[-1], group]) > room:
            pages.append([])
        pages[-1].append(group)
        group = []
    # A last page with only a few lines takes some from the one before.
    while len(pages) > 1 and _height(pages[-1]) < LEAST_FILL * room and _height([pages[-2][-1], *pages[-1]]) <= room:
        pages[-1].insert(0, pages[-2].pop())
    return [[strip for group in page for strip in group] for page in pages]


def _height(groups: list[list[Strip]]) -> float:
    return sum(strip.height for group in groups for strip in group)


def _sheet(strips: list[Strip], page_number: str) -> Sheet:
    sheet = new_sheet((PAGE_WIDTH / POINTS_PER_INCH, PAGE_HEIGHT / POINTS_PER_INCH))
    tops = list(accumulate((strip.height for strip in strips), initial=MARGIN))
    plots = []
    for strip, (top, bottom) in zip(strips, pairwise(tops), strict=True):
        for indent, baseline, text in strip.texts:
            place = (MARGIN + indent) / PAGE_WIDTH, 1 - (top + baseline) / PAGE_HEIGHT
            sheet.text(*place, text, fontproperties=strip.font, color=strip.colour)
        if strip.rule:
            across = [MARGIN / PAGE_WIDTH, 1 - MARGIN / PAGE_WIDTH]
            sheet.add_artist(Line2D(across, [1 - bottom / PAGE_HEIGHT] * 2, color=strip.rule, linewidth=0.6))
        if strip.figures:
            plots.append((strip.figures, top, bottom))
    sheet.text(0.5, 0.035, page_number, color=GREY, horizontalalignment="center")
    if plots:
        # Every other row of this grid is a plot. The rest stay empty, behind the text.
        cuts = [0, *(edge for _, *edges in plots for edge in edges), PAGE_HEIGHT]
        heights = [below - above for above, below in pairwise(cuts)]
        grid = sheet.add_gridspec(len(heights), 3, height_ratios=heights, width_ratios=[MARGIN, WIDTH, MARGIN])
        for number, (figures, _, _) in enumerate(plots):
            row = sheet.add_subfigure(grid[2 * number + 1, 1])
            cells = row.subfigures(1, len(figures), squeeze=False)[0] if len(figures) > 1 else [row]
            for figure, cell in zip(figures, cells, strict=True):
                if figure:
                    draw(figure, cell)
    return sheet
