"""The Fit panel: the SVR's settings, each fixed by the user or chosen from the data."""

from functools import partial

from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from svr_lab.engine.insight.findings import shape_name
from svr_lab.engine.kernels import KERNEL_LABELS, KINDS, SETTING_LABELS
from svr_lab.engine.svr.cycles import has_cycles
from svr_lab.engine.svr.plan import Plan
from svr_lab.engine.svr.settings import Settings
from svr_lab.gui.document import Document
from svr_lab.gui.panels.assumptions import Assumptions
from svr_lab.gui.panels.terms import Terms
from svr_lab.gui.widgets.choice import Choice, with_auto
from svr_lab.gui.widgets.fold import Fold
from svr_lab.gui.widgets.form import Form
from svr_lab.gui.widgets.message import Message
from svr_lab.gui.widgets.parameter import Parameter
from svr_lab.gui.widgets.text import button, check_box, plain_label

LOSSES = {1: "1-norm slack", 2: "2-norm slack", "nu": "ν-SVR"}
SOLVERS = {"auto": "Fast", "qp": "cvxopt QP (reference)"}
CHOICES = ("kernel", "slack", "solver", "scale")
FIRST_NU = 0.5
WIDEST_TUBE_IN_SIGMAS = 3.0


class FitPanel(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.kernel = Choice("Kernel", "The family of curves that the fit is built from")
        self.loss = Choice(
            "Loss", "How rows outside the tube are penalised. ν-SVR finds ε from a share of support vectors."
        )
        self.numbers = {
            "epsilon": Parameter("ε", "The tube's half-width, in the target's units", 0, 1, auto=True),
            "nu": Parameter(
                "ν", "The least share of support vectors, and the greatest share outside the tube", 0.01, 1
            ),
            "C": Parameter(
                "C", "The cost of slack: a larger C follows the points more closely", 1e-2, 1e4, log=True, auto=True
            ),
            "gamma": Parameter(
                "γ", "The kernel's inverse width: a larger γ allows sharper bends", 1e-3, 1e3, log=True, auto=True
            ),
            "degree": Parameter("Degree", "The degree of the polynomial or the spline", 0, 9, whole=True, auto=True),
            "coef0": Parameter("coef0", "The weight of a polynomial's lower powers", 0, 5, auto=True),
            "knots": Parameter(
                "Knots", "The spline's even knots; 0 means infinitely many", 0, 200, whole=True, auto=True
            ),
        }
        self.solver = Choice("Solver", "Both give the same checked optimum; the QP is far slower", SOLVERS)
        self.scale = check_box(
            "Standardise the data",
            "Makes the fit independent of units. Without it, C, γ and ε mean what they do in LIBSVM.",
        )
        self.message, self.terms, self.assumptions = Message(), Terms(document), Assumptions(document)
        self.all_auto = button("All auto", "Choose every setting from the data", document.reset_settings)
        self.stop = button("Stop", "Stop the search, and keep the best fit so far (Esc)", document.stop)

        heading = QHBoxLayout()
        heading.addWidget(plain_label("Fit", bold=True), 1)
        heading.addWidget(self.all_auto)
        heading.addWidget(self.stop)
        self.settings = Fold("Settings", "The kernel, the loss, ε, C and the solver")
        self._form = Form(self.settings.body)
        self._form.add(self.kernel, "Kernel")
        self._form.add(self.loss, "Loss")
        for parameter in self.numbers.values():
            self._form.add(parameter)
        self._form.add(self.solver, "Solver")
        self._form.add(self.scale)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addLayout(heading)
        folds = QVBoxLayout()
        folds.setSpacing(2)
        folds.addWidget(self.settings)
        folds.addWidget(self.message)
        folds.addWidget(self.terms)
        folds.addWidget(self.assumptions)
        column.addLayout(folds)
        Fold.align(self.settings, self.terms, self.assumptions)

        self.kernel.edited.connect(lambda name: document.change_settings(kernel=name))
        self.loss.edited.connect(self._choose_loss)
        self.solver.edited.connect(lambda name: document.change_settings(solver=name))
        self.scale.clicked.connect(lambda on: document.change_settings(scale=on))
        for field, parameter in self.numbers.items():
            parameter.edited.connect(partial(self._set_number, field))
            parameter.refused.connect(self.message.say)
        self.terms.refused.connect(self.message.say)
        self.assumptions.refused.connect(self.message.say)
        document.edited.connect(self.message.clear)
        document.setting_refused.connect(self.message.say)
        document.settings_changed.connect(self._show)
        document.dataset_changed.connect(self._show)
        document.result_changed.connect(self._show)
        document.fitter.search_lane.busy_changed.connect(self.stop.setEnabled)
        self._show()

    def _set_number(self, field: str, value: float | None) -> None:
        """By itself a given γ asks for one plain kernel, so on a sum the terms are kept in the same edit."""
        result = self._document.result
        is_of_a_sum = field == "gamma" and value is not None and result and _is_sum(result.fit.model.plan)
        self._document.change_settings(**{field: value}, **(self.terms.holding() if is_of_a_sum else {}))

    def _choose_loss(self, loss: int | str | None) -> None:
        if loss == "nu":
            self._document.change_settings(nu=self._document.settings.nu or FIRST_NU, slack=None)
        else:
            self._document.change_settings(slack=loss, nu=None)

    def _show(self) -> None:
        settings, result = self._document.settings, self._document.result
        plan = result.fit.model.plan if result else None
        kernel = plan.kernel.terms[0] if plan and not settings.kernel else KINDS[settings.kernel or "rbf"]
        self.kernel.set_options(with_auto(KERNEL_LABELS, None if settings.kernel or not plan else shape_name(plan)))
        self.kernel.set_value(settings.kernel)
        loss = settings.slack if settings.nu is None else "nu"
        self.loss.set_options(with_auto(LOSSES, None if loss or not plan else LOSSES[plan.slack]))
        self.loss.set_value(loss)
        self.solver.set_value(settings.solver)
        self.scale.setChecked(settings.scale)
        self.all_auto.setEnabled(settings != Settings())
        self.settings.hold_open(self._document.dataset.recipe is not None)
        fixed = sum(getattr(settings, name) != getattr(Settings(), name) for name in (*self.numbers, *CHOICES))
        self.settings.summary.setText(f"{fixed} set by you" if fixed else "All chosen from the data")

        if plan:
            scale = plan.noise.sigma or 0.01 * plan.target.step
            self.numbers["epsilon"].set_range(0, WIDEST_TUBE_IN_SIGMAS * scale)
        self._form.set_shown(self.numbers["nu"], settings.nu is not None)
        for field in SETTING_LABELS:
            self._form.set_shown(self.numbers[field], field in kernel.settings or getattr(settings, field) is not None)
        for field, parameter in self.numbers.items():
            given = getattr(settings, field)
            parameter.set_value(_chosen(plan, field) if given is None else given, auto=given is None)


def _is_sum(plan: Plan) -> bool:
    return len(plan.kernel.products) > 1 or has_cycles(plan)


def _chosen(plan: Plan | None, field: str) -> float | None:
    if plan is None:
        return None
    return plan.kernel.terms[0].setting_values.get(field) if field in SETTING_LABELS else getattr(plan, field)
