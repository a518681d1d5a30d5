"""The Experiments tab: the paper's figures and the location Monte Carlo, on any setup."""

from functools import partial

from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from svr_lab.engine.experiments.catalogue import EXPERIMENTS
from svr_lab.engine.experiments.outcome import Outcome
from svr_lab.engine.experiments.setup import Setup
from svr_lab.engine.experiments.trials import Runner
from svr_lab.gui.dialogs.csv_saver import CsvSaver
from svr_lab.gui.document import Document
from svr_lab.gui.jobs import Job, Lane
from svr_lab.gui.plots.plot import Plot
from svr_lab.gui.widgets.activity import Activity
from svr_lab.gui.widgets.choice import Choice
from svr_lab.gui.widgets.message import Message
from svr_lab.gui.widgets.setup_form import SetupForm
from svr_lab.gui.widgets.text import button, plain_label

MOST_PLOTS = 3


class ExperimentsView(QWidget):
    """Experiments draw their own data, so they leave the open work alone. Each runs when first shown."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._lane = Lane(self)
        self._outcomes: dict[str, Outcome] = {}
        titles = {name: experiment.title for name, experiment in EXPERIMENTS.items()}
        self.choice = Choice("Experiment", "The experiment to run", titles)
        self.choice.setMinimumContentsLength(max(map(len, titles.values())))
        self.form = SetupForm()
        self.run_button = button("Run", "Run the experiment with these settings", self._run_as_typed)
        self.reset_button = button("Paper's settings", "Go back to the settings of the paper", self.form.reset)
        self.export_button = button("Export CSV…", "Save the numbers behind the curves", self._ask_to_export)
        self.activity, self.message = Activity(self._lane), Message(closable=True)
        self._saver = CsvSaver(self, self.message)
        self.findings, self._question = plain_label(wrap=True), plain_label(wrap=True, muted=True)
        self.plots = [Plot(f"Experiment plot {number + 1}") for number in range(MOST_PLOTS)]
        self._arrange()

        self.choice.edited.connect(self._switch)
        self.form.edited.connect(self._show)
        self.form.refused.connect(self.message.say)
        self._lane.busy_changed.connect(self._show)
        self._switch()

    @property
    def outcome(self) -> Outcome | None:
        return self._outcomes.get(self.choice.value())

    def run(self) -> None:
        name = self.choice.value()
        keep = partial(self._keep, name)
        self.message.clear()
        self._lane.submit(partial(_run, name, self.form.value()), keep, self.message.say, shared=keep)

    def showEvent(self, event: object) -> None:
        self._run_if_empty()

    def _run_if_empty(self) -> None:
        if self.isVisible() and self.outcome is None:
            self.run()

    def _run_as_typed(self) -> None:
        self.run_button.setFocus()  # which commits a number that is still being typed
        self.run()

    def _arrange(self) -> None:
        top = QHBoxLayout()
        for widget in (self.choice, self.run_button, self.activity):
            top.addWidget(widget)
        top.addStretch(1)
        top.addWidget(self.reset_button)
        top.addWidget(self.export_button)
        self.findings.setMinimumHeight(2 * self.fontMetrics().lineSpacing() + 2)
        column = QVBoxLayout(self)
        column.addLayout(top)
        for part in (self._question, self.form, self.message):
            column.addWidget(part)
        plot_row = QHBoxLayout()
        for plot in self.plots:
            plot_row.addWidget(plot, 1)
        column.addLayout(plot_row, 1)
        column.addWidget(self.findings)

    def _switch(self) -> None:
        self._lane.stop()
        self.message.clear()
        experiment = EXPERIMENTS[self.choice.value()]
        self._question.setText(experiment.question)
        self.form.set_experiment(experiment)
        self._run_if_empty()
        self._show()

    def _keep(self, name: str, outcome: Outcome) -> None:
        self._outcomes[name] = outcome
        self._show()

    def _show(self) -> None:
        outcome = self.outcome
        figures = outcome.figures if outcome else ()
        needed = max(len(figures), 1)
        for index, plot in enumerate(self.plots):
            plot.setVisible(index < needed)
            plot.show_figure(figures[index] if index < len(figures) else None)
        self.export_button.setEnabled(outcome is not None)
        if outcome is None:
            self.findings.setText("" if self._lane.busy else "Press Run. The curves fill in as trials finish.")
            return
        stale = [] if outcome.setup == self.form.value() else ["The settings have changed since this run."]
        self.findings.setText(" ".join([*outcome.findings, outcome.extent, *stale]))

    def _ask_to_export(self) -> None:
        if self.outcome:
            self._saver.ask("Export the numbers", f"{self.choice.value()}.csv", self.outcome.table.columns)


def _run(name: str, setup: Setup, job: Job) -> Outcome:
    job.report(0, "Preparing")
    return EXPERIMENTS[name].run(setup, Runner(job, job.share))
