import json

import pytest

from svr_lab.engine.data.reading import read_table
from svr_lab.engine.data.roles import guess_roles
from svr_lab.resources.packaging import ROOT

FOLDER = ROOT / "resources/samples"
SAMPLES = json.loads((FOLDER / "samples.json").read_text(encoding="utf-8"))


def test_every_table_is_listed_with_its_credit_and_licence():
    assert {sample["file"] for sample in SAMPLES} == {path.name for path in FOLDER.glob("*.csv")}
    assert all(sample["title"] and sample["credit"] and sample["licence"] for sample in SAMPLES)


@pytest.mark.parametrize("name", [sample["file"] for sample in SAMPLES])
def test_a_sample_opens_with_its_last_column_as_the_target_and_the_rest_as_inputs(name):
    *inputs, target = (FOLDER / name).read_text(encoding="utf-8").splitlines()[0].split(",")
    roles = guess_roles(read_table(FOLDER / name))
    assert (list(roles.inputs), roles.target) == (inputs, target)
