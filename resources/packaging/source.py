"""The application's own modules, as text."""

from resources.packaging import ROOT

OWN_PACKAGES = ("engine", "gui")


def own_modules() -> dict[str, str]:
    """Each module's source, by its importable name."""
    paths = sorted(path.relative_to(ROOT) for package in OWN_PACKAGES for path in (ROOT / package).rglob("*.py"))
    names = (".".join(path.with_suffix("").parts).removesuffix(".__init__") for path in paths)
    return {name: (ROOT / path).read_text(encoding="utf-8") for name, path in zip(names, paths, strict=True)}
