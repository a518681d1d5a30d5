"""What the user's settings decide, before any search."""

from dataclasses import replace

import numpy as np

from svr_lab.engine.arrays import Floats
from svr_lab.engine.errors import Refusal
from svr_lab.engine.solvers.kernels import KERNEL_NAMES, Kernel, KernelName
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.svr.transform import Transform

DISTANCE_KERNELS: tuple[KernelName, ...] = ("matern52", "rbf", "matern32", "laplacian")

# setting: (its name in a message, the kernels that have it)
KERNEL_SETTINGS: dict[str, tuple[str, tuple[KernelName, ...]]] = {
    "gamma": ("γ", (*DISTANCE_KERNELS, "poly")),
    "degree": ("degree", ("poly", "spline")),
    "coef0": ("coef0", ("poly",)),
    "knots": ("knots", ("spline",)),
}


def open_kernels(settings: Settings) -> tuple[KernelName, ...]:
    """The kernels among which to choose: those that have every kernel setting that was given."""
    names = (settings.kernel,) if settings.kernel else KERNEL_NAMES
    for field, (label, owners) in KERNEL_SETTINGS.items():
        if getattr(settings, field) is None:
            continue
        if not set(names) & set(owners):
            subject = f"The {names[0]} kernel has no" if settings.kernel else "No kernel has those settings and also"
            raise Refusal(f"{subject} {label}, so leave it out or choose another kernel.")
        names = tuple(name for name in names if name in owners)
    # The polynomial and spline kernels are used only when they are asked for.
    return tuple(name for name in (*DISTANCE_KERNELS, "linear") if name in names) or names[:1]


def is_textbook(settings: Settings) -> bool:
    """Whether the user asked for the plain SVR: one scale for all inputs, no warps and one tube width."""
    return not settings.scale or _gives_the_problem(settings)


def leaves_nothing_open(settings: Settings) -> bool:
    has_width = settings.kernel in KERNEL_SETTINGS["gamma"][1]
    return _gives_the_problem(settings) and (settings.gamma is not None or not has_width)


def _gives_the_problem(settings: Settings) -> bool:
    tube_given = settings.epsilon is not None or settings.nu is not None
    return settings.kernel is not None and settings.C is not None and tube_given


def may_shape_inputs(settings: Settings) -> bool:
    """A given γ applies to the standardised inputs, so it rules out a scale or warp for each."""
    return settings.gamma is None and not is_textbook(settings)


def may_warp_target(settings: Settings) -> bool:
    """A given ε or C is meant for the target as it is."""
    return settings.scale and settings.epsilon is None and settings.C is None


def may_choose_slack(settings: Settings) -> bool:
    """A given C, ε or ν would mean something else under each norm, so it is read as for the usual 1-norm."""
    return settings.scale and (settings.slack, settings.C, settings.epsilon, settings.nu) == (None,) * 4


def may_vary_tube(settings: Settings) -> bool:
    return settings.nu is None and not is_textbook(settings)


def standardising(columns: Floats) -> tuple[Transform, ...]:
    """A transform for each column, to mean 0 and variance 1. A constant column is dropped."""
    shifted = np.ascontiguousarray((columns - columns[0]).T)  # exact zeros where a column is constant
    size = np.abs(shifted).max(axis=1, keepdims=True)
    shifted /= np.where(size > 0, size, 1)  # so that squares neither overflow nor vanish
    centres, spreads = columns[0] + shifted.mean(axis=1) * size[:, 0], shifted.std(axis=1) * size[:, 0]
    pairs = zip(centres.tolist(), spreads.tolist(), strict=True)
    return tuple(Transform(centre, 1 / spread if spread else 0.0) for centre, spread in pairs)


def plain_target(y: Floats, settings: Settings) -> Transform:
    if not settings.scale:
        return Transform()
    (transform,) = standardising(y[:, None])
    return transform if transform.gain else replace(transform, gain=1.0)


def plain_inputs(features: Floats, name: KernelName, settings: Settings) -> tuple[Transform, ...]:
    if not settings.scale:
        return (Transform(),) * features.shape[1]
    if name != "spline":
        return standardising(features)
    pairs = zip(features.min(axis=0).tolist(), np.ptp(features, axis=0).tolist(), strict=True)
    return tuple(Transform(low, 1 / length if length else 0.0) for low, length in pairs)


def plain_kernel(features: Floats, name: KernelName, settings: Settings) -> Kernel:
    """The kernel for plainly scaled inputs, with the usual values for the settings that were left out."""
    if name == "spline":
        spans = ((0.0, 1.0),) * features.shape[1] if settings.scale else ()
        return with_settings(Kernel(name, degree=1, spans=spans), settings).spanning(features)
    spread = features.shape[1] if settings.scale else float(features.var(axis=0).sum()) or 1.0
    # LIBSVM's coef0 of 0 leaves a polynomial with only its highest power.
    as_libsvm = not settings.scale and _gives_the_problem(settings)
    coef0 = 1.0 if name == "poly" and not as_libsvm else 0.0
    return with_settings(Kernel(name, 1 / spread, coef0=coef0), settings)


def with_settings(kernel: Kernel, settings: Settings) -> Kernel:
    given = {field: value for field in KERNEL_SETTINGS if (value := getattr(settings, field)) is not None}
    return replace(kernel, **given)
