"""Small tables that between them bring up every page, offer and question of the window."""

import numpy as np

from tests.gui.driving import daily_load


def _text(header, rows):
    def cell(value):
        return value if isinstance(value, str) else f"{value:.4g}"

    return "\n".join(",".join(map(cell, row)) for row in (header, *rows))


def _plates(random):
    """Standards and unknowns on two plates."""
    samples = [*((f"S{dose}", dose, dose) for dose in (0, 1, 2, 4, 8, 16)), ("U1", "", 3), ("U2", "", 30)]
    rows = [
        (plate, name, given, dose / (4 + dose) + random.normal(0.1, 0.01))
        for plate in "AABB"
        for name, given, dose in samples
    ]
    return _text(("plate", "Sample", "dose", "OD"), rows)


def _side_by_side(random):
    """Replicates, and one unknown."""
    rows = [(dose, *random.normal(dose, 0.2, 3)) for dose in range(8)]
    return _text(("dose", "OD 1", "OD 2", "OD 3"), [*rows, ("", 3.1, 3.3, 3.2)])


def _spectra(random):
    fat, places = random.uniform(1, 9, 30), np.arange(900, 940, 2)
    spectra = np.outer(fat, np.exp(-(((places - 915) / 9) ** 2))) + random.normal(size=(30, 1))
    return _text((*(f"{place} nm" for place in places), "fat"), np.c_[random.normal(spectra, 0.01), fat])


def _mixes(random):
    """Gaps, limits, a category and two targets."""
    rows = [
        ("north" if row % 3 else "south", "" if row % 9 == 4 else a, "<0.1" if b < 0.1 else b, a - b, a * b)
        for row, (a, b) in enumerate(random.random((40, 2)))
    ]
    return _text(("site", "water", "ash", "slump", "strength"), rows)


def _two_tables(random):
    return "\n\n".join(_text(("x", name), [(x, random.normal(x)) for x in range(9)]) for name in ("mass", "heat"))


def write_all(folder):
    random = np.random.default_rng(0)
    texts = {make.__name__[1:]: make(random) for make in (_plates, _side_by_side, _spectra, _mixes, _two_tables)}
    texts |= {
        "load": daily_load(),
        "ambiguous": _text(("day", "y"), [(f"0{day}/0{day % 3 + 1}/2024", day) for day in range(1, 9)]),
        "words": "no table here",
    }
    for name, text in texts.items():
        (folder / f"{name}.csv").write_text(text, "utf-8")
    return [folder / f"{name}.csv" for name in texts]
