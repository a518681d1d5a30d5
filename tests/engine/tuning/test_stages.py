"""The quick part of the dirty-data benchmark: each stage on the kind of data that it is there for."""

import pytest

from svr_lab.engine.tuning.automatic import STAGE_NAMES
from tests.benchmarks.dirty_data import error

# stage: (the kind of data, the least factor by which the error grows without it)
WORTH = {
    "specimens": ("scans", 1.1),
    "wild values": ("codes in an input", 1.5),
    "ARD": ("useless inputs", 1.5),
    "screening": ("one bend among 200 inputs", 3),
    "input warps": ("skewed inputs", 1.5),
    "target warp": ("skewed target", 1.5),
    "roughness": ("few rows, many inputs", 1.3),
    "larger blocks": ("1,000 rows of 6 inputs", 1.01),
    "line": ("clean plane", 1.05),
    "power law": ("power law", 1.05),
    "standard curve": ("dilution series", 1.1),
    "series": ("forecast", 2),
    "outliers": ("outliers", 2),
    "lone outlier": ("one outlier in 9", 3),
    "proportional noise": ("proportional noise", 1.05),
    "heteroscedastic noise": ("varying noise", 1.05),
    "sum of terms": ("separate effects", 1.3),
    "noise shape": ("light tails", 1.02),
    "lopsided noise": ("counts", 1.5),
    "monotone": ("flat, then rising", 1.01),
    "slack": ("clean surface", 1.02),
    "narrow features": ("narrow peak", 3),
}
# These small tables vary much from seed to seed.
QUICK = ("power law", "clean plane", "flat, then rising")


def test_every_stage_is_accounted_for():
    assert set(WORTH) == set(STAGE_NAMES)


@pytest.mark.parametrize("stage", WORTH)
def test_a_stage_earns_its_place(stage):
    kind, factor = WORTH[stage]
    seeds = range(12 if kind in QUICK else 4)
    assert error(kind, seeds, [stage]) > factor * error(kind, seeds)
