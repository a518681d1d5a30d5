"""How the window feels: the delay from a dragged slider to the drawn fit, and the longest stall of each action."""

import argparse
import tempfile
import time
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEventLoop, QSettings, QStandardPaths, Qt, QTimer
from sklearn.svm import SVR

from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.data.edits import set_cells
from svr_lab.engine.data.recipe import Recipe
from svr_lab.engine.data.roles import Roles
from svr_lab.engine.data.synthetic import generate
from svr_lab.engine.data.table import Table
from svr_lab.engine.storage.csv_text import save_csv
from svr_lab.engine.storage.exports import FORMATS
from svr_lab.engine.storage.project import Project
from svr_lab.engine.svr.settings import Settings
from svr_lab.gui import jobs
from svr_lab.gui.app import Application
from svr_lab.gui.text_size import apply_text_scale
from svr_lab.gui.theme import apply_theme
from svr_lab.gui.window.pages import PAGES
from tests.gui import driving

MOVES = 60
DRAGS = {
    "epsilon": np.linspace(0.02, 0.4, MOVES),
    "C": np.geomspace(0.1, 100, MOVES),
    "gamma": np.geomspace(0.3, 10, MOVES),
}


def run_until(condition):
    """Spin the real event loop, and return the longest time that it went without ticking."""
    loop, timer, ticks = QEventLoop(), QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer), [time.perf_counter()]

    def tick():
        ticks.append(time.perf_counter())
        if len(ticks) > 10 and condition():
            loop.quit()

    timer.timeout.connect(tick)
    timer.start()
    loop.exec()
    return np.diff(ticks).max()


def stall_of(window, action):
    QTimer.singleShot(0, action)
    return run_until(lambda: jobs.idle() and not window.document.working and not window.writing)


@contextmanager
def fresh_application():
    """With its first fit drawn, at the size of a small screen, and without the user's own settings."""
    QStandardPaths.setTestModeEnabled(True)
    app = Application()
    QSettings().clear()
    app.window.showNormal()
    app.window.resize(1280, 690)
    stall_of(app.window, lambda: None)
    yield app
    app.window.close_unasked()
    app.window.close()


def drag_delays(window, field, values):
    delays, loop = [], QEventLoop()

    def drawn(result):
        if getattr(result.settings, field) == value:
            loop.quit()

    window.fit_view.drawn.connect(drawn)
    for value in values.tolist():
        began = time.perf_counter()
        window.fit_panel.numbers[field].edited.emit(value)
        loop.exec()
        delays.append(time.perf_counter() - began)
        QTimer.singleShot(8, loop.quit)  # the hand moves on a moment later
        loop.exec()
    window.fit_view.drawn.disconnect(drawn)
    return delays


def refit_times(samples, start, field, values):
    x, y = (samples.x - samples.x.mean(0)) / samples.x.std(0), (samples.y - samples.y.mean()) / samples.y.std()
    times = []
    for value in values:
        given = {name: getattr(start, name) for name in DRAGS} | {field: value}
        began = time.perf_counter()
        SVR(**given | {"epsilon": given["epsilon"] / samples.y.std()}, cache_size=2000).fit(x, y)
        times.append(time.perf_counter() - began)
    return times


def drags(window):
    print("95th percentile, 2,000 rows       move to drawn   scikit-learn refit alone")
    for function, kernel in (("sinc", "rbf"), ("friedman", "rbf")):
        dataset = generate(Recipe(function, rows=2000, seed=11, sigma=0.2 if function == "sinc" else 1.0))
        inputs, sigma = len(dataset.roles.inputs), dataset.recipe.sigma
        start = Settings(kernel=kernel, gamma=3 / inputs**2, C=3, epsilon=0.6 * sigma)
        for field, values in DRAGS.items():
            values = values * {"epsilon": sigma / 0.2, "C": 1, "gamma": 1 / inputs**2}[field]
            stall_of(window, lambda dataset=dataset, start=start: window.document.open(Project(dataset, start)))
            ours = np.percentile(drag_delays(window, field, values)[1:], 95)
            stall_of(window, window.stop)
            theirs = np.percentile(refit_times(dataset.samples(), start, field, values[1::4]), 95)
            print(f"{function:9} {field:20} {1000 * ours:10.0f} ms {1000 * theirs:14.0f} ms", flush=True)


def qp(window):
    settings = Settings(kernel="rbf", gamma=3, C=3, epsilon=0.12, solver="qp")
    project = Project(generate(Recipe(rows=2000)), settings)
    stall = stall_of(window, lambda: window.document.open(project))
    print(f"Longest stall during a 2,000-row QP fit and its validation: {1000 * stall:.0f} ms")
    large = Project(generate(Recipe("friedman", rows=30_000)), Settings(kernel="rbf", gamma=0.1, C=30, epsilon=0.1))
    for name, work in (("QP fit", project), ("30,000 × 10 fit", large)):
        window.document.open(work)
        began = time.perf_counter()
        run_until(lambda began=began: time.perf_counter() - began > 0.7)
        began = time.perf_counter()
        window.stop()
        driving.wait_until(lambda: not window.document.working)
        print(f"Stop ends a {name} after {1000 * (time.perf_counter() - began):.0f} ms")


def stalls(window, rows, function):
    folder, document, plot = Path(tempfile.mkdtemp()), window.document, window.fit_view.curve
    save_csv(folder / "large.csv", generate(Recipe(function, rows=rows, seed=5)).table.columns)

    def edit_a_cell():
        table = set_cells(document.dataset.table, 5, {"y": 3.0})
        document.set_dataset(type(document.dataset)(table, document.dataset.roles), "Edit")

    def derive():
        editor = window.show_page("Table").editor
        editor.edit()
        editor.name.setText("size")
        driving.type_into(editor.formula, "abs(y)")

    def style_the_plot():
        styling = replace(plot.styling(), colour_by="y", means=True, grid=True)
        document.set_presentation(document.project.presentation.with_styling(styling), "Edit a plot")

    def zoom():
        plot.canvas.view.scaleBy((0.5, 0.5))
        plot.canvas.view.sigRangeChangedManually.emit([True, True])

    def select_half():
        area = plot.canvas.viewport().rect()
        driving.drag(plot.canvas.viewport(), area.center(), area.bottomRight(), steps=1)

    actions = {
        "open and fit": lambda: window.files.open(folder / "large.csv"),
        "change ε": lambda: document.change_settings(epsilon=0.15),
        "zoom": zoom,
        "reset the view": plot.reset_view,
        "select by a box": select_half,
        "leave out": lambda: document.leave_out(document.selection),
        "undo": document.undo,
        "edit a cell": edit_a_cell,
        "pin": document.pin,
        **{f"{page.title} tab": lambda page=page: window.show_page(page.title) for page in (*PAGES[1:], PAGES[0])},
        "dark theme": lambda: apply_theme("dark"),
        "copy the plot": lambda: window.ask_for_plot("copy"),
        "sort": lambda: window.show_page("Table").header.sort("y"),
        "find": lambda: driving.type_into(window.show_page("Table").finder, "0.5"),
        "filter": lambda: driving.type_into(window.show_page("Table").filter, "y > -0.1"),
        "derive": derive,
        "back to the Fit tab": lambda: window.show_page("Fit"),
        "style the plot": style_the_plot,
        "larger text": lambda: apply_text_scale(1.3),
        "usual text": lambda: apply_text_scale(1.0),
        "save": lambda: window.files.save_to(folder / "large.svrlab"),
        "reopen": lambda: window.files.open(folder / "large.svrlab"),
        **{
            f"export {form.key}": lambda form=form: window.exports.write(form, folder / f"out{form.suffix}")
            for form in FORMATS
        },
    }
    print(f"{rows:,} rows of {function}: longest stall, and time until done")
    print_stalls(window, actions)


def wide(window, rows=60, inputs=3000):
    x = np.random.default_rng(0).normal(size=(inputs, rows))
    columns = {f"gene {index}a": values for index, values in enumerate(x)}
    dataset = Dataset(Table.of_numbers(columns | {"y": x[0] + x[1]}), Roles("y", tuple(columns)))
    controls, terms = window.data_panel.columns, window.fit_panel.terms
    actions = {
        "open and fit": lambda: window.document.open(Project(dataset, Settings("rbf", 1 / inputs, C=1, epsilon=0.1))),
        "untick an input": lambda: controls.inputs.list.item(5).setCheckState(Qt.CheckState.Unchecked),
        "undo": window.document.undo,
        "search the inputs": lambda: controls.inputs.search.setText("gene 1"),
        "untick those": controls.inputs.none_button.click,
        "end the search": controls.inputs.search.clear,
        "unfold the terms": terms.toggle.click,
        "change the target": lambda: driving.choose(controls.target, "gene 0a"),
        **{f"{page.title} tab": partial(window.show_page, page.title) for page in PAGES[1:6]},
        "tick all": controls.inputs.all_button.click,
    }
    print(f"{rows} rows of {inputs:,} inputs: longest stall, and time until done")
    print_stalls(window, actions)


def print_stalls(window, actions):
    for name, action in actions.items():
        began = time.perf_counter()
        stall = stall_of(window, action)
        seconds = time.perf_counter() - began
        print(f"{name:24} {1000 * stall:6.0f} ms {seconds:8.2f} s  {window.message.text()}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=("drags", "qp", "stalls", "wide"))
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--function", default="sinc")
    args = parser.parse_args()
    with fresh_application() as app:
        window = app.window
        app.prepare_the_rest()
        stall = run_until(lambda: window.pages.all_built and jobs.idle())
        print(f"Longest stall while the other tabs are prepared: {1000 * stall:.0f} ms")
        parts = {
            "drags": drags,
            "qp": qp,
            "wide": wide,
            "stalls": partial(stalls, rows=args.rows, function=args.function),
        }
        parts[args.part](window)


if __name__ == "__main__":
    main()
