"""The compiled path gives what the plain one gives."""

import numpy as np
import pytest

from svr_lab.engine.data.reading import delimited, lines, read_source, read_text, scanning
from svr_lab.engine.errors import Stopped
from svr_lab.engine.progress import Progress


@pytest.fixture
def scanned(monkeypatch):
    """Makes blocks small, and lists for each whether the scanner took it."""
    taken, scan = [], scanning.scan

    def watched(*given):
        found = scan(*given)
        taken.append(found >= 0)
        return found

    monkeypatch.setattr(lines, "BLOCK_LENGTH", 2000)
    monkeypatch.setattr(delimited, "_SHORTEST_TO_SCAN", 0)
    monkeypatch.setattr(scanning, "scan", watched)
    return taken


@pytest.mark.parametrize("spelling", ["{!r}", "{:.18e}", "{:.6g}", "{:.24e}"])
def test_numbers_are_rounded_exactly_as_python_does(scanned, spelling):
    rng = np.random.default_rng(0)
    numbers = rng.normal(size=8000) * 10.0 ** np.where(rng.random(8000) < 0.5, 0, rng.integers(-320, 300, 8000))
    cells = [spelling.format(number) for number in numbers.tolist()]
    cells[4000:4006] = ["9007199254740993", "1e23", "8.5e-323", "-0", "1e999", "9999999999999999999"]
    table = read_text("x,y\n" + "".join(f"1,{cell}\n" for cell in cells))
    assert all(scanned) and scanned
    assert table.column("y").values.tolist() == [float(cell) for cell in cells]


@pytest.mark.parametrize(("separator", "mark"), [(",", "."), (";", ","), ("\t", ","), ("  ", "."), (", ", ".")])
def test_untidy_rows_read_the_same_either_way(scanned, monkeypatch, separator, mark):
    rng = np.random.default_rng(1)
    rows = [
        [
            f"2021-03-{day % 28 + 1:02}",
            "Zürich" if day % 3 else '"a b"',
            f"{rng.normal():.4f}".replace(".", mark),
            str(day),
        ]
        for day in range(3000)
    ]
    for row, cell in zip(
        range(400, 3000, 200), ["", "NA", "oops", "−1", '"7"', "1e", "1-", '"a""b"', "+", "5 "], strict=False
    ):
        rows[row][2] = cell
    text_lines = [separator.join(row) for row in [["day", "site", "y", "n"], *rows]]
    text_lines[2500:2500] = ["", "# pause", text_lines[0], separator.join("12345")]
    text = "\r\n".join([*text_lines, separator.join(["Total", "all", "1", "2"])])
    fast = read_source(text)
    assert 0.7 < np.mean(scanned) < 1
    monkeypatch.setattr(delimited, "_SHORTEST_TO_SCAN", 10**9)
    plain = read_source(text)
    assert (fast.left_out, fast.table.notes) == (plain.left_out, plain.table.notes)
    for ours, theirs in zip(fast.table.columns, plain.table.columns, strict=True):
        assert ours.heading == theirs.heading
        np.testing.assert_array_equal(ours.values, theirs.values)


def test_progress_rises_and_stop_ends_the_reading(scanned):
    text, seen = "x,y\n" + "1.5,2.5\n" * 5000, []
    read_text(text, progress=Progress(lambda done, _: seen.append(done)))
    assert seen == sorted(seen) and len(seen) > 10 and seen[-1] == 1
    progress = Progress(lambda done, _: done > 0.3 and progress.stop())
    with pytest.raises(Stopped):
        read_text(text, progress=progress)
