"""Why a plan is as it is, in a few plain lines."""

import math
import re
from collections.abc import Sequence

import numpy as np

from svr_lab.engine.arrays import Ints
from svr_lab.engine.data.samples import Samples
from svr_lab.engine.svr.encoding import encode, features
from svr_lab.engine.svr.plan import Plan
from svr_lab.engine.theory.noise import noise_model
from svr_lab.engine.tuning import given
from svr_lab.engine.tuning.folds import copy_labels, root_mean_square
from svr_lab.engine.tuning.loss_choice import tube_ratio
from svr_lab.engine.tuning.planning import MOST_DENSE_ROWS
from svr_lab.engine.tuning.search import Findings
from svr_lab.engine.tuning.study import Study
from svr_lab.engine.wording import count, listed, number

KERNEL_WORDS = {
    "rbf": "The RBF kernel, for a smooth function,",
    "matern52": "The Matérn 5/2 kernel, for a fairly smooth function,",
    "matern32": "The Matérn 3/2 kernel, for a function with sharp bends,",
    "laplacian": "The Laplacian kernel, for a rough function,",
}
# An input whose scale is below this share of the largest is said to count for little.
FAINT = 0.12
MOST_NAMED = 5
# Below this share of the left-out error, σ rests more on the kernel's assumptions than on the rows.
LEAST_NOISE_SHARE = 0.5
CLEARLY_MORE = 1.4
FEWEST_REPEATS = 5
# An error below this share of the target's spread can't be seen on a plot.
UNSEEN_ERROR = 0.005


def reasons(findings: Findings, plan: Plan) -> tuple[str, ...]:
    study = findings.proposal.study
    lines = (
        _noise(findings, plan),
        _doubt(findings, plan),
        _replicates(study, plan),
        _varying_noise(study, plan),
        _outliers(findings, plan),
        _kernel(findings, plan),
        _scales(study, plan),
        _warps(study, plan),
        _cost(findings, plan),
    )
    sampled = f"Settings were tuned on {count(len(study.samples), 'row')} of {study.table_rows:,}."
    said = filter(None, (*lines, sampled if len(study.samples) < 0.75 * study.table_rows else ""))
    return tuple(re.sub(" ([=≈]) ", "\N{NO-BREAK SPACE}\\1\N{NO-BREAK SPACE}", line) for line in said)


def constant_notes(samples: Samples) -> tuple[str, ...]:
    constant = [
        heading.name for heading, values in zip(samples.inputs, samples.x.T, strict=True) if np.ptp(values) == 0
    ]
    if not constant:
        return ()
    verb = "is constant, so it tells" if len(constant) == 1 else "are constant, so they tell"
    return (f"{_names(constant)} {verb} the fit nothing.",)


def wild_notes(study: Study) -> tuple[str, ...]:
    where = ((study.wild_targets, f"“{study.samples.target.name}”"), (study.wild_inputs, "An input"))
    return tuple(
        f"{subject} is far from all its other values in {_rows(rows)}, which the tuning passed over. "
        "If that is a code for a missing reading, leave such rows out."
        for rows, subject in where
        if len(rows)
    )


def _noise(findings: Findings, plan: Plan) -> str:
    study = findings.proposal.study
    settings, unit, sigma = study.settings, study.samples.target.unit, plan.noise.sigma
    open_tube = settings.epsilon is None and settings.nu is None
    if sigma == 0:
        seen = "The data shows no noise" if _is_predicted(findings) else "Most rows show no noise"
        if open_tube and plan.epsilon:
            return f"{seen}; with this many rows, ε = {number(plan.epsilon, unit, 2)} keeps the fit quick."
        return seen + (", so there is no tube: ε = 0." if open_tube else ".")
    typical = "typically " if plan.noise.log_ratio or plan.target.knee else ""
    size = f"{typical}σ ≈ {number(sigma, unit, 2)}"
    if findings.lopsided:
        return f"Noise looks lopsided, {size}. Its middle is not its mean, so 2-norm slack with ε = 0 follows the mean."
    seen = f"Noise {'is taken as' if settings.noise else 'looks'} {noise_model(plan.noise.spec).label}, {size}"
    if settings.nu is not None:
        return f"{seen}; your ν sets ε."
    if not open_tube:
        return f"{seen}; your ε is {number(plan.epsilon / sigma, digits=2)}σ."
    if plan.epsilon > 1.001 * sigma * tube_ratio(plan.noise.spec, plan.slack, sigma, settings):
        return f"{seen}; with this many rows, the wider ε = {number(plan.epsilon, unit, 2)} keeps the fit quick."
    if plan.epsilon == 0:
        return f"{seen}, for which {plan.slack}-norm slack is most efficient with no tube: ε = 0."
    return f"{seen}, so ε = {plan.epsilon / sigma:.2f}σ = {number(plan.epsilon, unit, 2)}."


def _is_predicted(findings: Findings) -> bool:
    y = findings.proposal.study.samples.y
    return root_mean_square(findings.proposal.errors) < UNSEEN_ERROR * root_mean_square(y - y.mean())


def _doubt(findings: Findings, plan: Plan) -> str:
    proposal, sigma = findings.proposal, plan.noise.sigma
    missed = root_mean_square(proposal.errors[~findings.shape.outliers] if sigma else proposal.errors)
    size = number(missed, proposal.study.samples.target.unit, 2)
    if sigma == 0:
        doubt = f"Left-out rows are still missed by {size}, from scatter in places or from detail between the rows."
        return "" if _is_predicted(findings) else doubt
    if proposal.noise_share > LEAST_NOISE_SHARE or missed < CLEARLY_MORE * sigma:
        return ""
    return (
        f"The rows are too far apart to tell noise from fine detail, so σ may be anything up to {size}, "
        "by which left-out rows are missed. Quote the validated error."
    )


def _replicates(study: Study, plan: Plan) -> str:
    """Repeated measurements show the noise without any model, so they are given where they disagree with σ."""
    samples = study.samples
    labels = copy_labels(samples.x)
    repeats = len(samples) - int(labels.max()) - 1
    if repeats < FEWEST_REPEATS:
        return ""
    deviations = samples.y - (np.bincount(labels, samples.y) / np.bincount(labels))[labels]
    scatter = root_mean_square(deviations) * math.sqrt(len(samples) / repeats)
    if scatter < CLEARLY_MORE * plan.noise.sigma:
        return ""
    return (
        f"Rows with the same inputs scatter by more than σ: by {number(scatter, samples.target.unit, 2)}, "
        f"judged from {count(repeats, 'repeat')}."
    )


def _varying_noise(study: Study, plan: Plan) -> str:
    samples = study.samples
    if study.typical_error:
        factor = plan.noise.sigma / study.typical_error
        scatter = (
            "" if factor in (0, 1) else f", rescaled since the scatter is {number(factor, digits=2)} times as large"
        )
        return f"The error bars set each row's tube and weight{scatter}."
    if plan.noise.log_ratio is None:
        return ""
    low, high = np.quantile(plan.noise.ratio(encode(samples.inputs, samples.x, plan.inputs)), (0.02, 0.98))
    follower = "the tube follows it" if plan.epsilon else "noisier rows count for less"
    return f"The noise varies with the inputs by a factor of {number(high / low, digits=2)}, and {follower}."


def _outliers(findings: Findings, plan: Plan) -> str:
    found = int(findings.shape.outliers.sum()) + len(findings.proposal.study.wild_targets)
    if not found or plan.noise.sigma == 0:
        return ""
    held = "; 1-norm slack limits the pull of each" if plan.slack == 1 else ""
    return f"σ leaves out {count(found, 'outlier')}{held}."


def _kernel(findings: Findings, plan: Plan) -> str:
    study = findings.proposal.study
    if len(given.open_kernels(study.settings)) == 1:
        return ""
    if plan.kernel.name == "linear" and plan.target.knee:
        return "A straight line on logarithm-like scales, much like a power law, predicted left-out rows best."
    if plan.kernel.name == "linear":
        return "No curve predicted left-out rows better than a straight line, so the kernel is linear."
    line = f"{KERNEL_WORDS[plan.kernel.name]} predicted left-out rows best"
    if findings.line is None:
        return f"{line}."
    own, straight = (root_mean_square(proposal.errors) for proposal in (findings.proposal, findings.line))
    return f"{line}, with {own / straight:.0%} of a straight line's error." if 0.01 < own / straight < 1 else f"{line}."


def _scales(study: Study, plan: Plan) -> str:
    samples = study.samples
    if not given.may_shape_inputs(study.settings) or plan.kernel.name not in KERNEL_WORDS or len(samples.inputs) < 2:
        return ""
    sources = [index for index, _ in features(samples.inputs)]
    variances = encode(samples.inputs, samples.x, plan.inputs).var(axis=0)
    if variances.max() < 2 * variances[study.varying].min():
        return ""
    scales = np.sqrt(np.bincount(sources, variances, len(samples.inputs)))
    faint = [
        heading.name for heading, scale in zip(samples.inputs, scales, strict=True) if 0 < scale < FAINT * scales.max()
    ]
    fastest = f"Each input has its own scale: the fit bends most along “{samples.inputs[scales.argmax()].name}”"
    return f"{fastest}, and hardly along {_names(faint)}." if faint else f"{fastest}."


def _warps(study: Study, plan: Plan) -> str:
    samples = study.samples
    pairs = zip(features(samples.inputs), plan.inputs, strict=True)
    warped = [samples.inputs[index].name for (index, _), transform in pairs if transform.knee]
    warped += [samples.target.name] if plan.target.knee else []
    return (
        f"A logarithm-like scale for {_names(warped)} predicted better."
        if warped and plan.kernel.name != "linear"
        else ""
    )


def _cost(findings: Findings, plan: Plan) -> str:
    study = findings.proposal.study
    tried = study.settings.slack is None and study.table_rows <= MOST_DENSE_ROWS and not findings.lopsided
    chosen_slack = tried and plan.slack == 2
    slack = " 2-norm slack cross-validated better than 1-norm." if chosen_slack else ""
    if study.settings.C is not None:
        return ""
    if plan.noise.sigma == 0:
        return f"C is large, so that the {'tube holds' if plan.epsilon else 'fit passes through'} the data."
    return f"C = {number(plan.C, digits=2)} follows from the size of the signal against the noise.{slack}"


def _names(names: Sequence[str]) -> str:
    return _listed([f"“{name}”" for name in names])


def _rows(rows: Ints) -> str:
    return f"{'row' if len(rows) == 1 else 'rows'} {_listed([str(row) for row in rows])}"


def _listed(items: list[str]) -> str:
    """The count of the rest takes the last place, so it is never “1 more”."""
    return listed(items, MOST_NAMED - 1 if len(items) > MOST_NAMED else MOST_NAMED)
