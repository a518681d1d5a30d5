"""A file's bytes as text."""

import codecs
import re
from collections.abc import Iterable, Iterator

import numpy as np

from svr_lab.engine.errors import Refusal

UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
UNKNOWN = "is not a table in xlsx, xls, ods, ARFF, LIBSVM, JCAMP-DX or .npy, nor text in a usual encoding"
_CODE_PAGES = ("cp1252", "iso8859-1", "cp1250", "cp1251", "cp932", "euc_jis_2004", "gb18030", "big5hkscs", "cp949")
_ASCII_LINES = re.compile(rb"[\r\n][\x01-\x7f]*[\r\n]")
_REST_OF_A_LINE = 200


def encoding_of(opening: bytes) -> str:
    if opening.isascii() and b"\0" not in opening:  # loading the detector takes longer than reading most tables
        return "utf-8"
    from chardet import detect

    telling, usual = _telling_lines(opening), ("ascii", *UNICODE, *_CODE_PAGES)
    found = detect(telling, max_bytes=len(opening) + 1, include_encodings=usual, compat_names=False)["encoding"]
    if found is None:
        raise Refusal(f"The file {UNKNOWN}.", "--encoding")
    return "utf-8" if found == "ascii" else found


def _telling_lines(opening: bytes) -> bytes:
    """Less the lines of plain ASCII, which say nothing of the alphabet and would drown the few that do."""
    beyond_ascii = (np.frombuffer(opening, np.int8) <= 0).tobytes()
    return _ASCII_LINES.sub(b"\n", opening[: beyond_ascii.rfind(1) + _REST_OF_A_LINE])


def decoded(pieces: Iterable[bytes], encoding: str) -> Iterator[str]:
    try:
        "x".encode(encoding)  # refuses codecs that are not for text
        yield from codecs.iterdecode(pieces, encoding)
    except (LookupError, UnicodeError) as error:
        raise Refusal(
            f"The file is not text in an encoding named “{encoding}”; choose another.", "--encoding"
        ) from error
