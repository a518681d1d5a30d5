"""The record of a search in plain words. Nothing else is consulted, so no comparison is claimed that never ran."""

import re
from collections.abc import Iterator, Sequence

from svr_lab.engine.kernels import KINDS
from svr_lab.engine.svr.record import Decision, Record
from svr_lab.engine.wording import count, listed, number

MOST_NAMED = 5
# Below this share of the left-out error, σ rests more on the kernel's assumptions than on the rows.
LEAST_NOISE_SHARE = 0.5
CLEARLY_MORE = 1.4
# An error below this share of the target's spread can't be seen on a plot.
UNSEEN_ERROR = 0.005
_SUITED_TO = {kind.label: suited for kind in KINDS.values() if (suited := getattr(kind, "suited_to", None))}


def explain(record: Record, unit: str) -> tuple[str, ...]:
    return tuple(line for _, line in explain_by_topic(record, unit))


def explain_by_topic(record: Record, unit: str) -> list[tuple[str, str]]:
    parts = (
        ("noise", _noise(record, unit)),
        ("rows", _specimens(record, unit)),
        ("noise", _noise_size(record)),
        ("noise", _outliers(record)),
        ("shape", _terms(record)),
        ("shape", _kernel(record)),
        ("shape", _scales(record)),
        ("shape", _limits(record, unit)),
        ("cost", _cost(record)),
    )
    unbroken = "\N{NO-BREAK SPACE}\\1\N{NO-BREAK SPACE}"
    return [(topic, re.sub(" ([=≈]) ", unbroken, line)) for topic, lines in parts for line in lines]


def names(items: Sequence[str]) -> str:
    return some_of([f"“{item}”" for item in items])


def some_of(items: Sequence[str]) -> str:
    """The count of the rest takes the last place, so it is never “1 more”."""
    return listed(items, MOST_NAMED - 1 if len(items) > MOST_NAMED else MOST_NAMED)


def _noise(record: Record, unit: str) -> Iterator[str]:
    noise, tube = record.about("noise"), record.about("tube")
    if not (noise and tube):
        return
    epsilon, missed = number(tube["epsilon"], unit, 2), number(noise["missed"], unit, 2)
    if noise.chosen == "none":
        predicted = noise["missed"] < UNSEEN_ERROR * noise["spread"]
        seen = "The data shows no noise" if predicted else "Most rows show no noise"
        endings = {
            "thinnest": f"; with this many rows, ε = {epsilon} keeps the fit quick.",
            "none": ", so there is no tube: ε = 0.",
        }
        yield seen + endings.get(tube.chosen, ".")
        if not predicted:
            yield f"Left-out rows are still missed by {missed}, from scatter in places or from detail between the rows."
        return
    size = f"{'typically ' if noise.subjects else ''}σ ≈ {number(noise['sigma'], unit, 2)}"
    seen = f"Noise {'is taken as' if noise.basis == 'given' else 'looks'} {noise.chosen}, {size}"
    efficient = f", so ε = {tube['tau']:.2f}σ = {epsilon}."
    if tube["epsilon"] == 0:
        efficient = f", for which {tube['slack']:.0f}-norm slack is most efficient with no tube: ε = 0."
    yield seen + {
        "mean": ". Its middle is not its mean, so 2-norm slack with ε = 0 follows the mean.",
        "ν": "; your ν sets ε.",
        "ε": f"; your ε is {number(tube['tau'], digits=2)}σ.",
        "thinnest": f"; with this many rows, the wider ε = {epsilon} keeps the fit quick.",
    }.get(tube.chosen, efficient)
    independent = not (specimens := record.about("specimens")) or not specimens["between"]
    if noise["share"] < LEAST_NOISE_SHARE and noise["missed"] > CLEARLY_MORE * noise["sigma"] and independent:
        yield "The rows are too sparse to tell noise from fine detail, so σ may be too low. Quote the validated error."


def _specimens(record: Record, unit: str) -> Iterator[str]:
    found = record.about("specimens")
    if not found or found.chosen == "cells":
        return
    total, rows = int(found["specimens"]), count(int(found["rows"]), "row")
    if total == found["rows"]:
        if found.basis == "given":
            yield "Each row counts as a specimen of its own."
        return
    noun = {"runs": "run", "groups": "group"}.get(found.chosen, "specimen")
    yield {
        "replicates": f"Rows with equal inputs count as readings of one specimen: {rows} of {count(total, noun)}.",
        "scans": f"Rows that are nearly copies count as scans of one specimen: {rows} of {count(total, noun)}.",
        "runs": f"Blocks of rows that share {names(found.subjects)} count as runs: {rows} in {count(total, noun)}.",
        "groups": f"The {rows} fall into {count(total, noun)}.",
        "times": f"The {rows} are cut into {total} blocks of time.",
    }[found.chosen] + " Each is held out whole."
    within = number(found["within"], unit, 2)
    plain = not record.about("rows set aside") and (noise := record.about("noise")) and not noise.subjects
    if plain and found["scatter"] > CLEARLY_MORE * found["within"] > 0:
        yield f"Rows with the same inputs scatter by more than σ: by {number(found['scatter'], unit, 2)}."
    elif found["between"] and not found["within"]:
        yield "They repeat one value of the target, so each specimen counts once."
    elif found["between"]:
        between = number(found["between"], unit, 2)
        yield f"{noun.capitalize()}s scatter by {between}, and the readings of one by {within}."
    elif record.about("specimen error") and found["within"]:
        yield f"Readings of one {noun} scatter by {within}, and {noun}s show no scatter beyond that."


def _noise_size(record: Record) -> Iterator[str]:
    size, tube = record.about("noise size"), record.about("tube")
    if not (size and tube):
        return
    factor = number(size["factor"], digits=2)
    follower = "the tube follows it" if tube["epsilon"] else "noisier rows count for less"
    if size.chosen == "error bars":
        rescaled = "" if size["factor"] in (0, 1) else f", rescaled since the scatter is {factor} times as large"
        yield f"The error bars set each row's tube and weight{rescaled}."
    elif size["factor"]:
        how = "varies with the inputs" if size.chosen == "varying" else "grows with the signal"
        opening = "As you asked, the" if size.basis == "given" else "The"
        yield f"{opening} noise {how} by a factor of {factor}, and {follower}."


def _outliers(record: Record) -> Iterator[str]:
    noise, tube = record.about("noise"), record.about("tube")
    if aside := record.about("rows set aside"):
        subject, lies, has = ("Row", "lies", "has") if len(aside.subjects) == 1 else ("Rows", "lie", "have")
        yield f"{subject} {some_of(aside.subjects)} {lies} far from the curve of the others, and {has} no pull on it."
    elif noise and tube and noise["outliers"] and noise["sigma"]:
        held = "; 1-norm slack limits the pull of each" if tube["slack"] == 1 else ""
        yield f"σ leaves out {count(int(noise['outliers']), 'outlier')}{held}."
    if (features := record.about("narrow features")) and features.chosen == "fitted":
        stretches = count(int(features["count"]), "narrow feature")
        yield f"Neighbouring rows agree on {stretches}, and a term of its own fits each."


def _terms(record: Record) -> Iterator[str]:
    found = [trend.chosen] if (trend := record.about("trend")) else []
    found += cycles.subjects if (cycles := record.about("cycles")) else ()
    openings = {"slopes": "a slope along", "effects": "a separate effect of", "joint effect": "a joint effect of"}
    found += [f"{words} {names(each.subjects)}" for key, words in openings.items() if (each := record.about(key))]
    if found:
        joined = listed(found, len(found)) if not any(" and " in each for each in found) else "; ".join(found)
        rest = ", beside terms too small to see" if record.about("small terms") else ""
        yield f"The fit has {joined}{rest}."
    if largest := record.about("largest effect"):
        yield f"The largest effect is that of “{largest.chosen}”."
    for choice in filter(None, map(record.about, ("series", "terms"))):
        if choice.basis == "given":
            yield "The terms that you set are kept to."
        elif choice.chosen != choice.trials[0].name:
            rival, ahead = _described(choice.trials[0].name), max(trial.lead for trial in choice.trials) > 0
            yield (
                f"This sum was chosen, by likelihood and left-out error, over {rival}."
                if ahead
                else f"This sum fits about as well as {rival}, and rests less on one shape."
            )


def _described(name: str) -> str:
    """A kernel goes by its label, and any other shape by a phrase."""
    label, joint, scale = name.partition(" on a")
    return f"the {label} kernel{joint}{scale}" if label in _SUITED_TO or label[0].isupper() else name


def _kernel(record: Record) -> Iterator[str]:
    if (kernel := record.about("kernel")) and kernel.rivals:
        suited = f", for {_SUITED_TO[kernel.chosen]}," if kernel.chosen in _SUITED_TO else ""
        rivals = [name if name in _SUITED_TO else _described(name) for name in kernel.rivals]
        others = some_of(rivals) if len(rivals) < MOST_NAMED else f"{len(rivals)} other shapes"
        chosen = _described(kernel.chosen)
        opening = f"{chosen[0].upper()}{chosen[1:]}{suited}"
        leads = [trial.lead for trial in kernel.trials if trial.name == kernel.chosen]
        if max(leads, default=0) < 0:  # it won only because it needed no lead
            yield f"{opening} is simpler or quicker, and did about as well as the best of {others}."
        else:
            yield f"{opening} was chosen, by likelihood and left-out error, over {others}."


def _scales(record: Record) -> Iterator[str]:
    if (scales := record.about("length scales")) and scales.chosen != scales.trials[0].name:
        yield "A length scale for each input was chosen over one for all."
    warps = (record.about(question) for question in ("input warps", "target warp"))
    if warped := [name for each in warps if each and each.chosen != "plain" for name in each.subjects]:
        yield f"A logarithm-like scale for {names(warped)} was chosen over a plain one."
    if logarithms := record.about("logarithms"):
        yield f"As you asked, the scale of {names(logarithms.subjects)} is logarithmic."


def _limits(record: Record, unit: str) -> Iterator[str]:
    for word, opposite in (("rise", "fall"), ("fall", "rise")):
        if held := record.about(word):
            why = "As you asked" if held.basis == "given" else f"The data shows no {opposite} beyond its noise, so"
            yield f"{why}{',' * (held.basis == 'given')} the fit may only {word} along {names(held.subjects)}."
    if record.about("turn"):
        yield "The data clearly goes the other way in places, so the fit misses it there by more than σ."
    if limits := record.about("censoring"):
        sides = ((limits["below"], "at most"), (limits["above"], "at least"))
        said = [
            f"{count(int(total), 'reading counts', 'readings count')} as {side} the limit"
            for total, side in sides
            if total
        ]
        yield f"{' and '.join(said)}."
    if bounds := record.about("range"):
        yield _range(bounds, unit, record.about("negative readings") is not None)


def _range(bounds: Decision, unit: str, wild: bool) -> str:
    if bounds.basis != "given":
        opening = "Apart from the wild values, no" if wild else "No"
        return f"{opening} reading of {names(bounds.subjects)} is negative, so no prediction or limit is."
    words = {"low": "at least", "high": "at most"}
    ends = " and ".join(f"{words[end]} {number(value, unit)}" for end, value in bounds.figures)
    return f"As you asked, predictions and limits are {ends}."


def _cost(record: Record) -> Iterator[str]:
    cost, noise, tube, slack = map(record.about, ("cost", "noise", "tube", "slack"))
    if cost and noise and tube and cost.basis != "given":
        if noise.chosen == "none":
            yield f"C is large, so that the {'tube holds' if tube['epsilon'] else 'fit passes through'} the data."
        else:
            lowered = ", lowered until a solution passed the optimality check" if cost.basis == "forced" else ""
            yield f"C = {number(cost['C'], digits=2)} follows from the size of the signal against the noise{lowered}."
    if slack and slack.chosen == "2-norm" and slack.basis == "won":
        yield "2-norm slack cross-validated better than 1-norm."
    elif slack and slack.subjects == ("few",):
        yield "With so few levels every reading must count in full, so the slack is 2-norm."
    if sample := record.about("sample"):
        yield f"Settings were tuned on {count(int(sample['rows']), 'row')} of {int(sample['of']):,}."
