"""Beginning a search."""

from collections.abc import Collection

from svr_lab.engine.arrays import Bools
from svr_lab.engine.progress import Progress
from svr_lab.engine.tuning import given
from svr_lab.engine.tuning.search import Search
from svr_lab.engine.tuning.stages.first import first_candidate
from svr_lab.engine.tuning.study import Study


def begin(study: Study, progress: Progress, skipped: Collection[str], aside: Bools | None = None) -> Search:
    names = given.open_kernels(study.settings)
    kernel = given.plain_kernel(study.table, study.features, study.inputs, names[0], study.settings)
    return Search(first_candidate(study, kernel, progress, aside), progress, skipped)
