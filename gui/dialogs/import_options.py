"""The controls that correct how a file is read."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QGridLayout, QLineEdit, QSpinBox, QWidget

from svr_lab.engine.data.dataset import MAX_ROWS
from svr_lab.engine.data.reading import ReadOptions
from svr_lab.engine.data.reading.options import DATE_ORDERS, DECIMAL_MARKS, SEPARATORS
from svr_lab.gui.widgets.choice import Choice
from svr_lab.gui.widgets.text import check_box, plain_label

_ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "utf-16-le": "UTF-16, unmarked",
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "koi8-r": "Cyrillic, KOI8-R",
    "cp866": "Cyrillic, DOS",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp1257": "Baltic",
    "cp932": "Japanese",
    "euc_jis_2004": "Japanese, EUC",
    "gb18030": "Chinese, simplified",
    "big5hkscs": "Chinese, traditional",
    "cp949": "Korean",
    "mac_roman": "Mac, Western",
    "cp850": "DOS, Western",
    "iso8859-1": "Latin-1",
}
# option: label, tooltip, values
_CHOICES: dict[str, tuple[str, str, dict[Any, str]]] = {
    "sheet": ("Sheet", "The workbook's sheet to read", {}),
    "table": ("Table", "Which of the tables in the text or the sheet to read", {}),
    "encoding": ("Encoding", "Change this if accented letters or symbols look wrong", _ENCODINGS),
    "separator": ("Separator", "What stands between the cells", {name: name.title() for name in SEPARATORS}),
    "decimal": ("Decimal mark", "The mark in 1.5 or 1,5", {name: name.title() for name in DECIMAL_MARKS}),
    "date_order": ("Dates", "The order of day, month and year in 03/04/2021", DATE_ORDERS),
    "header": ("Header", "Whether the table's first row names the columns", {True: "Yes", False: "No"}),
    "transpose": ("Each line is", "Swap rows and columns if variables run across", {False: "A row", True: "A column"}),
}
# Each is shown only for a file that it bears on. option: label, tooltip
_SWITCHES = {
    "skip_hidden": ("Skip &hidden rows", "Leave out the rows that are hidden or filtered out in the sheet"),
    "stack": ("&Stack replicates", "Put replicates that lie side by side in one column, with a row for each"),
}
_ANSWERS = {"yes": True, "no": False}
_CONTROLS_IN_A_ROW = 4
_ROOM_FOR_A_SCROLL_BAR = 24


def part_choices(sheets: Sequence[str], tables: Sequence[str]) -> dict[str, dict[Any, str]]:
    """The values of the options `sheet` and `table`, with their texts."""
    numbered = {number: f"{number}: {text}" for number, text in enumerate(tables, 1)}
    return {"sheet": {name: name for name in sheets}, "table": numbered}


class ReadingControls(QWidget):
    """Each control's automatic entry shows what was found in the file."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.options = ReadOptions()
        self.choices = {option: Choice(label, tip) for option, (label, tip, _) in _CHOICES.items()}
        for option, choice in self.choices.items():
            choice.edited.connect(partial(self.set, option))
        self.first_line = QSpinBox(minimum=0, maximum=MAX_ROWS)
        self.first_line.setKeyboardTracking(False)
        self.first_line.setAccessibleName("First line")
        self.first_line.setToolTip("The line on which the table or its header starts; 0 finds it automatically")
        self.first_line.valueChanged.connect(lambda line: self.set("first_line", line or None))
        self.missing = QLineEdit(placeholderText="such as -999")
        self.missing.setAccessibleName("Missing marks")
        self.missing.setToolTip("Further marks for no value, separated by spaces")
        self.missing.editingFinished.connect(lambda: self.set("missing", tuple(self.missing.text().split())))
        self.switches = {option: check_box(label, tip) for option, (label, tip) in _SWITCHES.items()}

        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        for position, control in enumerate((*self.choices.values(), self.first_line, self.missing)):
            row, column = divmod(position, _CONTROLS_IN_A_ROW)
            label = plain_label(control.accessibleName())
            label.setBuddy(control)
            grid.addWidget(label, row, 2 * column)
            grid.addWidget(control, row, 2 * column + 1)
            grid.setColumnStretch(2 * column + 1, 1)
        for position, (option, switch) in enumerate(self.switches.items(), len(self.choices) + 2):
            row, column = divmod(position, _CONTROLS_IN_A_ROW)
            switch.clicked.connect(lambda on, option=option: self.set(option, on))
            grid.addWidget(switch, row, 2 * column, 1, 2)
        self.show_found({}, (), ())

    def set(self, option: str, value: Any) -> None:
        if getattr(self.options, option) == value:
            return
        # What was said about one sheet's layout doesn't hold for another.
        kept = ReadOptions() if option == "sheet" else self.options
        if option in ("encoding", "separator", "header", "first_line", "table", "transpose"):
            kept = replace(kept, categories=(), stack=False)  # they go by names that may now change
        if option in ("table", "first_line"):
            kept = replace(kept, table=None, first_line=None)
        self.options = replace(kept, **{option: value})
        self.changed.emit()

    def show_found(
        self, found: dict[str, str], sheets: Sequence[str], tables: Sequence[str], *, complete: bool = False
    ) -> None:
        """After a `complete` reading, controls that have no bearing on it are disabled."""
        parts = part_choices(sheets, tables)
        for option, choice in self.choices.items():
            values = parts.get(option, _CHOICES[option][2])
            given, seen = getattr(self.options, option), found.get(option, "")
            automatic = (
                f"Auto: {values.get(_ANSWERS.get(seen, seen), seen.capitalize())}" if seen and given is None else "Auto"
            )
            choice.set_options({None: automatic} | values)
            choice.set_value(given)
            choice.view().setMinimumWidth(choice.view().sizeHintForColumn(0) + _ROOM_FOR_A_SCROLL_BAR)
            choice.setEnabled(bool(values) and (bool(seen) or given is not None or not complete))
        for option, switch in self.switches.items():
            switch.setChecked(getattr(self.options, option))
            switch.setVisible(option in found or switch.isChecked())
        seen = found.get("first_line", "")
        self.first_line.setSpecialValueText(f"Auto: {seen}" if seen and not self.options.first_line else "Auto")
        self.first_line.setEnabled(bool(seen) or not complete)
        with QSignalBlocker(self.first_line):
            self.first_line.setValue(self.options.first_line or 0)
        if self.options.missing != tuple(self.missing.text().split()) and not self.missing.hasFocus():
            self.missing.setText(" ".join(self.options.missing))
