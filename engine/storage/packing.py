"""The engine's values as JSON data plus arrays, and back.

The declared type of each field decides how it is read.
The file names no class, only kinds of kernel, so opening it runs no code.
"""

import math
from collections.abc import Callable
from dataclasses import MISSING, fields, is_dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

import numpy as np

from svr_lab.engine.arrays import Bools, Floats, Ints
from svr_lab.engine.kernels import KINDS
from svr_lab.engine.kernels.kernel import Kernel, Term, combined

ARRAY_TYPES: dict[Any, str] = {Floats: "<f8", Ints: "<i8", Bools: "|b1"}
NOT_FINITE = ("nan", "inf", "-inf")

StoreArray = Callable[[np.ndarray], str]
LoadArray = Callable[[str, str, tuple[int, ...]], np.ndarray]


class Damage(Exception):
    """What is wrong with a project file, as a clause."""


@cache
def field_types(kind: type) -> dict[str, Any]:
    hints = get_type_hints(kind)
    return {field.name: hints[field.name] for field in fields(kind)}


def pack(value: Any, kind: Any, store: StoreArray) -> Any:
    """JSON data for a value of the declared type. `store` takes each array and gives the name it is kept under."""
    if value is None:
        return None
    kind = _without_none(kind)
    if kind is float:
        return float(value) if math.isfinite(value) else repr(float(value))
    if kind in (int, bool, str):
        return kind(value)
    if kind in ARRAY_TYPES:
        array = np.ascontiguousarray(value, ARRAY_TYPES[kind])
        return {"array": store(array), "type": ARRAY_TYPES[kind], "shape": list(array.shape)}
    if kind is Kernel:
        return [
            [{"kind": term.name, **pack(term, type(term), store)} for term in product] for product in value.products
        ]
    if kind == frozenset[int]:
        return pack(np.sort(np.fromiter(value, np.int64, len(value))), Ints, store)
    if kind == tuple[str, ...]:
        return list(value)
    if get_origin(kind) is tuple:
        return [pack(item, part, store) for item, part in zip(value, _item_types(kind, len(value)), strict=True)]
    if isinstance(kind, type) and is_dataclass(kind):
        return {name: pack(getattr(value, name), part, store) for name, part in field_types(kind).items()}
    if get_origin(kind) is Literal:
        return value
    raise TypeError(f"A project can't hold a {kind}.")


def unpack(data: Any, kind: Any, load: LoadArray, where: str, older: bool = False) -> Any:
    """The value of the declared type that `data` stands for. `where` names it in a message.

    Data from an `older` format may lack fields that have a default.
    """
    if data is None and NoneType in get_args(kind):
        return None
    kind = _without_none(kind)
    if type(data) is kind:
        return data
    if kind in ARRAY_TYPES:
        match data:
            case {"array": str(name), "type": stored, "shape": [*shape]} if stored == ARRAY_TYPES[kind]:
                if len(shape) in (1, 2) and all(type(size) is int and size >= 0 for size in shape):
                    return load(name, stored, tuple(shape))
    elif kind is Kernel:
        if type(data) is list and data and all(type(product) is list and product for product in data):
            return combined(tuple(tuple(_term(term, load, where, older) for term in product) for product in data))
    elif kind == frozenset[int]:
        return frozenset(unpack(data, Ints, load, where).ravel().tolist())
    elif kind == tuple[str, ...]:
        if type(data) is list and set(map(type, data)) <= {str}:
            return tuple(data)
    elif get_origin(kind) is tuple:
        if type(data) is list and len(parts := _item_types(kind, len(data))) == len(data):
            return tuple(unpack(item, part, load, where, older) for item, part in zip(data, parts, strict=True))
    elif isinstance(kind, type) and is_dataclass(kind):
        types = field_types(kind)
        needed = {field.name for field in fields(kind) if not older or field.default is MISSING}
        if type(data) is dict and needed <= data.keys() <= types.keys():
            return kind(**{name: unpack(data[name], types[name], load, f"{where}.{name}", older) for name in data})
    elif kind is float:
        if type(data) in (int, float) or data in NOT_FINITE:
            return float(data)
    elif get_origin(kind) is Literal and data in get_args(kind):
        return data
    raise Damage(f"{where} is not what it should be")


def _term(data: Any, load: LoadArray, where: str, older: bool) -> Term:
    match data:
        case {"kind": str(name), **settings} if name in KINDS:
            try:
                return unpack(settings, KINDS[name], load, where, older)
            except ValueError as error:
                raise Damage(str(error)) from error
    raise Damage(f"{where} is not a kind of kernel")


@cache
def _without_none(kind: Any) -> Any:
    if get_origin(kind) in (Union, UnionType):
        (kind,) = (option for option in get_args(kind) if option is not NoneType)
    return kind


def _item_types(kind: Any, length: int) -> tuple[Any, ...]:
    parts = get_args(kind)
    return (parts[0],) * length if parts[-1] is Ellipsis else parts
