"""How far the exported models are from the application, in target standard deviations. Needs gcc and LibreOffice.

python -m tests.benchmarks.storage_agreement [TABLE ...]    (default: the sample tables)
"""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.data.reading import read_table
from svr_lab.engine.data.roles import guess_roles
from svr_lab.engine.errors import Refusal
from svr_lab.engine.kernels import KERNEL_NAMES
from svr_lab.engine.progress import Progress
from svr_lab.engine.storage.exports.c_code import category_codes
from svr_lab.engine.storage.exports.workbook import workbook_bytes
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.tuning.automatic import auto_fit
from tests.engine.storage.exports.runners import by_name, c_function, edited, python_module, recalculate

SETTINGS = {
    **{name: Settings(kernel=name) for name in KERNEL_NAMES},
    "spline, ∞ knots": Settings(kernel="spline", knots=0),
    "poly, degree 9": Settings(kernel="poly", degree=9, coef0=0.9, C=1000),
}


def compare(paths, folder):
    """For each table and setting, the largest error of Python, of C and of the workbook, at up to 30 rows."""
    errors, awaited = {}, {}
    for path in paths:
        table = read_table(path)
        samples = Dataset(table, guess_roles(table)).samples()
        x = np.random.default_rng(0).permutation(samples.x)[:30]
        for name, settings in SETTINGS.items():
            try:
                model = auto_fit(samples, settings).model
                book = workbook_bytes(model, x, Progress())
            except Refusal as refusal:
                print(f"{path.name}, {name}: {refusal}")
                continue
            (own := folder / str(len(errors))).mkdir()
            own.with_suffix(".xlsx").write_bytes(edited(book))
            coded = replace(model, inputs=[replace(each, levels=category_codes(each)) for each in model.inputs])
            found = [
                python_module(model, own)["predict"](by_name(model, x)),
                list(map(c_function(model, own), np.array(by_name(coded, x), float))),
            ]
            errors[path.name, name] = found
            awaited[own.name] = found, model.predict(x), samples.y.std(), x.shape
    sheets = recalculate(folder)
    for stem, (found, expected, spread, (rows, inputs)) in awaited.items():
        found.append([row[inputs] for row in sheets[stem][1 : rows + 1]])
        found[:] = np.abs(np.array(found) - expected).max(axis=1) / spread
    return errors


if __name__ == "__main__":
    tables = [Path(name) for name in sys.argv[1:]] or sorted(Path("resources/samples").glob("*.csv"))
    with tempfile.TemporaryDirectory() as temporary:
        results = compare(tables, Path(temporary))
    print(f"{'':18}{'Python':>9}{'C':>9}{'workbook':>9}  worst table")
    for setting in SETTINGS:
        if among := {table: found for (table, name), found in results.items() if name == setting}:
            worst = "".join(f"{error:9.0e}" for error in np.max(list(among.values()), axis=0))
            print(f"{setting:18}{worst}  {max(among, key=lambda table: max(among[table]))}")
