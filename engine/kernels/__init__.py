"""The kinds of kernel. A new one is a file with its formula, and a line in one of these two lists."""

from typing import Any

from svr_lab.engine.kernels import (
    additive,
    category,
    linear,
    local,
    matern,
    periodic,
    polynomial,
    rational_quadratic,
    rbf,
    spline,
)
from svr_lab.engine.kernels.kernel import Term

# Those that a user can choose by name, in the order of the menu.
_OFFERED: tuple[type[Term], ...] = (
    rbf.RBF,
    matern.Matern32,
    matern.Matern52,
    matern.Laplacian,
    rational_quadratic.RationalQuadratic,
    linear.Linear,
    polynomial.Polynomial,
    spline.Spline,
)
# Those that are only of use as one term of several.
_BUILDING_BLOCKS: tuple[type[Term], ...] = (
    periodic.Periodic,
    category.Category,
    local.Local,
    additive.Levels,
    additive.Bends,
)

KINDS = {kind.name: kind for kind in (*_OFFERED, *_BUILDING_BLOCKS)}
KERNEL_NAMES = tuple(kind.name for kind in _OFFERED)
KERNEL_LABELS = {kind.name: kind.label for kind in _OFFERED}
# Each setting that a kernel may have, as a message names it.
SETTING_LABELS = {"gamma": "γ", "degree": "degree", "coef0": "coef0", "knots": "knots"}


def named(name: str, **settings: Any) -> Term:
    """The kernel of this name, with those of the settings that it has and that are not None."""
    kind = KINDS[name]
    return kind(**{key: value for key, value in settings.items() if key in kind.settings and value is not None})
