"""The terms of the sum, each of which can be kept or removed, and the adding of others."""

from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QListWidget, QListWidgetItem, QVBoxLayout

from svr_lab.engine.data.table import Heading
from svr_lab.engine.data.time_spans import parse_period
from svr_lab.engine.errors import Refusal
from svr_lab.engine.insight.term_list import Entry, changes_for, entries, found_entries, holding
from svr_lab.engine.svr.fit import Fit
from svr_lab.engine.tuning.changing import changed_settings, ordered_inputs
from svr_lab.engine.wording import listed
from svr_lab.gui.document import Document
from svr_lab.gui.jobs import Job, Lane
from svr_lab.gui.widgets.choice import Choice
from svr_lab.gui.widgets.fold import Fold
from svr_lab.gui.widgets.form import side_by_side
from svr_lab.gui.widgets.text import button, narrowed

STATES = {True: " (kept)", False: " (removed)", None: ""}
ANY_CYCLE = Entry("cycle")
MOST_LINES, MOST_SUMMED_UP = 6, 3


class Terms(Fold):
    """The list is that of the last finished search, so a drag's passing fits cost nothing here."""

    refused = Signal(str)

    def __init__(self, document: Document) -> None:
        super().__init__("Terms", "Keep, remove or add a line, an input's effect, the joint term or a cycle")
        self._document, self._lane, self._offering = document, Lane(self), Lane(self)
        self._fit: Fit | None = None
        self._found: tuple[Entry, ...] = ()
        self._entries: list[Entry] = []
        self._shown_for: tuple[object, ...] = ()
        self.list = QListWidget()
        self.list.setAccessibleName("Terms of the fit")
        self.list.setToolTip("The terms that the fit adds up, the largest first")
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.buttons = {
            True: button("Keep", "Have this term whatever the data say", partial(self._decide, True)),
            False: button("Remove", "Fit without this term", partial(self._decide, False)),
            None: button("Auto", "Let the data decide on this term", partial(self._decide, None)),
        }
        self.add = Choice("Add a term", "Add a term to the sum", {None: "Add"})
        self.length = QLineEdit()
        self.length.setAccessibleName("Length of the cycle")
        self.length.setToolTip("In the input's units. For dates it is in days, or such as 12 h or 1 year.")
        self.time = Choice("Input of the cycle", "The input along which the cycle repeats")
        self._arrange()

        self.list.currentRowChanged.connect(self._show_buttons)
        self.add.edited.connect(self._add)
        self.length.returnPressed.connect(self._add_cycle)
        self.time.edited.connect(self._show_unit)
        document.replaced.connect(self._cycle_row.hide)
        for changed in (document.dataset_changed, document.settings_changed, document.result_changed):
            changed.connect(self._follow)
        self._follow()

    def _arrange(self) -> None:
        actions = QHBoxLayout()
        actions.setSpacing(4)
        for each in self.buttons.values():
            actions.addWidget(narrowed(each))
        actions.addWidget(self.add, 1)
        for choice in (self.add, self.time):
            choice.setMinimumContentsLength(3)
        fields, add_cycle = (self.length, self.time), narrowed(button("Add", "Add the cycle", self._add_cycle))
        self._cycle_row = side_by_side(*fields, add_cycle, stretching=fields, spacing=4)
        self._cycle_row.hide()
        column = QVBoxLayout(self.body)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(4)
        column.addWidget(self.list)
        column.addLayout(actions)
        column.addWidget(self._cycle_row)

    def holding(self) -> dict[str, Any]:
        """The changes of settings that keep the present terms."""
        return holding(self._entries, self._document.settings)

    def _follow(self) -> None:
        chosen = self._document.project.result
        if self._document.result is None:
            self._lane.cancel()
            self._fit, self._found = None, ()
        elif chosen and chosen.fit is not self._fit:
            self._fit = chosen.fit
            self._lane.submit(partial(found_entries, chosen.fit), self._take)
        self._show()

    def _take(self, found: tuple[Entry, ...]) -> None:
        self._found = found
        self._show()

    def _inputs(self) -> list[Heading]:
        dataset = self._document.dataset
        return [dataset.table.column(name).heading for name in dataset.roles.inputs]

    def _show(self) -> None:
        settings, dataset = self._document.settings, self._document.dataset
        if (state := (settings.terms, settings.periods, self._found, dataset)) == self._shown_for:
            return
        if self._shown_for and self._shown_for[-1] is not dataset:
            self.add.set_options({None: "Add"})  # until the worker has named the terms of these inputs
        self._shown_for, inputs, selected = state, self._inputs(), self._selected()
        self._entries = entries(self._found, settings)
        texts = [entry.name(inputs) + STATES[entry.kept] for entry in self._entries]
        self.list.clear()
        for entry, text in zip(self._entries, texts, strict=True):
            item = QListWidgetItem(text, self.list)
            font = item.font()
            font.setStrikeOut(entry.kept is False)
            item.setFont(font)
        keys = [entry.key for entry in self._entries]
        self.list.setCurrentRow(keys.index(selected.key) if selected and selected.key in keys else 0)
        line = max(self.list.sizeHintForRow(0), self.fontMetrics().height())
        self.list.setFixedHeight(line * min(max(len(texts), 1), MOST_LINES) + 2 * self.list.frameWidth())
        is_plain = len(texts) < 2 and all(entry.kept is None and entry.kind != "cycle" for entry in self._entries)
        self.summary.setText("" if is_plain else listed(texts, MOST_SUMMED_UP))
        self._offer_others(inputs)
        self._show_buttons()

    def _offer_others(self, inputs: list[Heading]) -> None:
        ordered = ordered_inputs(self._document.dataset)
        self._offering.submit(partial(_other_terms, inputs, bool(ordered), self._entries), self.add.set_options)
        self.add.view().setMinimumWidth(self.list.sizeHint().width())
        self.time.set_options({name: name for name in ordered})
        self.time.setVisible(len(ordered) > 1)
        if not ordered:
            self._cycle_row.hide()

    def _selected(self) -> Entry | None:
        return self._entries[row] if 0 <= (row := self.list.currentRow()) < len(self._entries) else None

    def _show_buttons(self) -> None:
        entry = self._selected()
        for kept, each in self.buttons.items():
            each.setEnabled(entry is not None and entry.kept is not kept and (entry.key, kept) != (ANY_CYCLE.key, True))

    def _decide(self, kept: bool | None) -> None:
        if entry := self._selected():
            self._change(entry, kept)

    def _change(self, entry: Entry, kept: bool | None) -> None:
        document = self._document
        changes = changes_for(entry, kept, self._entries, document.settings)
        try:
            settings = changed_settings(document.settings, **changes)
        except Refusal as refusal:
            self.refused.emit(str(refusal))
        else:
            document.set_settings(settings, "Change terms")

    def _add(self, entry: Entry | None) -> None:
        self.add.set_value(None)
        self._cycle_row.setVisible(entry == ANY_CYCLE)
        if entry == ANY_CYCLE:
            likeliest = [each.input for each in self._entries if each.kind == "cycle" and each.input]
            likeliest += [heading.name for heading in self._inputs() if heading.kind == "date"]
            self.time.set_value(next(iter(likeliest), None))
            self._show_unit()
            self.length.setFocus()
        elif entry:
            self._change(entry, True)

    def _time(self) -> Heading:
        return self._document.dataset.table.column(self.time.value()).heading

    def _show_unit(self) -> None:
        unit = "days" if self._time().kind == "date" else self._time().unit
        self.length.setPlaceholderText(f"Length in {unit}" if unit else "Length")

    def _add_cycle(self) -> None:
        try:
            length = parse_period(self.length.text(), self._time().kind == "date")
        except Refusal as refusal:
            self.refused.emit(str(refusal))
            return
        self.length.clear()
        self._cycle_row.hide()
        self._change(Entry("cycle", self.time.value(), length), True)


def _other_terms(inputs: list[Heading], ordered: bool, entries: list[Entry], _: Job) -> dict[Entry | None, str]:
    """Those that can be added, by name."""
    present = {entry.key for entry in entries if entry.kept is not False}
    offers = {None: "Add"} | ({ANY_CYCLE: "Cycle…", Entry("line"): "Line"} if ordered else {})
    offers |= {Entry("joint"): Entry("joint").name(inputs)} if len(inputs) > 1 else {}
    offers |= {(entry := Entry("effect", each.name)): entry.name([each]) for each in inputs}
    return {entry: text for entry, text in offers.items() if not (entry and entry.key in present)}
