"""The delay from a drag in the Explore tab to its painted traces, and the longest stall of each of its actions."""

import argparse
import time
from functools import partial

import numpy as np
from PySide6.QtCore import QEventLoop, QTimer

from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.data.roles import Roles
from svr_lab.engine.data.table import Table
from svr_lab.engine.storage.project import Project
from tests.benchmarks.window import MOVES, fresh_application, stall_of

FRAME_SECONDS = 1 / 60


def friedman(rows: int, inputs: int) -> Dataset:
    rng = np.random.default_rng(0)
    x = rng.random((inputs, rows))
    y = 10 * np.sin(np.pi * x[0] * x[1]) + 20 * (x[2] - 0.5) ** 2 + 10 * x[3] + 5 * x[4] + rng.normal(size=rows)
    columns = {f"x{index + 1}": values for index, values in enumerate(x)}
    return Dataset(Table.of_numbers(columns | {"y": y}), Roles("y", tuple(columns)))


def drag_frames(view) -> list[tuple[float, float]]:
    """By the clock, and in processor time, which other work on the machine leaves alone."""
    frames, loop, plot = [], QEventLoop(), view.grid.cards[0].plot
    view.shown.connect(loop.quit)
    for value in np.linspace(0.05, 0.95, MOVES).tolist():
        began, used = time.perf_counter(), time.process_time()
        plot.dragged.emit(value)
        loop.exec()
        view.grab()
        frames.append(((time.perf_counter() - began) / FRAME_SECONDS, (time.process_time() - used) / FRAME_SECONDS))
        QTimer.singleShot(8, loop.quit)  # the hand moves on a moment later
        loop.exec()
    view.shown.disconnect(loop.quit)
    plot.released.emit()
    return frames


def measure(window, dataset: Dataset) -> None:
    stall_of(window, partial(window.document.open, Project(dataset)))
    view = window.pages.view("Explore")
    actions = {"Showing the tab": partial(window.show_page, "Explore"), "Explain": view.explain.click}
    for name, action in (actions | {"Optimise": view.optimise.click}).items():
        stall = stall_of(window, action)
        clock, processor = np.percentile(drag_frames(view), 95, axis=0)
        print(f"{name}: stalls {1000 * stall:.0f} ms; 95% of moves take {clock:.1f} frames ({processor:.1f} of CPU)")
        stall_of(window, lambda: None)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=5_000)
    parser.add_argument("--inputs", type=int, default=10)
    args = parser.parse_args()
    with fresh_application() as app:
        measure(app.window, friedman(args.rows, args.inputs))


if __name__ == "__main__":
    main()
