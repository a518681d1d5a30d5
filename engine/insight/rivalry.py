"""How the SVR did against its rivals, in words and as a table."""

from svr_lab.engine.insight.findings import specimens_of, units_held_out
from svr_lab.engine.validation.result import Result, Rival
from svr_lab.engine.wording import listed, number

HEADER = ("Method", "Validated RMSE", "Against the SVR", "p")
STANDINGS = {"better": "better", "tie": "no clear difference", "worse": "worse"}


def winners(result: Result) -> list[Rival]:
    """Those that beat the SVR by more than chance, the best first."""
    return sorted((rival for rival in result.rivals if rival.standing == "better"), key=lambda rival: rival.rmse)


def verdict(result: Result) -> str:
    """Empty until the rivals are scored."""
    if not (result.rivals and result.validation):
        return ""
    unit, ordered = result.fit.samples.target.unit, sorted(result.rivals, key=lambda rival: rival.rmse)
    if better := winners(result):
        names, errors = _names(better), listed([number(rival.rmse, unit) for rival in better], len(better))
        return (
            f"{names[0].upper()}{names[1:]} {'predicts' if len(better) == 1 else 'predict'} better, by more than "
            f"chance: RMSE {errors} against {number(result.validation.rmse, unit)}."
        )
    if not (tied := [rival for rival in ordered if rival.standing == "tie"]):
        return f"Best of {len(ordered) + 1} methods, by more than chance."
    beaten = [rival for rival in ordered if rival.standing == "worse"]
    said = f"No clear difference from {_names(tied)}" + (f"; better than {_names(beaten)}." if beaten else ".")
    lowest, own = (number(rmse, unit) for rmse in (tied[0].rmse, result.validation.rmse))
    if tied[0].rmse < result.validation.rmse and lowest != own:
        return f"{said} The lower RMSE of {_names(tied[:1])}, {lowest}, may be chance."
    return said


def table(result: Result) -> tuple[tuple[str, ...], ...]:
    """Under the HEADER, with the SVR among its rivals and the smallest error first."""
    if not (result.rivals and result.validation):
        return ()
    rows = [(rival.rmse, rival.name, STANDINGS[rival.standing], _chance(rival.p)) for rival in result.rivals]
    rows = sorted([(result.validation.rmse, "this SVR", "", ""), *rows], key=lambda row: row[0])
    unit = result.fit.samples.target.unit
    return tuple((name[0].upper() + name[1:], number(rmse, unit, 4), *rest) for rmse, name, *rest in rows)


def method(result: Result) -> str:
    assert result.validation
    units = units_held_out(specimens_of(result)) if result.validation.block_rmse is None else "stretches of rows"
    among = " These are errors among the fitted times, and not of forecasts." if result.validation.forecasts else ""
    return (
        f"Every method was tuned and scored on the same {result.validation.folds}. A difference counts if a paired "
        f"t test of the errors' sizes over {units} gives p below 0.05/{len(result.rivals)}, and the RMSE agrees.{among}"
    )


def _names(rivals: list[Rival]) -> str:
    return listed([rival.name if rival.name.isupper() else f"a {rival.name}" for rival in rivals], len(rivals))


def _chance(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"{p:.3f}"
