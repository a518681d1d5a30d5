"""The first candidate for a kernel: one width for all inputs, and a ridge."""

import math
from dataclasses import replace

import numpy as np

from svr_lab.engine.arrays import Bools
from svr_lab.engine.errors import Refusal
from svr_lab.engine.gp.hyperparameters import RIDGE, SHARPNESS, Hyperparameters, sharpness_at
from svr_lab.engine.gp.optimiser import climb
from svr_lab.engine.gp.rows import Rows
from svr_lab.engine.kernels.additive import Levels
from svr_lab.engine.kernels.distance import DistanceTerm
from svr_lab.engine.kernels.kernel import Term
from svr_lab.engine.progress import Progress
from svr_lab.engine.svr.transform import Transform
from svr_lab.engine.tuning import given, terms, thresholds
from svr_lab.engine.tuning.candidate import LEVELS_IN_A_LENGTH, Candidate, growing, with_noise
from svr_lab.engine.tuning.study import Study

WIDTH = (SHARPNESS, 0)
LINE, LEVELS = "a straight line", "an effect for each level"
# The likelihood can have a peak for a trend and another for fine detail, so a few ridges or widths are scanned first.
FIRST_RIDGES = (1e-7, 1e-4, 0.03, 3.0)
WIDEST, WIDTH_STEP, CLOSE_RIDGE = 0.4, 3.5, 1e-3


def name_of(kernel: Term) -> str:
    return LINE if kernel.is_dot_product else kernel.label


def first_candidate(study: Study, kernel: Term, progress: Progress, aside: Bools | None = None) -> Candidate:
    rows = study.rows(study.inputs, study.target)
    size = thresholds.BLOCK_ROWS if isinstance(kernel, DistanceTerm) else thresholds.LARGE_BLOCK_ROWS
    z = np.vstack([rows.columns[list(study.numbers)], rows.columns[list(study.labels)] / LEVELS_IN_A_LENGTH])
    rows = replace(rows, aside=rows.aside if aside is None else aside).in_blocks(z, size)
    return fresh(study, kernel, study.inputs, study.target, rows, progress)


def fresh(
    study: Study, kernel: Term, inputs: tuple[Transform, ...], target: Transform, rows: Rows, progress: Progress
) -> Candidate:
    name = name_of(kernel)
    if not study.numbers:
        start = with_noise(terms.within_levels(study.labels), study)
        start = (
            start + terms.level_effects(study.labels, 1.0)
            if len(study.labels) > 1
            else with_noise(Levels(columns=study.labels), study)
        )
        return Candidate(study, LEVELS, inputs, target, climb(start, rows, progress, 12))
    if kernel.is_dot_product:  # the intercept is free, and about the mean a line keeps the most digits
        rows = replace(rows, columns=rows.columns - rows.columns.mean(axis=1, keepdims=True))
    if len(study.numbers) < len(study.used):
        kernel = replace(kernel, columns=study.numbers)
    starts = _widths(study, kernel, rows) if isinstance(kernel, DistanceTerm) else _ridges(study, kernel, rows)
    starts = [growing(with_categories(start, study), rows) for start in starts]
    scanned = [climb(start, rows, progress, 0) for start in starts] if len(starts) > 1 else []
    best = climb(min(scanned, key=lambda each: each.cost).hyperparameters if scanned else starts[0], rows, progress, 12)
    if study.is_standard_curve and isinstance(kernel, DistanceTerm):
        # The peak at which the curve passes near every level is easily missed.
        close = climb(starts[-1].moved(RIDGE, math.log(CLOSE_RIDGE)), rows, progress, 12)
        found = (Candidate(study, name, inputs, target, each) for each in (best, close))
        return max(found, key=lambda each: each.log_evidence)
    if len(starts) > 2 and 0 < best.hyperparameters.size(WIDTH) < starts[-1].size(WIDTH) / 8:
        fine = climb(starts[-1], rows, progress, 3)
        best = climb(fine.hyperparameters, rows, progress, 12) if fine.cost < best.cost else best
    return Candidate(study, name, inputs, target, best)


def with_categories(start: Hyperparameters, study: Study) -> Hyperparameters:
    """Each level has an effect of its own, and may change the shape of a curved term too."""
    if not study.labels:
        return start
    curved = isinstance(start.kernel, DistanceTerm)
    return (start * terms.within_levels(study.labels) if curved else start) + terms.level_effects(study.labels)


def with_kernel(kernel: Term, study: Study, sharpness: float, usual: float) -> Hyperparameters:
    start, gamma = with_noise(kernel, study), given.searched_gamma(study.settings)
    if gamma is None:
        start = start.opened(WIDTH, math.log(sharpness), thresholds.SHARPNESS_SPREAD, math.log(usual))
    else:
        start = start.opened(WIDTH, math.log(sharpness_at(kernel, gamma)), 0.0)
    for name, spread in kernel.tunable.items():
        start = start.opened((name, 0), math.log(getattr(kernel, name)), spread)
    return start


def _widths(study: Study, kernel: Term, rows: Rows) -> list[Hyperparameters]:
    features, usual = len(study.numbers), 1 / math.sqrt(rows.columns[list(study.numbers)].var(axis=1).sum())
    finest = max(len(rows.y) ** (1 / features) / 4, 2.0)
    count = 1 if given.searched_gamma(study.settings) else max(2, round(math.log(finest / WIDEST, WIDTH_STEP)) + 1)
    return [with_kernel(kernel, study, usual * each, usual) for each in np.geomspace(WIDEST, finest, count)]


def _ridges(study: Study, kernel: Term, rows: Rows) -> list[Hyperparameters]:
    """For a kernel without a length scale, which is first brought to a size of about 1."""
    with np.errstate(over="ignore", invalid="ignore"):
        diagonal = kernel.diagonal(rows.columns.T)
    if not diagonal.max() < 1e150:
        raise Refusal(f"The {kernel.name} kernel overflows on these inputs; use a lower degree or fewer inputs.")
    start = with_noise(replace(kernel, amplitude=1 / (float(diagonal.mean()) or 1.0)), study)
    # With a constant, a smaller γ moves the weight of a polynomial to its lower powers. Without, it only rescales.
    if "gamma" in kernel.settings and study.settings.gamma is None and kernel.numbers.get("coef0") != 0:
        start = start.opened(WIDTH, math.log(kernel.rate), thresholds.RELEVANCE_SPREAD)
    return [start.moved(RIDGE, math.log(ridge)) for ridge in FIRST_RIDGES] if len(study) > 2 else [start]
