"""How far the exported intervals are from the application's, as a share of its width. Needs gcc and LibreOffice.

python -m tests.benchmarks.export_intervals [TABLE ...]    (default: the sample tables, and a fit of every kind)
"""

import sys
import tempfile
from pathlib import Path

from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.data.reading import read_table
from svr_lab.engine.data.roles import guess_roles
from tests.engine.storage.exports.interval_cases import in_c, in_python, in_workbooks, made_results, miss, trying_rows
from tests.engine.storage.made import fitted_project

if __name__ == "__main__":
    results = {} if sys.argv[1:] else made_results()
    for path in [Path(name) for name in sys.argv[1:]] or sorted(Path("resources/samples").glob("*.csv")):
        table = read_table(path)
        results[path.name] = fitted_project(Dataset(table, guess_roles(table)), validated=True).result
    cases = {name: (result, trying_rows(result, 6)) for name, result in results.items()}
    with tempfile.TemporaryDirectory() as temporary:
        books = in_workbooks(cases, Path(temporary))
        print(f"{'':28}{'Python':>9}{'C':>9}{'workbook':>9}  wrong warnings")
        for name, case in cases.items():
            folder = Path(tempfile.mkdtemp(dir=temporary))
            misses = [miss(*case, found) for found in (in_python(*case, folder), in_c(*case, folder), books[name])]
            print(f"{name:28}{''.join(f'{error:9.0e}' for error, _ in misses)}  {sum(wrong for _, wrong in misses)}")
