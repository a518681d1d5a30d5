"""AutoSVR's parameters as the engine's settings, and back."""

import math
from argparse import Namespace
from collections.abc import Mapping
from dataclasses import astuple
from numbers import Integral, Real
from typing import Any, get_args

from sklearn.utils import check_random_state
from sklearn.utils._param_validation import Interval, Options, StrOptions

from svr_lab.engine.cli.terms import term_changes
from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.errors import Refusal
from svr_lab.engine.kernels import KERNEL_NAMES
from svr_lab.engine.library.tables import column_name, given_columns
from svr_lab.engine.preparing.channels import declared_channels
from svr_lab.engine.svr.settings import UNBOUNDED, Direction, Settings
from svr_lab.engine.theory.noise import NOISE_NAMES, noise_model
from svr_lab.engine.theory.noise_spec import NoiseSpec
from svr_lab.engine.tuning.changing import Periods, changed_settings, numeric_columns, ordered_inputs

# Those that `Settings` has under the same name, and whose range it checks, with the type that it holds them in.
_PLAIN: dict[str, type] = {
    **dict.fromkeys(("kernel", "specimens", "solver"), str),
    **dict.fromkeys(("gamma", "coef0", "C", "epsilon", "nu", "tol"), float),
    **dict.fromkeys(("degree", "knots", "slack"), int),
    **dict.fromkeys(("scale", "proportional"), bool),
}
_DIRECTIONS = get_args(Direction)
_COLUMNS = ["array-like", str, None]

CONSTRAINTS: dict[str, list[Any]] = {
    **{name: [Real, None] for name, kind in _PLAIN.items() if kind is float},
    "degree": [Integral, None],
    "knots": [Integral, None],
    "slack": [Options(Integral, {1, 2}), None],
    "kernel": [StrOptions(set(KERNEL_NAMES)), None],
    "noise": [StrOptions(set(NOISE_NAMES) - {"formula"}), tuple, None],
    "specimens": [StrOptions({"rows", "replicates"}), None],
    "solver": [StrOptions({"auto", "qp"})],
    "scale": ["boolean"],
    "proportional": ["boolean", None],
    "monotone": [StrOptions(set(_DIRECTIONS)), Mapping, None],
    "log": _COLUMNS,
    "categories": _COLUMNS,
    "spectrum": _COLUMNS,
    "terms": ["array-like", str, None],
    "periods": [Real, str, "array-like", Mapping, None],
    "time": [str, Integral, None],
    "target_range": [tuple, list, None],
    "random_state": [Interval(Integral, 0, None, closed="left"), "random_state"],
}


def listed_items(given: Any) -> list[Any]:
    """A lone name or number stands for a list of one."""
    return [] if given is None else [given] if isinstance(given, str | Real) else list(given)


def settings_of(parameters: Mapping[str, Any], dataset: Dataset) -> Settings:
    plain = {name: kind(parameters[name]) for name, kind in _PLAIN.items() if parameters[name] is not None}
    return changed_settings(
        Settings(),
        **plain,
        noise=_noise(parameters["noise"]),
        monotone=_monotone(parameters["monotone"], dataset),
        log=_logarithms(parameters["log"], dataset),
        range=_range(parameters["target_range"]),
        spectrum=_spectrum(parameters["spectrum"], dataset),
        **_terms_and_cycles(parameters["terms"], parameters["periods"], dataset),
        seed=_seed(parameters["random_state"]),
    )


def parameters_of(settings: Settings, dataset: Dataset) -> dict[str, Any]:
    """Those with which a refit would make the same choices."""
    noise, directions = settings.noise, dict(settings.monotone)
    everywhere = dict.fromkeys(ordered_inputs(dataset), directions.pop("")) if "" in directions else {}
    target_key = dataset.roles.target if "y" in given_columns(dataset) else "y"
    return {
        **{name: getattr(settings, name) for name in _PLAIN},
        "noise": noise and (noise.name if noise == NoiseSpec(noise.name) else astuple(noise)),
        "monotone": (everywhere | directions) if directions else dict(settings.monotone).get(""),
        "log": [target_key if name == dataset.roles.target else name for name in settings.log] or None,
        "categories": [name for name in dataset.roles.inputs if name not in ordered_inputs(dataset)] or None,
        "spectrum": None if settings.spectrum is None else list(settings.spectrum),
        "terms": [_term_text(*term) for term in settings.terms] or None,
        "periods": _periods_parameter(settings.periods),
        "time": dataset.roles.time,
        "target_range": settings.range,
        "random_state": settings.seed,
    }


def _noise(given: Any) -> NoiseSpec | None:
    if given is None:
        return None
    match given:
        case str(name):
            spec = NoiseSpec(name)
        case (str(name), Real() | None as shape) | (str(name), Real() | None as shape, str()):
            spec = NoiseSpec(name, None if shape is None else float(shape), *given[2:])
        case _:
            raise Refusal(f"noise must be a name, or a name and a shape such as ('student-t', 4), not {given!r}.")
    noise_model(spec)
    return spec


def _monotone(given: Any, dataset: Dataset) -> tuple[tuple[str, Direction], ...]:
    ordered = ordered_inputs(dataset)
    if not isinstance(given, Mapping):
        if given in ("up", "down") and not ordered:
            raise Refusal("monotone needs an input of numbers or dates, and every one holds categories.")
        return (("", given),) if given else ()
    directions = {column_name(key, given_columns(dataset), "monotone"): way for key, way in given.items()}
    for name, way in directions.items():
        if way not in _DIRECTIONS:
            raise Refusal(f"monotone takes 'up', 'down' or 'no' for “{name}”, not {way!r}.")
        if name not in ordered:
            raise Refusal(f"monotone needs an input of numbers or dates, which “{name}” is not.")
    return tuple(sorted(directions.items()))


def _logarithms(given: Any, dataset: Dataset) -> tuple[str, ...]:
    """The target goes by its own name or by “y”."""
    columns, target = given_columns(dataset), dataset.roles.target
    names = [
        target if key in (target, "y") and key not in columns else column_name(key, columns, "log")
        for key in listed_items(given)
    ]
    if unfit := [name for name in names if name not in numeric_columns(dataset)]:
        raise Refusal(f"log needs a column of numbers, which “{unfit[0]}” is not.")
    return tuple(dict.fromkeys(names))


def _spectrum(given: Any, dataset: Dataset) -> tuple[str, ...] | None:
    if given is None:
        return None
    names = [column_name(key, given_columns(dataset), "spectrum") for key in listed_items(given)]
    return declared_channels(dataset, names) if names else ()


def _terms_and_cycles(terms: Any, periods: Any, dataset: Dataset) -> dict[str, Any]:
    """They are spelt as on the command line, and read by it."""
    by_column = periods if isinstance(periods, Mapping) else {None: periods}
    cycles = [
        f"{'' if key is None else column_name(key, given_columns(dataset), 'periods')}={length}"
        for key, lengths in by_column.items()
        for length in (listed_items(lengths) or ([] if lengths is None else ["no"]))
    ]
    flags = Namespace(cycles=cycles, asked_terms=list(map(str, listed_items(terms))))
    try:
        return term_changes(flags, dataset, Settings())
    except Refusal as refusal:
        raise Refusal(str(refusal).replace("--period", "periods").replace("--term", "terms")) from None


def _term_text(kind: str, name: str, kept: bool) -> str:
    return f"{kind}{name and ':'}{name}={'yes' if kept else 'no'}"


def _periods_parameter(periods: Periods) -> list[float] | dict[str, list[float]] | None:
    if not periods:
        return None
    name, lengths = periods[0][0], [length for _, length in periods if length]
    return {name: lengths} if name else lengths


def _range(given: Any) -> tuple[float, float] | None:
    if given is None:
        return None
    if len(given) != 2 or not all(end is None or (isinstance(end, Real) and not math.isnan(end)) for end in given):
        raise Refusal(f"target_range must be a lowest and a highest value, either of which may be None, not {given}.")
    low, high = (open_end if end is None else float(end) for end, open_end in zip(given, UNBOUNDED, strict=True))
    return low, high


def _seed(given: Any) -> int:
    if given is None or isinstance(given, Integral):
        return int(given or 0)
    return int(check_random_state(given).randint(2**31 - 1))
