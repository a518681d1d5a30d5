"""The live half of a lesson: its plots, readouts and controls."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QLabel, QVBoxLayout, QWidget

from svr_lab.engine.errors import Refusal
from svr_lab.engine.lessons.lesson import Lesson, Menu, Scene, Slider, State
from svr_lab.engine.wording import number
from svr_lab.gui.jobs import Lane
from svr_lab.gui.plots.canvas import Pointer
from svr_lab.gui.plots.plot import Plot
from svr_lab.gui.widgets.choice import Choice
from svr_lab.gui.widgets.form import labelled
from svr_lab.gui.widgets.message import Message
from svr_lab.gui.widgets.parameter import Parameter
from svr_lab.gui.widgets.text import button, plain_label

CONTROL_COLUMNS = 2
NAME_WIDTH = 64


class Bench(QWidget):
    """Works for any lesson. Plots and readouts are made when its first scene says which there are."""

    def __init__(self, lesson: Lesson) -> None:
        super().__init__()
        self.lesson, self.state = lesson, lesson.start
        self.scene: Scene | None = None
        self.plots: list[Plot] = []
        self.controls: dict[str, Parameter | Choice] = {}
        self.readouts: dict[str, QLabel] = {}
        self.remark, self.message = plain_label(wrap=True), Message()
        self.lane = Lane(self)
        self._plot_grid, self._readout_grid = QGridLayout(), QGridLayout()
        self._readout_grid.setVerticalSpacing(0)
        self.reset_button = button("Start again", "Put the controls and the points back", self._reset)

        controls = QGridLayout()
        controls.setHorizontalSpacing(24)
        for index, control in enumerate(lesson.controls):
            row, side = divmod(index, CONTROL_COLUMNS)
            controls.addWidget(self._slider(control) if isinstance(control, Slider) else self._menu(control), row, side)
            controls.setColumnStretch(side, 1)
        comment = QHBoxLayout()
        comment.addWidget(self.remark, 1)
        comment.addWidget(self.reset_button)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addLayout(self._plot_grid, 1)
        for part in (self._readout_grid, comment, controls):
            column.addLayout(part)
        column.addWidget(self.message)
        self._reset()

    def set_state(self, state: State) -> None:
        self.state = state
        self.message.clear()
        self._show_controls()
        self.lane.submit(
            lambda _: self.lesson.scene(state), partial(self._show, state), self.message.say, interrupt=False
        )

    def _reset(self) -> None:
        self.set_state(self.lesson.start)
        for plot in self.plots:
            plot.reset_view()

    def _slider(self, control: Slider) -> QWidget:
        made = self.controls[control.key] = Parameter(
            control.label,
            control.tip,
            control.low,
            control.high,
            log=control.log,
            whole=control.whole,
            name_width=NAME_WIDTH,
        )
        made.edited.connect(partial(self._slide, control))
        made.refused.connect(self.message.say)
        return made

    def _menu(self, control: Menu) -> QWidget:
        choice = self.controls[control.key] = Choice(control.label, control.tip, dict(enumerate(control.options)))
        choice.edited.connect(partial(self._change, control.key))
        return labelled(control.label, choice, NAME_WIDTH)

    def _slide(self, control: Slider, value: float) -> None:
        try:
            control.check(value)
        except Refusal as refusal:
            self._show_controls()
            self.message.say(refusal)
        else:
            self._change(control.key, value)

    def _change(self, key: str, value: float) -> None:
        self.set_state(self.state.changed({key: value}))

    def _drag(self, pointer: Pointer) -> None:
        assert self.scene
        self.set_state(self.state.dragged(self.scene.figures[0], pointer.index, pointer.x, pointer.y))

    def _show_controls(self) -> None:
        for key, control in self.controls.items():
            control.set_value(float(f"{self.state[key]:.5g}"))

    def _show(self, state: State, scene: Scene) -> None:
        if self.scene is None:
            self._build(scene)
        self.scene = scene
        if state.last == self.state.last:  # or the user has since taken hold of a linked control
            self.state = replace(self.state, values={**self.state.values, **scene.linked})
            self._show_controls()
        for plot, figure in zip(self.plots, scene.figures, strict=True):
            plot.show_figure(figure)
        for name, value in scene.readouts.items():
            self.readouts[name].setText(number(value).replace("-", "−"))
        self.remark.setText(scene.remark)

    def _build(self, scene: Scene) -> None:
        self.plots = main, *others = [Plot(figure.title) for figure in scene.figures]
        main.dragged.connect(self._drag)
        self._plot_grid.addWidget(main, 0, 0, len(others), 1)
        for row, plot in enumerate(others):
            self._plot_grid.addWidget(plot, row, 1)
        self._plot_grid.setColumnStretch(0, 3)
        self._plot_grid.setColumnStretch(1, 2)
        for place, name in enumerate(scene.readouts):
            value = self.readouts[name] = plain_label(bold=True)
            value.setAccessibleDescription(name)
            self._readout_grid.addWidget(
                plain_label(name, wrap=True, muted=True), 0, place, Qt.AlignmentFlag.AlignBottom
            )
            self._readout_grid.setColumnStretch(place, 1)
            self._readout_grid.addWidget(value, 1, place)
