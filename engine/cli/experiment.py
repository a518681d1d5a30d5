"""Reproduce the paper's figures, or simulate its theory."""

import argparse
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from svr_lab.engine.cli.plain_json import plain_json
from svr_lab.engine.cli.recipes import add_recipe_arguments, recipe
from svr_lab.engine.cli.terminal import terminal_progress
from svr_lab.engine.cli.writing import add_force_argument
from svr_lab.engine.errors import Refusal
from svr_lab.engine.experiments.catalogue import EXPERIMENTS
from svr_lab.engine.experiments.outcome import Outcome
from svr_lab.engine.experiments.setup import Setup
from svr_lab.engine.experiments.trials import Runner
from svr_lab.engine.kernels import KERNEL_NAMES
from svr_lab.engine.progress import Progress
from svr_lab.engine.storage.csv_text import save_csv
from svr_lab.engine.storage.figures.files import FigureSize, image_format_of, save_figure
from svr_lab.engine.storage.guard import check_output
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.tuning.given import open_kernels

_KERNEL_FLAGS = ("kernel", "gamma", "degree", "knots")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", choices=EXPERIMENTS, help="figure2 repeats figure1 at ten levels from σ/4 to 2.5σ")
    add_recipe_arguments(parser, default_rows="100, or 1,001 for location")
    parser.add_argument(
        "--kernel",
        choices=KERNEL_NAMES,
        help="the kernel, on unscaled inputs (default spline, or rbf for over two inputs)",
    )
    parser.add_argument("--gamma", type=float, metavar="G", help="the kernel's γ")
    parser.add_argument("--degree", type=int, metavar="D", help="the degree of the spline or polynomial kernel")
    parser.add_argument("--knots", type=int, metavar="N", help="the spline's knots (default 100)")
    parser.add_argument("--slack", type=int, choices=(1, 2), default=1, help="the slack norm (default 1)")
    parser.add_argument(
        "--trials", type=int, metavar="N", help="the number of trials (default 25, or 20,000 for location)"
    )
    parser.add_argument(
        "--threads", type=int, metavar="N", help="the number of threads, which never changes the result"
    )
    parser.add_argument("--output", type=Path, metavar="FILE", help="also write the curves as CSV")
    parser.add_argument(
        "--plot", type=Path, metavar="FILE", help="also draw PNG, SVG or PDF, numbered if there are several"
    )
    parser.add_argument("--dpi", type=int, default=FigureSize.dpi, help="the resolution of a PNG (default 300)")
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    add_force_argument(parser)


def run(args: argparse.Namespace) -> None:
    setup, size = _setup(args), FigureSize(width=130, height=90, dpi=args.dpi)
    if args.plot:
        image_format_of(args.plot)
    _check_outputs(args, args.output, args.plot)  # before the long work, and again after it
    with terminal_progress() as progress, _interrupt_stops(progress):
        outcome = EXPERIMENTS[args.name].run(setup, Runner(progress, threads=args.threads))
    if args.json:
        extent = {"trials": outcome.trials, "seconds": outcome.seconds, "notes": outcome.findings}
        print(plain_json({**outcome.columns, **outcome.facts, **extent}))
    else:
        _print_table(outcome)
    plots = _plot_paths(args.plot, len(outcome.figures)) if args.plot else []
    _check_outputs(args, args.output, *plots)
    if args.output:
        save_csv(args.output, outcome.table.columns)
    for path, figure in zip(plots, outcome.figures, strict=False):
        save_figure(figure, path, size)


def _check_outputs(args: argparse.Namespace, *paths: Path | None) -> None:
    if not args.force:
        for path in filter(None, paths):
            check_output(path)


def _setup(args: argparse.Namespace) -> Setup:
    experiment = EXPERIMENTS[args.name]
    given = {flag: getattr(args, flag) for flag in _KERNEL_FLAGS if getattr(args, flag) is not None}
    unused = [*given, *(flag for flag in ("function", "formula", "outliers") if getattr(args, flag))]
    if unused and not experiment.fits:
        raise Refusal(f"The location experiment draws pure noise and fits no curve, so it takes no --{unused[0]}.")
    trials = experiment.trials if args.trials is None else args.trials
    setup = Setup(recipe(args, experiment.rows), slack=args.slack, trials=trials, **given)
    open_kernels(Settings(setup.full_kernel().name, args.gamma, args.degree, knots=args.knots))
    return setup


@contextmanager
def _interrupt_stops(progress: Progress) -> Iterator[None]:
    """Ctrl+C keeps the trials so far."""
    previous = signal.signal(signal.SIGINT, lambda *_: progress.stop())
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)


def _print_table(outcome: Outcome) -> None:
    width = max(12, *(len(name) + 2 for name in outcome.columns))
    print("".join(name.rjust(width) for name in outcome.columns))
    for row in zip(*outcome.columns.values(), strict=True):
        print("".join(f"{value:{width}.4g}" for value in row))
    print(*outcome.findings, outcome.extent, sep="\n")


def _plot_paths(path: Path, figures: int) -> list[Path]:
    return [path] if figures == 1 else [path.with_stem(f"{path.stem}-{index + 1}") for index in range(figures)]
