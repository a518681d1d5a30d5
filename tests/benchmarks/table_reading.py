"""Reading a million rows, against pandas.read_csv, and refusing files past the limits.

python -m tests.benchmarks.table_reading
"""

import subprocess
import sys
import tempfile
import threading
import time
import zipfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from svr_lab.engine.data.reading import limits, read_table, read_text

ROWS = 1_000_000
REPEATS = 3
MEMORY_CAP = 1_000_000_000


def write_table(path, spelling, first=None):
    rows = [list(map(spelling.format, row)) for row in np.random.default_rng(0).normal(size=(ROWS // 10, 5)).tolist()]
    part = "".join(",".join([first(index) if first else row[0], *row[1:]]) + "\n" for index, row in enumerate(rows))
    path.write_text("a,b,c,d,y\n" + part * 10)


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def longest_wait(work):
    """How long the main thread is kept waiting while a worker reads."""
    worker = threading.Thread(target=work)
    waits = [seconds(worker.start)]
    while worker.is_alive():
        waits.append(seconds(partial(time.sleep, 0.001)))
    return max(waits)


def compare(path):
    for title, spelling, first in (
        ("6 digits", "{:.6g}", None),
        ("17 digits", "{!r}", None),
        ("with a category", "{:.6g}", lambda row: ("north", "south")[row % 2]),
        ("with a date", "{:.6g}", lambda row: str(np.datetime64(1_600_000_000 + row, "s"))),
    ):
        write_table(path, spelling, first)
        readers = (partial(read_table, path), partial(pd.read_csv, path))
        ours, theirs = np.min([[seconds(reader) for reader in readers] for _ in range(REPEATS)], axis=0)
        print(
            f"{title}, {path.stat().st_size / 1e6:.0f} MB: {ours:.2f} s, pandas {theirs:.2f} s, "
            f"ratio {ours / theirs:.2f}; longest wait of the main thread {1000 * longest_wait(readers[0]):.0f} ms"
        )


def files_past_the_limits(folder):
    with (folder / "size.csv").open("wb") as file:
        file.truncate(10 * limits.MAX_FILE_BYTES)
    (folder / "columns.csv").write_text(("1," * 100_000 + "1\n") * 100)
    (folder / "rows.csv").write_text("1,2\n" * 20_000_000)
    (folder / "features.libsvm").write_text("1 2000000000:1\n" * 100)
    with (
        zipfile.ZipFile(folder / "unpacked.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("xl/worksheets/sheet1.xml", "w") as sheet,
    ):
        for _ in range(limits.MAX_UNPACKED_BYTES // limits.MEGABYTE + 1):
            sheet.write(b" " * limits.MEGABYTE)
    return sorted(folder.iterdir())


def refuse(path):
    """Run the command line with its memory capped (Linux)."""
    import resource

    start = time.perf_counter()
    ended = subprocess.run(
        [sys.executable, "-m", "main", "inspect", str(path)],
        capture_output=True,
        text=True,
        preexec_fn=partial(resource.setrlimit, resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP)),
    )
    print(f"{path.name}: status {ended.returncode} in {time.perf_counter() - start:.2f} s: {ended.stderr.strip()}")


def main():
    read_text("x,y\n" + "1,2\n" * 100_000)  # loads the scanner
    with tempfile.TemporaryDirectory() as folder:
        compare(Path(folder) / "table.csv")
    with tempfile.TemporaryDirectory() as folder:
        for path in files_past_the_limits(Path(folder)):
            refuse(path)


if __name__ == "__main__":
    main()
