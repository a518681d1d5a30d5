"""A file's bytes as blocks of UTF-8."""

import codecs

import numpy as np

from engine.data.reading.lines import Block, Bytes, blocks_of
from engine.errors import Refusal

UNICODE = ("utf_8", "utf_16", "utf_32")
_WESTERN = ("cp1252", "latin_1")
_STEP = 2**19
_FIRST_BEYOND_ASCII = 128


def decode(data: Bytes, name: str, encoding: str | None) -> tuple[list[Block], str]:
    """The blocks, and the encoding that was given or found."""
    encoding = encoding or _likely_encoding(data, name)
    try:
        "x".encode(encoding)  # refuses codecs that are not for text
        return blocks_of(data if codecs.lookup(encoding).name == "utf-8" else _as_utf8(data, encoding)), encoding
    except LookupError as error:
        raise Refusal(f"There is no text encoding named “{encoding}”.") from error
    except UnicodeError as error:
        raise Refusal(f"“{name}” is not text in the encoding {encoding}; give another with --encoding.") from error


def _likely_encoding(data: Bytes, name: str) -> str:
    from charset_normalizer import from_bytes

    # Statistics on a table's few letters often reject good UTF-8, so they are given next to nothing to judge.
    match = from_bytes(_telling_part(data), steps=1, chunk_size=1, cp_isolation=[*UNICODE, *_WESTERN]).best()
    if match is None:
        raise Refusal(f"“{name}” is not a table in a known format, or is text that needs its --encoding.")
    return match.encoding


def _telling_part(data: Bytes) -> bytes:
    """The first stretch that is not all ASCII, in whole characters. A large file at once would stall the window."""
    starts = range(0, len(data), _STEP)
    start = next((start for start in starts if data[start : start + _STEP].max() >= _FIRST_BEYOND_ASCII), 0)
    ends = range(start + _STEP, min(start + 2 * _STEP, len(data)), 4)
    return data[start : next((end for end in ends if data[end] < _FIRST_BEYOND_ASCII), ends.stop)].tobytes()


def _as_utf8(data: Bytes, encoding: str) -> Bytes:
    pieces = (data[start : start + _STEP].tobytes() for start in range(0, len(data), _STEP))
    converted = bytearray()
    for text in codecs.iterdecode(pieces, encoding):
        converted += text.encode()
    return np.frombuffer(converted, np.uint8)
