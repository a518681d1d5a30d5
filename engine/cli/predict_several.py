"""svr-lab predict, for a project that holds several fits."""

import argparse
from dataclasses import replace
from functools import partial

from svr_lab.engine.batches.batch import Batch, key_of
from svr_lab.engine.batches.fitting import fit_batch
from svr_lab.engine.batches.predicting import needed_headings, own_unknowns_of, predict_all, solve_all
from svr_lab.engine.cli.reading import read_options
from svr_lab.engine.data.reading import read_table
from svr_lab.engine.data.table import Column, Table
from svr_lab.engine.insight.prediction import predict_table
from svr_lab.engine.insight.scoring import USUAL_LEVEL
from svr_lab.engine.progress import Progress
from svr_lab.engine.storage.columns import followed_by
from svr_lab.engine.storage.project import Project
from svr_lab.engine.validation.result import Result

# The columns to write, and the remarks on them.
Answer = tuple[list[Column], list[str]]


def several_answers(project: Project, batch: Batch, args: argparse.Namespace, progress: Progress) -> Answer:
    dataset, level = project.dataset, args.interval or (USUAL_LEVEL if args.backwards else None)
    if args.data:
        table = read_table(
            args.data, replace(read_options(args), known=needed_headings(dataset, batch, args.backwards)), progress
        )
    else:
        table = own_unknowns_of(dataset, batch)
    notes = list(table.notes)
    if not batch.complete or (level and not any(each.validation for each in batch.results)):
        known = {key_of(each): each for each in batch.results}
        batch = fit_batch(dataset, project.settings, batch, progress, validate=bool(level), known=known)
        notes.append("The project was saved before its fits were all made and validated, so that was done now.")
    if args.backwards:
        average = True if args.average is None else args.average != "no" and args.average
        found = solve_all(dataset, batch, table, level, progress, average)
    else:
        found = predict_all(
            dataset, batch, table, level, progress, partial(_effects, progress) if args.explain else None
        )
    return followed_by(found.columns, found.others), [*notes, *found.remarks, found.summary]


def _effects(progress: Progress, result: Result, table: Table) -> tuple[Column, ...]:
    return predict_table(result, table, progress=progress.silent(), explain=True).effects
