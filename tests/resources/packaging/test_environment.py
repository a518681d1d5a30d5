import ast
import shutil
import sys
import tomllib
from importlib.metadata import packages_distributions

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from svr_lab.resources.packaging import ROOT, environment
from svr_lab.resources.packaging.errors import SetUpError
from svr_lab.resources.packaging.source import application_modules, own_modules

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]


def names(requirements):
    return {canonicalize_name(Requirement(requirement).name) for requirement in requirements}


def imported_libraries(modules):
    for text in modules.values():
        for node in ast.walk(ast.parse(text)):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module.partition(".")[0]


def test_every_library_that_the_source_imports_is_declared():
    libraries = set(imported_libraries(own_modules())) - sys.stdlib_module_names - {"svr_lab"}
    providers = packages_distributions()
    assert names(providers[library][0] for library in libraries) <= names(PROJECT["dependencies"])


def test_the_packaged_application_needs_nothing_that_only_the_library_does():
    assert "narwhals" not in set(imported_libraries(application_modules()))


def test_every_declared_dependency_is_pinned_to_a_version_that_it_allows():
    lines = environment.PINS.read_text(encoding="utf-8").splitlines()
    pins = dict(line.split("==") for line in lines if not line.startswith("#"))
    for group in (PROJECT["dependencies"], *PROJECT["optional-dependencies"].values()):
        for requirement in map(Requirement, group):
            assert pins[canonicalize_name(requirement.name)] in requirement.specifier


class Steps(list):
    """Stands in for venv, pip and the compiler, and records which of them ran."""

    failing = None

    def __call__(self, doing, *command):
        if doing == self.failing:
            raise SetUpError(doing)
        environment.FOLDER.mkdir(exist_ok=True)
        environment.PYTHON.touch()
        self.append(doing.split(" in ")[0])

    def taken_for(self, *extras):
        self.clear()
        environment.provide(extras)
        return list(self)


@pytest.fixture
def steps(tmp_path, monkeypatch):
    for name in ("pyproject.toml", "constraints.txt"):
        shutil.copy(ROOT / name, tmp_path)
    places = {"ROOT": "", "FOLDER": "env", "PYTHON": "env/python", "_CREATED": "env/created", "PINS": "constraints.txt"}
    for name, place in places.items():
        monkeypatch.setattr(environment, name, tmp_path / place)
    monkeypatch.setattr(environment, "_step", steps := Steps())
    return steps


INSTALLING = ["Installing the application libraries", "Compiling the solvers"]


def test_each_step_is_taken_once(steps):
    assert steps.taken_for() == ["Making a Python environment", *INSTALLING]
    assert steps.taken_for() == []
    assert steps.taken_for("test") == ["Installing the test libraries"]
    assert steps.taken_for("test") == []


def test_changed_pins_are_installed(steps):
    steps.taken_for()
    environment.PINS.write_text("numpy==9.0\n")
    assert steps.taken_for() == INSTALLING


def test_an_environment_that_another_python_could_not_fill_is_made_again(steps, monkeypatch):
    steps.failing = INSTALLING[0]
    with pytest.raises(SetUpError):
        steps.taken_for()
    steps.failing = None
    monkeypatch.setattr(sys, "version", "another")
    assert steps.taken_for() == ["Making a Python environment", *INSTALLING]
    monkeypatch.setattr(sys, "version", "yet another")
    assert steps.taken_for() == []


def test_a_failed_step_is_taken_again(steps):
    steps.failing = INSTALLING[0]
    with pytest.raises(SetUpError):
        steps.taken_for()
    steps.failing = None
    assert steps.taken_for() == INSTALLING
