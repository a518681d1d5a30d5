"""What is known of the experiment: its specimens, directions, scales, noise and range."""

from dataclasses import dataclass, field

from PySide6.QtCore import Signal

from svr_lab.engine.data.specimens import NOUNS
from svr_lab.engine.insight import findings
from svr_lab.engine.insight.spectra import channels_of
from svr_lab.engine.svr.fit import Fit
from svr_lab.engine.svr.settings import UNBOUNDED, Direction
from svr_lab.engine.svr.spectrum import FEWEST_DECLARED
from svr_lab.engine.tuning.changing import numeric_columns, ordered_inputs, with_direction
from svr_lab.engine.wording import count, listed
from svr_lab.gui.document import Document
from svr_lab.gui.widgets.channel_picker import ChannelPicker
from svr_lab.gui.widgets.choice import Choice, with_auto
from svr_lab.gui.widgets.fold import Fold
from svr_lab.gui.widgets.form import Form
from svr_lab.gui.widgets.range_picker import RangePicker, range_words

SPECIMENS = {"rows": "Each row is a specimen", "replicates": "Equal inputs are one specimen"}
DIRECTIONS = {"up": "Rising", "down": "Falling", "no": "Either way"}
GROWTHS = {True: "Grows with the signal", False: "Constant"}
GROWTH_WORDS = {"proportional": "grows with the signal", "varying": "varies"}
SCALES = {True: "Logarithmic"}
SINGLE_ROWS = "single rows"
MOST_NAMED = 2


@dataclass(frozen=True)
class _Found:
    """What the last finished search chose."""

    specimens: str = ""
    growth: str = ""
    bounds: tuple[float, float] | None = None
    directions: dict[str, Direction] = field(default_factory=dict)
    logarithms: tuple[str, ...] = ()
    channels: tuple[str, ...] = ()


class Assumptions(Fold):
    """With several inputs, the trend and the x scale are those of the input that is picked above them."""

    refused = Signal(str)

    def __init__(self, document: Document) -> None:
        super().__init__("Assumptions", "Replicates, noise, range, direction, scales and spectra")
        self._document = document
        self._fit: Fit | None = None
        self._found = _Found()
        self.specimens = Choice("Specimens", "Readings of one specimen share its error, and are held out together")
        self.growth = Choice("Size of the noise", "Whether larger readings scatter more, and so count for less")
        self.range = RangePicker()
        self.target_scale = Choice("Scale of the target", "The scale on which the target is fitted")
        self.input = Choice("Input", "The input whose trend and scale are shown below")
        self.direction = Choice("Trend", "Whether the fit may only rise or only fall along the input")
        self.input_scale = Choice("Scale of the input", "The scale on which the input is fitted")
        self.spectrum = ChannelPicker()
        self._form = Form(self.body)
        for control, name in (
            (self.specimens, "Repeats"),
            (self.growth, "Scatter"),
            (self.range, "Range"),
            (self.spectrum, "Spectra"),
            (self.target_scale, "y scale"),
            (self.input, "For input"),
            (self.input_scale, "x scale"),
            (self.direction, "Trend"),
        ):
            self._form.add(control, name)

        self.specimens.edited.connect(lambda kind: document.change_settings(specimens=kind))
        self.growth.edited.connect(lambda grows: document.change_settings(proportional=grows))
        self.range.edited.connect(lambda bounds: document.change_settings(range=bounds))
        self.spectrum.edited.connect(lambda channels: document.change_settings(spectrum=channels))
        self.range.refused.connect(self.refused)
        self.target_scale.edited.connect(lambda log: self._set_scale(document.dataset.roles.target, log))
        self.input_scale.edited.connect(lambda log: self._set_scale(self.input.value(), log))
        self.direction.edited.connect(self._set_direction)
        self.input.edited.connect(self._show)
        for changed in (document.dataset_changed, document.settings_changed, document.result_changed):
            changed.connect(self._follow)
        document.setting_refused.connect(self._show)
        self._shown_for: object = None
        self._follow()

    def _set_scale(self, name: str, log: bool | None) -> None:
        others = set(self._document.settings.log) - {name}
        self._document.change_settings(log=tuple(sorted(others | {name} if log else others)))

    def _set_direction(self, direction: Direction | None) -> None:
        document = self._document
        monotone = with_direction(
            document.settings.monotone, ordered_inputs(document.dataset), self.input.value(), direction
        )
        document.change_settings(monotone=monotone)

    def _follow(self) -> None:
        """A drag's passing fits choose nothing, so they cost nothing here."""
        document, settings = self._document, self._document.settings
        chosen = document.project.result
        if document.result is None:
            self._fit, self._found = None, _Found()
        elif chosen and chosen.fit is not self._fit:
            self._fit, self._found = chosen.fit, _found_in(chosen.fit)
        given = settings.specimens, settings.proportional, settings.range, settings.monotone, settings.log
        if (state := (given, settings.spectrum, self._found, document.dataset)) != self._shown_for:
            self._shown_for = state
            self._show()

    def _show(self) -> None:
        dataset, settings, found = self._document.dataset, self._document.settings, self._found
        roles, ordered, numeric = dataset.roles, ordered_inputs(dataset), numeric_columns(dataset)
        given = dict(settings.monotone)
        asked = {name: way for name in ordered if (way := given.get(name) or given.get(""))}
        marks = {name: [DIRECTIONS[way].lower()] for name, way in asked.items()}
        for name in settings.log:
            marks.setdefault(name, []).append("log")
        self.input.set_options(
            {name: f"{name} ({', '.join(marks[name])})" if name in marks else name for name in ordered}
        )
        name, fitted = self.input.value(), self._fit is not None

        self.range.set_value(settings.range, range_words(*found.bounds) if found.bounds and not settings.range else "")
        numbers = tuple(name for name in numeric if name != roles.target)
        seen = count(len(found.channels), "channel") if found.channels else "none" * fitted
        self.spectrum.set_value(numbers, settings.spectrum, found.channels, seen)
        _offer(self.specimens, SPECIMENS, settings.specimens, found.specimens)
        _offer(self.growth, GROWTHS, settings.proportional, GROWTH_WORDS.get(found.growth, found.growth))
        _offer(
            self.direction, DIRECTIONS, asked.get(name), DIRECTIONS[found.directions.get(name, "no")].lower() * fitted
        )
        for control, column in ((self.input_scale, name), (self.target_scale, roles.target)):
            scale = "logarithm-like" if column in found.logarithms else "linear"
            _offer(control, SCALES, column in settings.log or None, scale * fitted)
        for row, meaningful in (
            (self.specimens, not (roles.group or roles.time)),
            (self.growth, not roles.errors),
            (self.spectrum, len(numbers) >= FEWEST_DECLARED or bool(settings.spectrum)),
            (self.input, len(roles.inputs) > 1 and bool(ordered)),
            (self.input_scale, name in numeric),
            (self.direction, bool(ordered)),
        ):
            self._form.set_shown(row, meaningful)
        summary = " · ".join(self._summary(found.directions | asked))
        self.summary.setText(summary[:1].upper() + summary[1:])

    def _summary(self, directions: dict[str, Direction]) -> list[str]:
        """Only what departs from independent rows and a free curve."""
        settings, found, several = self._document.settings, self._found, len(self._document.dataset.roles.inputs) > 1
        parts = [found.specimens] if found.specimens != SINGLE_ROWS or settings.specimens else []
        for way in ("up", "down"):
            if names := [name for name, own in directions.items() if own == way]:
                parts.append(DIRECTIONS[way].lower() + (f" with {listed(names, MOST_NAMED)}" if several else ""))
        if found.channels:
            parts.append("spectra")
        if settings.log:
            parts.append(f"log {listed(settings.log, MOST_NAMED)}")
        if found.growth == "proportional":
            parts.append("growing noise")
        if (bounds := settings.range or found.bounds) and bounds != UNBOUNDED:
            parts.append(range_words(*bounds))
        return [part for part in parts if part]


def _offer(control: Choice, options: dict, given: object, chosen: str) -> None:
    control.set_options(with_auto(options, chosen if given is None else ""))
    control.set_value(given)


def _found_in(fit: Fit) -> _Found:
    specimens, words = fit.samples.specimens, ""
    if specimens is not None:
        several = count(len(specimens), NOUNS[specimens.kind], findings.units_held_out(specimens))
        words = SINGLE_ROWS if specimens.are_rows else several
    logarithms = tuple(findings.log_scales(fit))
    channels = tuple(fit.samples.inputs[index].name for index in channels_of(fit))
    bounds = fit.model.plan.range
    return _Found(words, findings.noise_growth(fit), bounds, findings.directions(fit), logarithms, channels)
