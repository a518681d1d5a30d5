"""The opening lines from which a text's layout is worked out."""

from collections import Counter

from svr_lab.engine.data.reading.lines import Block

_ROWS_WANTED = 200
_LENGTH_WANTED = 30_000
_FEWEST_ROWS = 12
_MOST_LINES = 5_000
_MOST_LENGTH = 1_000_000


def sample_lines(blocks: list[Block], first_line: int) -> list[str]:
    """From `first_line` until enough lines resemble those in the middle of the text, however long the preamble."""
    middle = blocks[len(blocks) // 2].lines()
    probes = middle[len(middle) // 2 :: len(middle) // 40 + 1]
    outlines = Counter(map(_outline, probes))
    typical = {outline for outline, seen in outlines.items() if 5 * seen >= len(probes)}
    if len(blocks) == 1 and len(blocks[0].data) <= _LENGTH_WANTED:
        return blocks[0].from_line(first_line).lines()[:_MOST_LINES]
    lines: list[str] = []
    rows = length = length_of_rows = 0
    for block in blocks:
        for line in block.from_line(first_line).lines():
            lines.append(line)
            length += len(line)
            if _outline(line) in typical or not typical:
                rows, length_of_rows = rows + 1, length_of_rows + len(line)
            enough = rows >= _ROWS_WANTED or (length_of_rows > _LENGTH_WANTED and rows >= _FEWEST_ROWS)
            if enough or len(lines) >= _MOST_LINES or (length > _MOST_LENGTH and len(lines) > 2):
                return lines
    return lines


def _outline(line: str) -> tuple[int, ...]:
    """Roughly how many cells a line has, and whether digits are common in it."""
    marks = line.count("\t") + line.count(";") + line.count("|") or line.count(",") or len(line.split())
    return marks, 5 * sum(map(line.count, "0123456789")) > len(line)
