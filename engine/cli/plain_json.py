"""Strict JSON from numpy's values, with null for what is not finite."""

import json
import math
from collections.abc import Mapping

import numpy as np


def plain_json(values: Mapping[str, object]) -> str:
    return json.dumps({name: _finite(np.asarray(value).tolist()) for name, value in values.items()})


def _finite(value: object) -> object:
    if isinstance(value, list):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
