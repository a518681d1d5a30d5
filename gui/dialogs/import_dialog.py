"""The import preview: the table as read, corrections to the reading, and each column's role."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QHBoxLayout,
    QLineEdit,
    QPlainTextEdit,
    QPushButton,
    QSpinBox,
    QSplitter,
    QTabWidget,
    QVBoxLayout,
    QWidget,
)

from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.data.reading import Ambiguous, Reading, ReadOptions, read_source
from svr_lab.engine.data.reading.options import PartRefusal
from svr_lab.engine.data.reading.source import PASTED
from svr_lab.engine.data.roles import Roles, describe_passed_over, guess_roles, role_names
from svr_lab.engine.data.table import Table
from svr_lab.engine.errors import Refusal
from svr_lab.engine.progress import Progress
from svr_lab.engine.wording import count
from svr_lab.gui.dialogs.import_options import ReadingControls
from svr_lab.gui.dialogs.import_roles import RolePicker
from svr_lab.gui.jobs import Lane
from svr_lab.gui.widgets.activity import Activity
from svr_lab.gui.widgets.data_table import DataTable
from svr_lab.gui.widgets.message import Message
from svr_lab.gui.widgets.text import button, plain_label
from svr_lab.gui.widgets.text_table import Cells, TextTable

_NO_ROLES = Roles("", ())


class ImportDialog(QDialog):
    """`source` is a file, pasted text, or a dataset whose roles alone are edited.

    `dataset` is set while the reading and the roles can be fitted, and holds the result after accepting.
    """

    def __init__(
        self,
        source: Path | str | Dataset,
        parent: QWidget | None = None,
        options: ReadOptions | None = None,
        roles: Roles | None = None,
    ) -> None:
        super().__init__(parent)
        self.dataset: Dataset | None = None
        self.answers: list[QPushButton] = []
        self._source = source
        self._draft: Dataset | None = None
        self._chosen_roles = roles
        self._sheets: tuple[str, ...] = ()
        self._tables: tuple[str, ...] = ()
        self._lane = Lane(self)
        rereads = not isinstance(source, Dataset)

        self.controls = ReadingControls()
        self.controls.options = options or ReadOptions()
        self.message = Message()
        self.roles = RolePicker(can_reread=rereads)
        self.preview = DataTable("Preview", "The table as it was read")
        self.left_out = TextTable("Lines left out", "The lines of the file that are not in the table")
        self.notes = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.notes.setAccessibleName("Notes")
        self.notes.setToolTip("What was left out or decided while reading")
        self.summary = plain_label(muted=True)
        self._tabs = QTabWidget()
        self._answer_row = QHBoxLayout()
        self._lay_out(rereads)

        self.controls.changed.connect(self._read)
        self.roles.edited.connect(self._choose_roles)
        self.roles.refused.connect(self.message.say)
        self.roles.categories_toggled.connect(self._toggle_categories)
        self.finished.connect(self._lane.cancel)
        if isinstance(source, Dataset):
            self.setWindowTitle("Columns and their roles")
            self._show(source)
        else:
            self.setWindowTitle(f"Import {source.name if isinstance(source, Path) else PASTED.lower()}")
            self._read()

    def accept(self) -> None:
        if self.dataset:
            super().accept()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Enter in a field ends that edit, and doesn't also close the dialog."""
        typing = isinstance(self.focusWidget(), QLineEdit | QSpinBox)
        if not (typing and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)):
            super().keyPressEvent(event)

    def _lay_out(self, rereads: bool) -> None:
        box = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.ok_button = button("Import" if rereads else "Apply", "Fit the table with these roles", self.accept)
        box.addButton(self.ok_button, QDialogButtonBox.ButtonRole.ActionRole)
        box.rejected.connect(self.reject)
        self.ok_button.setDefault(True)
        self._tabs.setAccessibleName("Preview and left-out lines")
        self._tabs.setTabBarAutoHide(True)
        self._tabs.addTab(self.preview, "Table")
        if rereads:
            self._tabs.addTab(self.left_out, "Lines left out")
        self.notes.setFixedHeight(4 * self.fontMetrics().lineSpacing() + 12)
        splitter = QSplitter(childrenCollapsible=False)
        splitter.addWidget(self.roles)
        splitter.addWidget(self._tabs)
        splitter.setSizes([370, 650])
        bottom = QHBoxLayout()
        bottom.addWidget(self.summary, 1)
        bottom.addWidget(Activity(self._lane))
        bottom.addWidget(box)
        self._answer_row.addStretch()

        layout = QVBoxLayout(self)
        layout.addWidget(self.controls)
        layout.addWidget(self.message)
        layout.addLayout(self._answer_row)
        layout.addWidget(splitter, 1)
        layout.addWidget(self.notes)
        layout.addLayout(bottom)
        self.controls.setVisible(rereads)
        self.resize(1040, 620)

    def _read(self) -> None:
        if isinstance(self._source, Dataset):
            return
        self._withhold()
        self._draft = None
        work = partial(_read_with_roles, self._source, self.controls.options, self._chosen_roles)
        self._lane.submit(work, self._show_reading, self._show_refusal, stopped=self._offer_to_go_on)

    def _withhold(self) -> None:
        self.dataset = None
        self.ok_button.setEnabled(False)
        self.message.clear()
        while self.answers:
            answer = self.answers.pop()
            answer.hide()
            answer.deleteLater()

    def _offer_to_go_on(self) -> None:
        self._show_refusal(Refusal())
        self.message.say("Reading was stopped.", ("Read again", self._read), calm=True)

    def _show_reading(self, found: tuple[Reading, Roles]) -> None:
        reading, roles = found
        self._sheets, self._tables = reading.sheets, reading.tables
        self.controls.show_found(reading.found, reading.sheets, reading.tables, complete=True)
        self._show_left_out(reading)
        self._show(Dataset(reading.table, roles))

    def _show_left_out(self, reading: Reading | None) -> None:
        lines, total = (reading.left_out, reading.left_out_count) if reading else ((), 0)
        self.left_out.show_cells(
            Cells(("Line", "Why", "Text"), len(lines), lambda row, column: str(lines[row][column]), words=(1, 2))
        )
        shown = f"{len(lines):,} of {total:,}" if total > len(lines) else f"{total:,}"
        self._tabs.setTabText(1, f"Lines left out ({shown})")

    def _show_refusal(self, refusal: Refusal) -> None:
        if isinstance(refusal, PartRefusal):
            self._sheets, self._tables = refusal.sheets, refusal.tables or self._tables
        self.controls.show_found({}, self._sheets, self._tables)
        self.preview.clear()
        self.roles.show_roles(None, _NO_ROLES)
        self._show_left_out(None)
        self._show_notes(())
        self.summary.clear()
        if not isinstance(refusal, Ambiguous):
            self.message.say(refusal)
            return
        self.message.say(f"{refusal.cause}. Which is it?", calm=True)
        for position, (value, meaning) in enumerate(refusal.choices.items()):
            answer = button(meaning, "Read the file this way", partial(self.controls.set, refusal.option, value))
            self._answer_row.insertWidget(position, answer)
            self.answers.append(answer)

    def _show(self, draft: Dataset) -> None:
        self._withhold()
        self._draft = draft
        self.roles.show_roles(draft.table, draft.roles)
        self.preview.show_table(draft.table, draft.roles, draft.left_out)
        self._show_notes(draft.table.notes)
        self.summary.setText(_size(draft.table))
        if draft.roles.target:
            self._lane.submit(lambda _: _usable_rows(draft), partial(self._allow, draft), self.message.say)
        else:
            self._lane.cancel()
            self.message.say("Select a column of numbers and make it the target.")

    def _allow(self, dataset: Dataset, usable: tuple[int, tuple[str, ...]]) -> None:
        rows, notes = usable
        self.dataset = dataset
        self.ok_button.setEnabled(True)
        self._show_notes((*notes, *dataset.table.notes))
        inputs = count(len(dataset.roles.inputs), "input")
        self.summary.setText(f"{_size(dataset.table)} · the fit uses {count(rows, 'row')} and {inputs}")

    def _show_notes(self, notes: tuple[str, ...]) -> None:
        self.notes.setPlainText("\n".join(notes))
        self.notes.setVisible(bool(notes))

    def _choose_roles(self, roles: Roles) -> None:
        if self._draft:
            self._chosen_roles = roles
            self._show(replace(self._draft, roles=roles))

    def _toggle_categories(self, names: list[str]) -> None:
        self.controls.set("categories", tuple(sorted(set(self.controls.options.categories) ^ set(names))))


def _read_with_roles(
    source: Path | str, options: ReadOptions, chosen: Roles | None, progress: Progress
) -> tuple[Reading, Roles]:
    """The user's roles last for as long as their columns do."""
    reading = read_source(source, options, progress)
    if chosen and set(role_names(chosen)) <= set(reading.table.names):
        return reading, chosen
    with suppress(Refusal):
        return reading, guess_roles(reading.table)
    return reading, _NO_ROLES


def _usable_rows(dataset: Dataset) -> tuple[int, tuple[str, ...]]:
    samples = dataset.samples()
    return len(samples), (*filter(None, [describe_passed_over(dataset.table, dataset.roles)]), *samples.notes)


def _size(table: Table) -> str:
    return f"{count(len(table), 'row')} · {count(len(table.columns), 'column')}"
