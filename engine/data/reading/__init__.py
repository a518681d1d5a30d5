"""Finding the table in a file or in pasted text."""

from svr_lab.engine.data.reading.options import Ambiguous, ReadOptions
from svr_lab.engine.data.reading.result import Reading
from svr_lab.engine.data.reading.source import read_source, read_table, read_text

__all__ = ["Ambiguous", "ReadOptions", "Reading", "read_source", "read_table", "read_text"]
