"""Each feature's processor time through the command line, the library and the window, on a small and a large table."""

import argparse
import tempfile
from contextlib import chdir
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSettings, QStandardPaths

from svr_lab import SVR, AutoSVR, NuSVR, load
from svr_lab.engine.storage.exports import FORMATS
from svr_lab.engine.storage.project_file import open_project
from svr_lab.gui.app import Application
from tests.benchmarks import feature_tables as tables
from tests.benchmarks.feature_timing import command, print_header, print_row, seconds
from tests.benchmarks.window import stall_of
from tests.gui import driving

SMALL = 60
DATA, PROJECT = Path("data.csv"), Path("work.svrlab")


@dataclass(frozen=True)
class Use:
    """`library` is given the fitted estimator and the table, and `window` the window. None means there is no way."""

    name: str
    line: str | None = None
    library: object = None
    window: object = None


@dataclass(frozen=True)
class Fit:
    """A validated fit, and what is then done with it. `table` is given the number of rows."""

    name: str
    table: object
    flags: str = ""
    estimator: object = None
    uses: tuple[Use, ...] = ()


def auto(**parameters):
    def fitted(table, groups=None):
        model = AutoSVR(**parameters).fit(table.drop(columns="y"), table.y, groups=groups)
        model.validate()
        return model

    return fitted


def predict_file(window, explain=False, backwards=False):
    view = window.show_page("Predict")
    view.mode.set_value("backwards" if backwards else "rows")
    view.explain.setChecked(explain)
    (view.measured if backwards else view.rows).use_file(Path("few.csv") if explain else DATA)
    view.refresh()


def diagnose(page, window):
    view = window.show_page("Diagnostics")
    view.setCurrentIndex([view.tabText(place) for place in range(view.count())].index(page))


def export(form):
    output = Path(f"out{form.suffix}")
    line = f"export {PROJECT} --format {form.key} --output {output} --force"
    return Use(form.label, line, window=lambda window: window.exports.write(form, output))


PREDICT = Use(
    "Predict with intervals",
    f"predict {PROJECT} {DATA} --interval",
    lambda model, table: model.predict_interval(table),
    predict_file,
)
REPORT = export(FORMATS[0])
ON_A_TABLE = (
    Use("Inspect", f"inspect {DATA}"),
    Use("Save", None, lambda model, _: model.save("copy.svrlab", True), lambda w: w.files.save_to(Path("own.svrlab"))),
    Use("Open", f"inspect {PROJECT}", lambda *_: load(PROJECT), lambda window: window.files.open(PROJECT)),
    PREDICT,
    Use(f"Explain {SMALL} rows", f"predict {PROJECT} few.csv --explain", window=partial(predict_file, explain=True)),
    Use("Explore", window=lambda window: window.show_page("Explore")),
    Use("Optimise", f"optimise {PROJECT} --maximise", window=lambda w: w.show_page("Explore").optimise.click()),
    Use("Importance and contour map", window=partial(diagnose, "Inputs")),
    Use("Maps of ε, C and γ", window=partial(diagnose, "Settings")),
    Use(
        "Figure",
        f"export {PROJECT} --format figure --output out.png",
        lambda model, _: model.plot()._repr_png_(),
        lambda window: (window.show_page("Fit"), window.ask_for_plot("copy")),
    ),
    *map(export, FORMATS),
    Use("Rivals (the command refits)", f"fit {PROJECT} --rivals", window=lambda w: w.document.rivals.score()),
    Use("Sort", window=lambda window: window.show_page("Table").header.sort("y")),
    Use("Find", window=lambda window: driving.type_into(window.show_page("Table").finder, "0.5")),
    Use("`SVR`", library=lambda _, table: SVR().fit(table.drop(columns="y"), table.y)),
    Use("`NuSVR`", library=lambda _, table: NuSVR().fit(table.drop(columns="y"), table.y)),
)
BACKWARDS = Use(
    "Read backwards, with recovery, LOD and LOQ",
    f"predict {PROJECT} {DATA} --backwards --average no",
    window=partial(predict_file, backwards=True),
)
FITS = (
    Fit("8 inputs", tables.measurements, "", auto(), ON_A_TABLE),
    Fit("Rational quadratic kernel", tables.measurements, "--kernel rq", auto(kernel="rq")),
    Fit("Empty cells and a category", partial(tables.measurements, levels=12, gaps=0.05), "", auto(), (PREDICT,)),
    Fit(
        "Groups held out",
        partial(tables.measurements, groups=10),
        "--group batch",
        lambda table: auto()(table.drop(columns="batch"), table.batch),
    ),
    Fit("Test set, filter and formula", tables.measurements, "--test 0.2 --where x1>0.05 --derive both=x1*x2"),
    Fit(
        "Monotone standard curve",
        tables.standards,
        "--monotone up --log dose --range 0:",
        auto(monotone="up", log=["dose"], target_range=(0, None)),
        (BACKWARDS, REPORT),
    ),
    Fit("Readings below a limit", tables.censored),
    Fit("Series with a cycle", tables.series, "", auto(), (PREDICT, REPORT)),
    Fit("Spectra of 100 channels", tables.spectra, "", auto(), (Use("Bands", window=partial(diagnose, "Spectra")),)),
    Fit(
        "2 targets in 2 groups",
        partial(tables.measurements, inputs=5, groups=2, targets=2),
        "--target y,ys --by batch",
        uses=(replace(PREDICT, library=None), REPORT),
    ),
)


def in_window(window, action):
    """The processor time until all its work is done, and the longest stall."""
    stalls = []
    return seconds(lambda: stalls.append(stall_of(window, partial(action, window)))), stalls[0]


def timings(fit, rows, window):
    """For the fit and each use: the command line's time and silence, the library's time, and the window's and stall."""
    table, models = fit.table(rows), []
    tables.saved(table, DATA)
    tables.saved(table[:SMALL], "few.csv")
    by_command = command("fit", DATA, *fit.flags.split(), "--save", PROJECT, "--force")
    by_library = fit.estimator and seconds(lambda: models.append(fit.estimator(table)))
    saved = open_project(PROJECT)
    unfitted = replace(saved, result=None, batch=saved.batch and saved.batch.unfitted())
    window.show_page("Fit")
    found = {f"**{fit.name}**": (*by_command, by_library, *in_window(window, lambda _: window.document.open(unfitted)))}
    for use in fit.uses:
        found[use.name] = (
            *(command(*use.line.split()) if use.line else (None, None)),
            use.library and seconds(partial(use.library, models[0], table)),
            *(in_window(window, use.window) if use.window else (None, None)),
        )
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=3_000, help="of the large table")
    parser.add_argument("--only", metavar="WORD", default="", help="the fits whose names hold this")
    args = parser.parse_args()
    QStandardPaths.setTestModeEnabled(True)  # keeps the user's own settings out of it
    app = Application()
    QSettings().clear()
    window = app.window
    window.showNormal()
    window.resize(1280, 690)

    def both_sizes(fit, sizes):
        for rows in sizes:
            with tempfile.TemporaryDirectory() as folder, chdir(folder):
                yield timings(fit, rows, window)

    list(both_sizes(FITS[0], [SMALL]))  # loads the code and builds the tabs
    print(f"Seconds on {SMALL} / {args.rows:,} rows\n")
    print_header("feature", "command line", "longest silence", "library", "window", "longest stall")
    for fit in (each for each in FITS if args.only in each.name):
        small, large = both_sizes(fit, (SMALL, args.rows))
        for name in small:
            pairs = zip(small[name], large[name], strict=True)
            print_row(name, *("–" if few is None else f"{few:.2f} / {many:.2f}" for few, many in pairs))
    window.close_unasked()
    window.close()


if __name__ == "__main__":
    main()
