"""Data for the library's tests."""

import numpy as np
import pandas as pd
from scipy import sparse

from tests.engine.solvers.reference import wavy

NEW_ROWS = 40


def split(rows, inputs=4, seed=0):
    """Rows to fit, their targets, and new rows. Neither has mean 0 and variance 1, which could hide a slip."""
    x, y = wavy(rows + NEW_ROWS, inputs, seed=seed)
    x = 1.5 * x + 0.3
    return x[:rows], 2 * y[:rows] + 5, x[rows:]


def words(rows, columns, seed=0):
    """The same for sparse rows, in which a few columns are common and most are never used."""
    random, each = np.random.default_rng(seed), 12
    places = random.zipf(1.4, (rows + NEW_ROWS) * each) * 7919 % columns
    cells = np.repeat(np.arange(rows + NEW_ROWS, dtype=np.int32), each), places.astype(np.int32)
    x = sparse.csr_matrix((random.random(len(places)) / 2, cells), (rows + NEW_ROWS, columns))
    return x[:rows], x[:rows] @ random.normal(size=columns) + random.normal(0, 0.1, rows), x[rows:]


SITES = {"north": 0.0, "south": 2.0, "east": -1.0}
NOISE = 0.1


def harvests(rows, seed=0):
    """A data frame with a number, a text, a category of numbers, a truth value and a date, and its target."""
    random = np.random.default_rng(seed)
    days = random.integers(0, 365, rows)
    frame = pd.DataFrame(
        {
            "rain (mm)": random.uniform(0, 60, rows),
            "site": random.choice(list(SITES), rows),
            "seed": pd.Categorical(random.choice([7, 3, 12], rows)),
            "fed": random.random(rows) < 0.5,
            "sown": pd.Timestamp("2024-01-01") + pd.to_timedelta(days, "D"),
        }
    )
    signal = np.sin(frame["rain (mm)"] / 20) + frame.site.map(SITES) + (frame.seed == 7) + frame.fed / 2 + days / 365
    return frame, (signal + random.normal(0, NOISE, rows)).rename("yield")
