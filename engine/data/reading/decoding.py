"""A file's bytes as text."""

import codecs
from collections.abc import Iterable, Iterator

from svr_lab.engine.errors import Refusal

UNICODE = ("utf_8", "utf_16", "utf_32")
UNKNOWN = "is not a table in xlsx, xls, ods, ARFF, LIBSVM or .npy, nor text in a usual encoding"
_WESTERN = ("cp1252", "latin_1")


def encoding_of(opening: bytes) -> str:
    from charset_normalizer import from_bytes

    # Statistics on a table's few letters mostly pick a wrong alphabet, so they are given next to nothing to judge.
    match = from_bytes(opening, steps=1, chunk_size=1, cp_isolation=[*UNICODE, *_WESTERN]).best()
    if match is None:
        raise Refusal(f"The file {UNKNOWN}.", "--encoding")
    return match.encoding


def decoded(pieces: Iterable[bytes], encoding: str) -> Iterator[str]:
    try:
        "x".encode(encoding)  # refuses codecs that are not for text
        yield from codecs.iterdecode(pieces, encoding)
    except (LookupError, UnicodeError) as error:
        raise Refusal(
            f"The file is not text in an encoding named “{encoding}”; choose another.", "--encoding"
        ) from error
