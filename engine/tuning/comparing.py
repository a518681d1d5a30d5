"""The one rule by which candidates are compared."""

import math

import numpy as np

from svr_lab.engine.tuning import thresholds
from svr_lab.engine.tuning.candidate import Candidate

GAUSSIAN_KURTOSIS = 3


def lead(challenger: Candidate, holder: Candidate) -> float:
    """The mean of two votes, each a log-likelihood: the evidence, and the errors on left-out specimens.

    The evidence is the sharper judge where the model is right, and the errors are the honest one where it is not.
    """
    if not math.isfinite(challenger.evidence.cost):
        return -math.inf
    if not math.isfinite(holder.evidence.cost):
        return math.inf
    loudest = thresholds.LOUDEST_EVIDENCE
    evidence = min(max(challenger.log_evidence - holder.log_evidence, -loudest), loudest)
    return (evidence + _left_out_lead(challenger, holder)) / 2


def _left_out_lead(challenger: Candidate, holder: Candidate) -> float:
    """Less one for each further hyperparameter that was tuned on those same rows."""
    study = holder.study
    judged, aside = study.inner, (challenger.rows.aside | holder.rows.aside)[study.inner]
    # Each error counts against the noise that the two expect there between them.
    noise = (challenger.evidence.variances * holder.evidence.variances) ** 0.25
    sizes = (np.abs([challenger.errors, holder.errors]) * study.target.gain / noise)[:, judged]
    ordinary = sizes.max(axis=0)[~aside if not aside.all() else aside]
    cap = np.partition(ordinary, place := int(thresholds.SQUARED_SHARE * (len(ordinary) - 1)))[place]
    # An outlier counts only by which comes nearer to it. Leaving it out would favour the one that missed it most.
    sizes[:, aside] -= np.maximum(sizes[:, aside].min(axis=0) - cap, 0)
    capped = np.minimum(sizes, cap)
    own, other = (np.bincount(study.specimens.labels[judged], loss) for loss in capped * (2 * sizes - capped) + 1e-300)
    # Where a few specimens hold most of the error, only they count.
    shares = (own + other) / (own + other).sum()
    count = min(float(np.count_nonzero(shares)), GAUSSIAN_KURTOSIS / float(shares @ shares))
    vote = count / 2 * (math.log(other.sum()) - math.log(own.sum())) - (
        challenger.evidence.tuned - holder.evidence.tuned
    )
    return vote * count / (count + thresholds.HALF_TRUSTED)
