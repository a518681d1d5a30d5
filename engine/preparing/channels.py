"""Which inputs are the ordered channels of a spectrum: those declared, or those that names or neighbours show."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from svr_lab.engine.arrays import Floats, thin
from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.data.samples import Samples
from svr_lab.engine.data.table import Heading
from svr_lab.engine.errors import Refusal
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.svr.spectrum import FEWEST_DECLARED, Spectrum

FEWEST_NAMED, FEWEST_UNNAMED = 16, 24
# So many columns that are named by places along an axis are a spectrum however noisy they are.
PLAINLY_MANY = 64
FEWEST_ROWS, JUDGED_ROWS = 8, 300
# Correlations of neighbouring channels: typical of named and of unnamed spectra, and the least that links two.
NAMED_ALIKE, UNNAMED_ALIKE, LINKED = 0.6, 0.95, 0.7
# Order matters if neighbours differ by less than this share of what distant channels do.
ORDERED = 0.25
# So many linked channels make a band, and so many noisy ones beside it belong to the spectrum too.
BAND = 8
YEARS = (1800, 2100)
_NUMBERED = re.compile(r"(\D*?)(\d+(?:[.,]\d+)?)((?:\D|-1|\^-?1)*)")
_UNIT = re.compile(r"(?<![a-z])(nm|[µμu]m|cm\^?-1|cm⁻¹|1/cm|ppm|k?ev|[kmgt]?hz|m/z|mz)(?![a-z])", re.IGNORECASE)
_QUANTITIES = {"nm": "Wavelength", "m": "Wavelength", "cm": "Wavenumber", "hz": "Frequency", "ev": "Energy"}


def spectrum_of(samples: Samples, settings: Settings, unasked: bool = True) -> Spectrum | None:
    """One that isn't declared is looked for only if `unasked`, and not among inputs that the settings single out."""
    singled = {name for name, way in settings.monotone if way != "no"} | set(settings.log)
    singled |= {name for _, name, _ in settings.terms if name} | {name for name, _ in settings.periods if name}
    if settings.spectrum is not None:
        channels = _declared(samples.inputs, settings.spectrum, singled)
    else:
        channels = _recognised(samples) if unasked and "" not in singled else []
        channels = [] if singled & {samples.inputs[index].name for index in channels} else channels
    return Spectrum(tuple(channels), *_axis([samples.inputs[index] for index in channels])) if channels else None


def declared_channels(dataset: Dataset, names: Sequence[str]) -> tuple[str, ...]:
    """The names, once it is clear that they can be a spectrum's channels."""
    for name in names:
        dataset.table.column(name)
        if name not in dataset.roles.inputs:
            raise Refusal(f"“{name}” is not an input, so it can't be a channel of the spectrum.")
    _check([dataset.table.column(name).heading for name in names], set())
    return tuple(names)


def _declared(inputs: Sequence[Heading], names: Sequence[str], singled: set[str]) -> list[int]:
    """Columns that are no longer inputs are passed over."""
    wanted = set(names)
    if channels := [index for index, heading in enumerate(inputs) if heading.name in wanted]:
        _check([inputs[index] for index in channels], singled)
    return channels


def _check(channels: Sequence[Heading], singled: set[str]) -> None:
    for heading in channels:
        if heading.kind != "number":
            raise Refusal(f"“{heading.name}” doesn't hold numbers, so it can't be a channel of the spectrum.")
        if singled & {heading.name, ""}:
            raise Refusal(f"“{heading.name}” is a channel of the spectrum, so it can't have its own trend or scale.")
    if len(channels) < FEWEST_DECLARED:
        raise Refusal(f"A spectrum needs at least {FEWEST_DECLARED} channels, and this one has {len(channels)}.")


def _recognised(samples: Samples) -> list[int]:
    if len(samples.inputs) < FEWEST_NAMED or len(samples) < FEWEST_ROWS:
        return []
    x, found = samples.x[thin(len(samples), JUDGED_ROWS)], [list[int]()]
    for stretch in _stretches(samples.inputs):
        z, headings = _unit_columns(x[:, stretch]), [samples.inputs[index] for index in stretch]
        links = _correlations(z, 1)
        if _names_places(headings):
            plain = len(stretch) >= PLAINLY_MANY or _axis(headings)[1].unit
            found.append(stretch if plain or np.median(links) > NAMED_ALIKE else [])
        elif len(part := _linked_part(links, _numbers(headings) is not None)) >= FEWEST_UNNAMED:
            found.append(stretch[part.start : part.stop] if _is_smooth(z[:, part]) else [])
    return max(found, key=len)


def _stretches(inputs: Sequence[Heading]) -> Iterator[list[int]]:
    """Numeric inputs that follow each other, under names that differ only in their numbers or that have none."""

    def pattern(index: int) -> tuple[str, ...] | None:
        parts = _NUMBERED.fullmatch(inputs[index].label)
        return None if inputs[index].kind != "number" else (parts[1], parts[3]) if parts else ()

    for key, members in groupby(range(len(inputs)), pattern):
        if key is not None and len(stretch := list(members)) >= FEWEST_NAMED:
            yield stretch


def _numbers(headings: Sequence[Heading]) -> Floats | None:
    """Those in the names, if they only rise or only fall."""
    parts = [_NUMBERED.fullmatch(heading.label) for heading in headings]
    numbers = np.array([float(each[2].replace(",", ".")) if each else np.nan for each in parts])
    return numbers if (np.diff(numbers) > 0).all() or (np.diff(numbers) < 0).all() else None


def _names_places(headings: Sequence[Heading]) -> bool:
    """Whether the names are places along an axis, and not a count such as x1, x2 or a run of years."""
    if (numbers := _numbers(headings)) is None:
        return False
    if _axis(headings)[1].unit:
        return True
    counts = (numbers == numbers.round()).all() and np.median(np.abs(np.diff(numbers))) == 1 and numbers.min() < 100
    years = YEARS[0] <= numbers.min() and numbers.max() <= YEARS[1]
    bare = sum(map(str.isalpha, headings[0].name)) <= 1 or re.match("w[aln]|abs", headings[0].name, re.IGNORECASE)
    return bool(bare) and not (counts or years)


def _axis(headings: Sequence[Heading]) -> tuple[Floats, Heading]:
    if (numbers := _numbers(headings)) is None:
        return np.arange(1.0, len(headings) + 1), Heading("Channel")
    unit = found[1] if (found := _UNIT.search(headings[0].label)) else ""
    if not unit:
        return numbers, Heading("Channel")
    keys = (key for key in ("cm", "hz", "ev", "nm") if key in unit.lower())
    return numbers, Heading(_QUANTITIES.get(next(keys, unit[1:].lower()), "Position"), unit=unit)


def _unit_columns(x: Floats) -> Floats:
    """Whose products are correlations. Each column is held within its bulk, lest one wild row link them all."""
    known, ordered = ~np.isnan(x), np.sort(x, axis=0)
    counts, columns = np.maximum(known.sum(axis=0), 1), np.arange(x.shape[1])
    low, high = ordered[counts // 20, columns], ordered[counts - 1 - counts // 20, columns]
    z = np.where(known, (x.clip(low, high) - low) / np.where(high > low, high - low, 1), 0.0)
    # A gap takes the value of the channel before it, so that it weakens no link.
    z = (z - z.sum(axis=0) / counts) * known
    z = np.take_along_axis(z, np.maximum.accumulate(known * columns, axis=1), axis=1) * known.any(axis=0)
    return z / np.maximum(np.linalg.norm(z, axis=0), 1e-12)


def _correlations(z: Floats, lag: int) -> Floats:
    return (z[:, lag:] * z[:, :-lag]).sum(axis=0)


def _linked_part(links: Floats, numbered: bool) -> range:
    """From the first band to the last, and to the ends of numbered columns if more than a few are left there."""
    edges = np.flatnonzero(np.diff(np.r_[0, links > LINKED, 0])).reshape(-1, 2)
    bands = edges[edges[:, 1] - edges[:, 0] >= BAND]
    if not len(bands):
        return range(0)
    if not numbered:
        bands = bands[[np.argmax(bands[:, 1] - bands[:, 0])]]
    first, last = int(bands[0, 0]), int(bands[-1, 1])
    if numbered:
        first, last = first * (first < BAND), last if len(links) - last < BAND else len(links)
    return range(first, last + 1)


def _is_smooth(z: Floats) -> bool:
    """Sensors that all read one thing are as like their neighbours as they are like any other."""
    near, far = (float(np.median(_correlations(z, lag))) for lag in (1, z.shape[1] // 3))
    return near > UNNAMED_ALIKE and 1 - near < ORDERED * (1 - far)
