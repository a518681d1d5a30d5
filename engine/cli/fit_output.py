"""What svr-lab fit prints of a result: lines for people, and facts for --json."""

from typing import Any

from svr_lab.engine.insight import summary
from svr_lab.engine.validation.result import Result
from svr_lab.engine.wording import number


def facts(result: Result) -> dict[str, Any]:
    fit, plan = result.fit, result.fit.model.plan
    scores = ("rmse", "mae", "r2", "linear_rmse", "block_rmse", "folds")
    return {
        "rows": len(fit.samples),
        "target": fit.samples.target.name,
        "inputs": [heading.name for heading in fit.samples.inputs],
        "kernel": plan.kernel.name,
        **plan.kernel.setting_values,
        "C": plan.C,
        "epsilon": plan.epsilon,
        "nu": plan.nu,
        "slack": plan.slack,
        "noise": "lopsided" if plan.noise.lopsided else plan.noise.spec.name,
        "noise_sigma": plan.noise.sigma,
        "support_vectors": int(fit.support.sum()),
        "on_tube": int(fit.on_tube.sum()),
        "outside_tube": int(fit.outside.sum()),
        "solver": fit.solver,
        "violation": fit.violation,
        "primal": fit.primal,
        "dual": fit.dual,
        "gap": fit.gap,
        "fit_seconds": fit.seconds,
        "training_rmse": fit.rmse,
        **{f"validation_{score}": getattr(result.validation, score, None) for score in scores},
        "reasons": list(plan.reasons),
    }


def lines(result: Result) -> list[str]:
    plan, unit = result.fit.model.plan, result.fit.samples.target.unit
    values = {**plan.kernel.setting_values, "C": plan.C, **({} if plan.nu is None else {"ν": plan.nu})}
    listed = ", ".join(f"{name} = {number(value)}" for name, value in values.items())
    return [
        f"{plan.kernel.label} kernel, {listed}, ε = {number(plan.epsilon, unit)}, {plan.slack}-norm slack",
        summary.headline(result),
        *([summary.accuracy(result.validation, unit)] if result.validation else []),
        *plan.reasons,
    ]
