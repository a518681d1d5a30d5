import json
import zipfile
from contextlib import suppress
from dataclasses import fields, is_dataclass, replace
from functools import partial
from typing import get_args

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from svr_lab.engine.data.table import Table
from svr_lab.engine.errors import Refusal
from svr_lab.engine.kernels import KINDS
from svr_lab.engine.kernels.kernel import Combination, Kernel
from svr_lab.engine.storage import project_file
from svr_lab.engine.storage.packing import field_types
from svr_lab.engine.storage.project import Project
from svr_lab.engine.storage.project_file import DOCUMENT, VERSION, is_project, open_project, save_project
from svr_lab.engine.validation.intervals import interval
from tests.engine.storage.examples.make_example import FOLDER, answers
from tests.engine.storage.made import awkward_dataset

CURRENT_EXAMPLE = FOLDER / f"version-{VERSION}.svrlab"


def leaves(value):
    """Every class, number, text and array in a value, in a form that compares bit for bit."""
    if is_dataclass(value):
        return [type(value), *(leaf for field in fields(value) for leaf in leaves(getattr(value, field.name)))]
    if isinstance(value, tuple):
        return [len(value), *(leaf for item in value for leaf in leaves(item))]
    if isinstance(value, np.ndarray):
        return [(value.dtype, value.shape, value.tobytes())]
    return [value if value == value else "nan"]


def stored_classes(kind, within=()):
    if kind in within:
        return set()
    inside = partial(stored_classes, within=(*within, kind))
    if kind is Kernel:
        return {Combination, *KINDS.values()}
    if is_dataclass(kind):
        return {kind}.union(*map(inside, field_types(kind).values()))
    return set().union(*map(inside, get_args(kind)))


@pytest.fixture(scope="module")
def project():
    whole = open_project(CURRENT_EXAMPLE)
    return replace(whole, pinned=whole.pinned[-1:])


@pytest.fixture(scope="module")
def saved(project, tmp_path_factory):
    path = tmp_path_factory.mktemp("saved") / "saved.svrlab"
    save_project(project, path)
    return path


def rewritten(saved, change, compression=zipfile.ZIP_STORED, extra=b""):
    """A copy of a project with sound checksums, whose document has been through `change`."""
    path = saved.with_name("changed.svrlab")
    with zipfile.ZipFile(saved) as old, zipfile.ZipFile(path, "w", compression) as new:
        content = json.loads(old.read(DOCUMENT))
        change(content)
        for name in old.namelist():
            new.writestr(name, json.dumps(content) if name == DOCUMENT else old.read(name))
        new.writestr("extra", extra)
    return path


@pytest.mark.parametrize("version", range(1, VERSION + 1))
def test_the_example_of_each_version_opens_and_predicts_as_it_did(version):
    """If this fails after a stored dataclass has changed, add a migration, as docs/projects.md describes."""
    path = FOLDER / f"version-{version}.svrlab"
    expected = json.loads(path.with_suffix(".json").read_text())
    assert answers(open_project(path)) == {name: pytest.approx(values, rel=1e-9) for name, values in expected.items()}


def test_the_example_holds_every_stored_class():
    assert {leaf for leaf in leaves(open_project(CURRENT_EXAMPLE)) if isinstance(leaf, type)} == stored_classes(Project)


def test_an_older_version_goes_through_its_migrations(saved, monkeypatch):
    def reseed(data):
        return {**data, "settings": {**data["settings"], "seed": 99}}

    monkeypatch.setattr(project_file, "MIGRATIONS", (*project_file.MIGRATIONS, reseed))
    monkeypatch.setattr(project_file, "VERSION", VERSION + 1)
    assert open_project(saved).settings.seed == 99


def test_everything_comes_back_bit_for_bit(project, tmp_path):
    dataset = awkward_dataset()
    dataset.table.columns[0].values[:3] = np.nan, -0.0, 5e-324
    validation = replace(project.result.validation, r2=np.nan, block_rmse=np.inf)
    for each in (Project(dataset), replace(project, result=replace(project.result, validation=validation))):
        save_project(each, tmp_path / "p")
        assert leaves(open_project(tmp_path / "p")) == leaves(each)


def test_saving_twice_gives_the_same_bytes_and_shared_rows_are_kept_once(project, saved, tmp_path):
    save_project(project, tmp_path / "again")
    save_project(replace(project, pinned=project.pinned * 5), tmp_path / "pinned")
    assert (tmp_path / "again").read_bytes() == saved.read_bytes()
    with zipfile.ZipFile(saved) as one, zipfile.ZipFile(tmp_path / "pinned") as five:
        assert one.namelist() == five.namelist()


def test_a_project_is_known_by_its_content_or_its_suffix(saved, tmp_path):
    (tmp_path / "renamed.bin").write_bytes(saved.read_bytes())
    (tmp_path / "table.csv").write_text("x,y\n1,2\n")
    names = ("renamed.bin", "gone.svrlab", "table.csv", "gone.csv")
    assert [is_project(tmp_path / name) for name in names] == [True, True, False, False]


def test_a_project_that_would_not_open_is_not_saved(project, tmp_path):
    table = Table(project.dataset.table.columns, np.arange(3))
    with pytest.raises(Refusal, match="differ in length"):
        save_project(replace(project, dataset=replace(project.dataset, table=table)), tmp_path / "p")
    assert not list(tmp_path.iterdir())


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(Refusal, match=r"gone\.svrlab” could not be opened"):
        open_project(tmp_path / "gone.svrlab")


def fit_of(content):
    return content["project"]["result"]["fit"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda content: content.update(version=VERSION + 1, project=None), "newer SVR Lab"),
        (lambda content: content.pop("format"), "which format"),
        (lambda content: content["project"]["settings"].update(C=-1), "impossible setting"),
        (lambda content: content["project"]["settings"].update(surprise=1), "project.settings is not"),
        (lambda content: content["project"]["dataset"]["roles"].update(target="z"), "column that the table lacks"),
        (lambda content: fit_of(content)["beta"].update(shape=[10**12]), "stated size"),
        (lambda content: fit_of(content)["beta"].update(type="|O"), "fit.beta is not"),
        (lambda content: fit_of(content)["beta"].update(shape=[19, 2]), "does not match its rows"),
        (lambda content: fit_of(content)["model"]["plan"].update(inputs=[]), "scaling does not match"),
        (lambda content: fit_of(content)["model"]["function"].update(offset="nan"), "not finite"),
    ],
)
def test_what_is_wrong_is_named_and_the_file_is_left_alone(saved, change, message):
    path = rewritten(saved, change)
    before = path.read_bytes()
    with pytest.raises(Refusal, match=message):
        open_project(path)
    assert path.read_bytes() == before


def test_a_repacked_project_opens_unless_it_would_swell(project, saved):
    assert leaves(open_project(rewritten(saved, len, zipfile.ZIP_DEFLATED))) == leaves(project)
    with pytest.raises(Refusal, match="would unpack to"):
        open_project(rewritten(saved, len, zipfile.ZIP_DEFLATED, extra=bytes(70 * 2**20)))


@given(st.floats(0, 1, exclude_max=True))
def test_a_truncated_project_is_refused(saved, share):
    path, content = saved.with_name("cut.svrlab"), saved.read_bytes()
    path.write_bytes(content[: int(share * (len(content) - 1))])
    with pytest.raises(Refusal, match="damaged"):
        open_project(path)


@settings(max_examples=300)
@given(st.lists(st.tuples(st.integers(-3000, -1) | st.integers(0, 10**6), st.integers(0, 255)), min_size=1, max_size=4))
def test_a_scrambled_project_is_refused_or_unharmed(project, saved, changes):
    """Half of the changes fall in the ZIP's directory, at the end."""
    path, content = saved.with_name("scrambled.svrlab"), bytearray(saved.read_bytes())
    for position, byte in changes:
        content[position % len(content)] = byte
    path.write_bytes(content)
    with suppress(Refusal):
        assert leaves(open_project(path)) == leaves(project)


def slots(node):
    for key in node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ():
        yield node, key
        yield from slots(node[key])


@settings(max_examples=400)
@given(st.integers(0, 10**6), st.sampled_from([None, True, 0, -1, 2, 10**400, 1e308, "", "inf", "spline", [], [1], {}]))
def test_a_project_with_any_wrong_value_is_refused_or_still_predicts(saved, choice, value):
    def change(content):
        found = list(slots(content))
        node, key = found[choice % len(found)]
        node[key] = value

    try:
        opened = open_project(rewritten(saved, change))
    except Refusal:
        return
    for result in filter(None, (opened.result, *opened.pinned, *(opened.batch.results if opened.batch else ()))):
        with np.errstate(all="ignore"), suppress(Refusal):
            assert np.shape(result.fit.model.tube(result.fit.samples.x)) == (3, len(result.fit.samples))
            assert np.shape(interval(result, result.fit.samples.x, 0.9)) == (2, len(result.fit.samples))


@pytest.mark.parametrize(
    ("field", "value", "cause"),
    [
        ("gamma", -1, "γ"),
        ("amplitude", "nan", "amplitude"),
        ("columns", [99], "does not match its inputs"),
        ("kind", "os.system", "not a kind of kernel"),
        ("C", 0, "C must be"),
        ("slack", 3, "slack norm"),
        ("sigma", -1.0, "noise"),
        ("name", "pink", "noise"),
        ("gain", 0, "scaling"),
        ("freedom", -3, "validation"),
        ("range", [2, 1], "range"),
    ],
)
def test_a_hand_edited_field_is_refused_with_its_cause(saved, field, value, cause):
    def change(content):
        result = content["project"]["result"]
        for node, key in list(slots([result["fit"]["model"]["plan"], result["validation"]])):
            if key == field:
                node[key] = value

    with pytest.raises(Refusal, match=f"is damaged: .*{cause}"):
        open_project(rewritten(saved, change))
