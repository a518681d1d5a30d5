"""The report's account of a test set."""

from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.insight.scoring import describe_test_set, score_test_set
from svr_lab.engine.storage.report.blocks import Block, Paragraph, Section
from svr_lab.engine.validation.result import Result


def holdout_blocks(result: Result, dataset: Dataset) -> list[Block]:
    if not dataset.test_rows:
        return []
    which = f"The test set is {dataset.holdout.words}. " if dataset.holdout else ""
    unseen = "Its rows played no part in the scaling, the tuning, the fit, the validation or the intervals."
    score = describe_test_set(result, dataset, score_test_set(result, dataset))
    return [Section("Test set"), Paragraph(f"{which}{unseen} {score}")]
