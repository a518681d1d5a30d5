"""LIBSVM's sparse format: a label, then index:value for each feature that is not zero."""

import re
from array import array

import numpy as np

from svr_lab.engine.arrays import Floats
from svr_lab.engine.data.reading.limits import check_size
from svr_lab.engine.data.reading.lines import Block
from svr_lab.engine.data.reading.options import ReadOptions
from svr_lab.engine.data.reading.result import LeftOut, Reading
from svr_lab.engine.data.table import Table
from svr_lab.engine.errors import Refusal
from svr_lab.engine.progress import Progress

_NUMBER = r"[-+]?(?:(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?|inf|nan)"
# (?>(…)*) and not (…)*+, which keeps a half-matched repeat in Debian 12's Python 3.11.2.
_ROW = re.compile(rf"\s*({_NUMBER})(?:\s+qid:[0-9]+)?((?>(?:\s+[0-9]{{1,15}}:{_NUMBER})*))\s*(?:#.*)?")
_CLOCK_TIME = re.compile(r"\s+[0-2]?[0-9]:[0-5][0-9]")
_FEATURE_NAME = re.compile(r"x([0-9]{1,4})")
_LINES_TO_RECOGNISE = 50
LABEL = "label"


def is_libsvm(start: Block) -> bool:
    lines = [line for line in start.lines() if line.strip() and not line.startswith("#")][:_LINES_TO_RECOGNISE]
    features = [match[2] for line in lines if (match := _ROW.fullmatch(line))]
    if not lines or not _ROW.fullmatch(lines[0]) or 2 * len(features) <= len(lines):
        return False
    # “5 08:15” is a number and a time of day.
    times = [text for text in features if _CLOCK_TIME.fullmatch(text) and not text.lstrip().startswith("1:")]
    return any(features) and 2 * len(times) <= len(features)


def read_libsvm(blocks: list[Block], options: ReadOptions, progress: Progress) -> Reading:
    labels, sizes, pairs = array("d"), array("q"), array("d")
    left_out = LeftOut()
    # A file to predict from may never mention the model's last features.
    highest = max((int(match[1]) for h in options.known if (match := _FEATURE_NAME.fullmatch(h.name))), default=0)
    check_size(blocks[-1].end_line - 1, 1)
    for position, block in enumerate(blocks):
        progress.report(position / len(blocks))
        for line, text in block.numbered_lines():
            if match := _ROW.fullmatch(text):
                numbers = list(map(float, match[2].replace(":", " ").split()))
                labels.append(float(match[1]))
                sizes.append(len(numbers) // 2)
                pairs.extend(numbers)
                highest = max(highest, int(max(numbers[::2], default=0)))
            elif text.strip():
                left_out.add(line, "comments" if text.startswith("#") else "not in LIBSVM's format", text)
        check_size(len(labels), highest + 1)
    indices, values = np.frombuffer(pairs).reshape(-1, 2).T
    if _is_precomputed(indices, values, len(labels)):
        raise Refusal("The file holds a precomputed kernel, with a serial number as feature 0; open the data itself.")
    features = np.zeros((highest + 1, len(labels)))
    features[indices.astype(int), np.repeat(np.arange(len(labels)), sizes)] = values
    lowest = 0 if (indices == 0).any() or any(heading.name == "x0" for heading in options.known) else 1
    columns = {LABEL: np.array(labels)} | {f"x{index}": features[index] for index in range(lowest, highest + 1)}
    made = Table.of_numbers(columns)
    table = Table(made.columns, made.row_numbers, notes=tuple(left_out.notes()), label=LABEL)
    return Reading(table, "LIBSVM", left_out=left_out.lines(), left_out_count=len(left_out))


def _is_precomputed(indices: Floats, values: Floats, rows: int) -> bool:
    """Whether feature 0 gives each row a number of its own, which names one of the other features."""
    serials = values[indices == 0]
    numbered = len(serials) == len(np.unique(serials)) == rows > 1
    return numbered and bool(np.isin(serials, np.arange(1, indices.max() + 1)).all())
