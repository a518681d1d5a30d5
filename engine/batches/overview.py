"""Several fits as one table."""

from dataclasses import dataclass

import numpy as np

from svr_lab.engine.batches.batch import Batch, key_of
from svr_lab.engine.batches.members import members
from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.insight import findings, summary
from svr_lab.engine.insight.scoring import Score, score_test_set
from svr_lab.engine.progress import Progress
from svr_lab.engine.validation.result import Result
from svr_lab.engine.wording import count, number, r_squared

NO_VALUE = "–"


@dataclass(frozen=True, eq=False)
class Entry:
    """One fit, the rows that it is of, and its score on the test set."""

    title: str
    result: Result
    dataset: Dataset
    score: Score | None


@dataclass(frozen=True, eq=False)
class Overview:
    """`rows` has the texts of each entry. The columns in `words` hold no numbers, and `problems` name failed fits."""

    entries: tuple[Entry, ...]
    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    words: tuple[int, ...]
    summary: str
    problems: tuple[str, ...]


def overview_of(dataset: Dataset, batch: Batch, progress: Progress | None = None) -> Overview:
    progress, entries = progress or Progress(), list[Entry]()
    for result, own in members(dataset, batch):
        progress.report(len(entries) / len(batch.results), "Scoring")
        entries.append(Entry(batch.title(key_of(result)), result, own, score_test_set(result, own, progress.silent())))
    names = [*(["Target"] if len(batch.targets) > 1 else []), *([batch.by] if batch.by else [])]
    tested = ["Test rows", "Test RMSE", "Test R²"] if dataset.test_rows else []
    header = (*names, "Rows", "Validated RMSE", "Validated R²", *tested, "Shape", "To check")
    rows = tuple(_row(entry, batch, bool(tested)) for entry in entries)
    words = (*range(len(names)), len(header) - 2, len(header) - 1)
    if not any(row[-1] for row in rows):
        header, rows = header[:-1], tuple(row[:-1] for row in rows)
    return Overview(tuple(entries), header, rows, words, _summary(batch), tuple(map(batch.why_not, batch.failures)))


def rows_without_group(dataset: Dataset, batch: Batch) -> str:
    missing = int((~np.isfinite(dataset.table.column(batch.by).values)).sum()) if batch.by else 0
    return f"{count(missing, 'row')} left out of every fit because “{batch.by}” is empty." if missing else ""


def _row(entry: Entry, batch: Batch, tested: bool) -> tuple[str, ...]:
    result, score = entry.result, entry.score
    (target, group), unit, validation = key_of(result), result.fit.samples.target.unit, result.validation
    cells = [*([target] if len(batch.targets) > 1 else []), *([group] if batch.by else [])]
    cells.append(f"{len(result.fit.samples):,}")
    cells += [number(validation.rmse, unit), _r2(validation.r2)] if validation else [NO_VALUE] * 2
    if tested:
        cells += [f"{score.rows:,}", number(score.rmse, unit), _r2(score.r2)] if score else ["0", NO_VALUE, NO_VALUE]
    return (*cells, findings.shape_name(result.fit.model.plan), _to_check(result))


def _r2(value: float) -> str:
    return r_squared(value) if np.isfinite(value) else NO_VALUE


def _to_check(result: Result) -> str:
    validation, aside = result.validation, len(result.fit.model.plan.set_aside)
    found = ["not validated"] if validation is None else []
    found += [count(wild, "wild value")] if (wild := max(validation.wild_values if validation else 0, aside)) else []
    found += ["no better than the mean"] if summary.warnings(result) and not wild else []
    return ", ".join(found)


def _summary(batch: Batch) -> str:
    each = " and ".join(filter(None, ("target" * (len(batch.targets) > 1), batch.by)))
    parts = [f"{count(len(batch.results), 'fit')}{'' if batch.complete else ' so far'}, one for each {each}."]
    scores = {batch.title(key_of(result)): result.validation.r2 for result in batch.results if result.validation}
    if len(scores) > 1:
        worst = min(scores, key=scores.__getitem__)
        parts.append(
            f"Validated R² runs from {r_squared(scores[worst])} ({worst}) to {r_squared(max(scores.values()))}."
        )
    parts += [f"{len(batch.failures):,} could not be made."] if batch.failures else []
    return " ".join(parts)
