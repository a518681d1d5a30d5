"""Small tables with known answers, for several fits and test sets."""

import csv
import io

import numpy as np

SLOPES = {"A": 1.0, "B": 2.0, 'C "*/\\é': -1.0}


def write(path, header, rows):
    with path.open("w", newline="", encoding="utf-8") as stream:
        csv.writer(stream).writerows([header, *rows])
    return path


def read(text):
    return list(csv.DictReader(io.StringIO(text)))


def plates(path, seed=0, rows=14):
    """On each plate “od, raw” is its slope times the dose and “mass” is 5 more, with noise of 0.05. D has one row."""
    rng = np.random.default_rng(seed)
    cells = [
        (plate, dose, *(slope * dose + np.array([0, 5]) + rng.normal(0, 0.05, 2)).round(4))
        for plate, slope in SLOPES.items()
        for dose in rng.uniform(0, 4, rows).round(3)
    ]
    return write(path, ("plate", "dose", "od, raw", "mass"), [*cells, ("D", 1, 1, 6)])
