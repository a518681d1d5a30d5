"""What the user's settings decide, before any search."""

from dataclasses import replace

import numpy as np

from svr_lab.engine.arrays import Floats
from svr_lab.engine.data.samples import Samples
from svr_lab.engine.errors import Refusal
from svr_lab.engine.kernels import KERNEL_NAMES, KINDS, SETTING_LABELS, named
from svr_lab.engine.kernels.kernel import Kernel, Term
from svr_lab.engine.kernels.linear import Linear
from svr_lab.engine.kernels.matern import Laplacian, Matern32, Matern52
from svr_lab.engine.kernels.rbf import RBF
from svr_lab.engine.kernels.spline import Spline
from svr_lab.engine.svr.encoding import Features, coded, encode, one_hot
from svr_lab.engine.svr.formulation import within_reach
from svr_lab.engine.svr.settings import LARGEST_NUMBER, UNBOUNDED, Settings, TermKind
from svr_lab.engine.svr.transform import Transform, bent, standardising
from svr_lab.engine.tuning import thresholds
from svr_lab.engine.wording import number

# The search chooses among these, starting from the first. Any other kernel is used only when it is asked for.
SEARCHED = tuple(kind.name for kind in (Matern52, RBF, Matern32, Laplacian, Linear))
SIGNS = {"up": 1, "down": -1, "no": 0}


def open_kernels(settings: Settings) -> tuple[str, ...]:
    """The kernels among which to choose: those that have every kernel setting that was given."""
    names = (settings.kernel,) if settings.kernel else KERNEL_NAMES
    for field, label in SETTING_LABELS.items():
        if getattr(settings, field) is None:
            continue
        if not (owners := tuple(name for name in names if field in KINDS[name].settings)):
            subject = f"The {names[0]} kernel has no" if settings.kernel else "No kernel has those settings and also"
            raise Refusal(f"{subject} {label}, so leave it out or choose another kernel.")
        names = owners
    return tuple(name for name in SEARCHED if name in names) or names[:1]


def asks_for_terms(settings: Settings) -> bool:
    return bool(settings.terms) or any(length for _, length in settings.periods)


def wants(settings: Settings, kind: TermKind, name: str = "") -> bool | None:
    """Whether the sum must have this term or lack it, if that was said."""
    return next((kept for each, subject, kept in reversed(settings.terms) if (each, subject) == (kind, name)), None)


def may_sum_terms(settings: Settings) -> bool:
    """A given kernel, or a setting of one, means that kernel alone, unless terms are asked for too."""
    if not asks_for_terms(settings):
        return open_kernels(settings) == SEARCHED and settings.scale
    if not settings.scale or open_kernels(settings)[0] not in SEARCHED:
        what = f"the {open_kernels(settings)[0]} kernel" if settings.scale else "unscaled data"
        raise Refusal(f"Terms and cycles can't be chosen for {what}, so leave them on auto.")
    return True


def searched_gamma(settings: Settings) -> float | None:
    """The γ that the search must keep to. In a sum it replaces the first term's only when all else is settled."""
    return None if asks_for_terms(settings) else settings.gamma


def is_textbook(settings: Settings) -> bool:
    """Whether the user asked for the plain SVR: one scale for all inputs, one tube width, and nothing else unasked."""
    return not settings.scale or _gives_the_problem(settings)


def leaves_nothing_open(settings: Settings) -> bool:
    has_width = settings.kernel is not None and "gamma" in KINDS[settings.kernel].settings
    return _gives_the_problem(settings) and (settings.gamma is not None or not has_width) and not settings.proportional


def _gives_the_problem(settings: Settings) -> bool:
    tube_given = settings.epsilon is not None or settings.nu is not None
    return settings.kernel is not None and settings.C is not None and tube_given and not asks_for_terms(settings)


def may_shape_inputs(settings: Settings) -> bool:
    """A given γ applies to the standardised inputs, so it rules out a scale or warp for each."""
    return searched_gamma(settings) is None and not is_textbook(settings)


def may_warp_target(samples: Samples, settings: Settings) -> bool:
    """A given ε or C is meant for the target as it is, and so are error bars. A warp makes the noise grow."""
    unasked = (settings.epsilon, settings.C, settings.proportional) == (None,) * 3
    return settings.scale and unasked and samples.errors is None and samples.target.name not in settings.log


def may_choose_slack(settings: Settings) -> bool:
    """A given C, ε or ν would mean something else under each norm, so it is read as for the usual 1-norm."""
    return settings.scale and (settings.slack, settings.C, settings.epsilon, settings.nu) == (None,) * 4


def may_vary_tube(settings: Settings) -> bool:
    return settings.nu is None and not is_textbook(settings) if settings.proportional is None else settings.proportional


def check_magnitudes(samples: Samples) -> None:
    columns = np.ascontiguousarray(np.vstack([samples.x.T, samples.y]))
    ends = zip(np.fmin.reduce(columns, axis=1).tolist(), np.fmax.reduce(columns, axis=1).tolist(), strict=True)
    for heading, (low, high) in zip((*samples.inputs, samples.target), ends, strict=True):
        if (size := max(-low, high)) > LARGEST_NUMBER or 0 < high - low < 1 / LARGEST_NUMBER:
            raise Refusal(
                f"Column “{heading.name}” holds numbers near {size:.1g}, too extreme to fit: change its unit."
            )


def logarithm(values: Floats, name: str) -> Transform:
    """A logarithmic scale, on which a blank of 0 lies about as far below the lowest value as the next lies above."""
    if values.min() < 0 or values.max() == 0:
        raise Refusal(f"“{name}” can't have a logarithmic scale, since it holds {number(values.min())}.")
    lowest = float(values[values > 0].min())
    return bent(values, 0.0, lowest * (1.0 if values.min() == 0 else 1e-8))


def plain_target(samples: Samples, settings: Settings) -> Transform:
    grows = settings.proportional and len(samples.inputs) > 1
    if (samples.target.name in settings.log or grows) and np.ptp(samples.y):
        logged = logarithm(samples.y, samples.target.name)
        if logged.gain:  # readings that differ only in their last digit can have one logarithm
            return logged
    if not settings.scale:
        return Transform()
    (transform,) = standardising(within_reach(samples.y)[:, None])
    return transform if transform.gain else replace(transform, gain=1.0)


def features_for(samples: Samples, settings: Settings) -> Features:
    return (coded if may_sum_terms(settings) else one_hot)(samples.inputs)


def plain_inputs(samples: Samples, features: Features, name: str, settings: Settings) -> tuple[Transform, ...]:
    columns = encode(features, samples.x)
    made = list(standardising(columns)) if settings.scale else [Transform()] * columns.shape[1]
    for place, feature in enumerate(features):
        if feature.is_label:
            made[place] = Transform()
        if (heading := samples.inputs[feature.input]).name in settings.log:
            if heading.kind == "category":
                raise Refusal(f"“{heading.name}” holds categories, which have no logarithm.")
            made[place] = logarithm(columns[:, place], heading.name)
    if name != Spline.name or not settings.scale:
        return tuple(made)
    # The spline's knots lie in [0, 1].
    ends = (replace(each, centre=0.0, gain=1.0).forward(column) for each, column in zip(made, columns.T, strict=True))
    spans = ((float(values.min()), float(np.ptp(values))) for values in ends)
    return tuple(
        replace(each, centre=low, gain=1 / length if length else 0.0)
        for each, (low, length) in zip(made, spans, strict=True)
    )


def plain_kernel(
    samples: Samples, features: Features, inputs: tuple[Transform, ...], name: str, settings: Settings
) -> Term:
    """With the usual values for the settings that were left out. On unscaled data those are scikit-learn's."""
    if settings.scale:
        kernel = with_settings(named(name, gamma=1 / len(inputs), coef0=1.0), settings)
        return kernel.fitted_to(np.outer([0.0, 1.0], np.ones(len(inputs))))
    x = encode(features, samples.x, inputs)
    return with_settings(named(name, gamma=1 / (float(x.var()) * len(inputs) or 1.0)), settings).fitted_to(x)


def with_settings(kernel: Term, settings: Settings) -> Term:
    given = {field: value for field in kernel.settings if (value := getattr(settings, field)) is not None}
    return replace(kernel, **given)


def with_first_settings(kernel: Kernel, settings: Settings) -> Kernel:
    """The given settings, put into the first term of a sum."""
    return kernel.with_term(0, with_settings(kernel.terms[0], settings))


def directions(samples: Samples, settings: Settings) -> dict[int, int]:
    """The inputs whose direction was given: +1, −1, or 0 for either."""
    asked, found = dict(settings.monotone), {}
    for index, heading in enumerate(samples.inputs):
        if heading.kind == "category" and asked.get(heading.name, "no") != "no":
            raise Refusal(f"“{heading.name}” holds categories, which have no order along which to rise or fall.")
        if heading.kind != "category" and (direction := asked.get(heading.name, asked.get(""))):
            found[index] = SIGNS[direction]
    return found


def exact_rows(samples: Samples, settings: Settings) -> int | None:
    """None where a reduced set of centres is not wanted, or can't be solved."""
    reducible = settings.solver == "auto" and settings.nu is None and not monotone(samples, settings)
    return thresholds.MOST_ROWS_AT_FULL_RANK if reducible and settings.kernel is None else None


def monotone(samples: Samples, settings: Settings) -> tuple[tuple[int, int], ...]:
    return tuple((index, sign) for index, sign in directions(samples, settings).items() if sign)


def target_range(samples: Samples, settings: Settings) -> tuple[float, float]:
    """Noise may carry a reading past an end, but not most of them."""
    low, high = settings.range or UNBOUNDED
    if settings.range and np.mean((samples.y < low) | (samples.y > high)) > 0.5:
        raise Refusal(f"Most readings of “{samples.target.name}” lie outside the range that you gave, so widen it.")
    return low, high
