"""A file's bytes as text."""

from engine.errors import Refusal

UNICODE = ("utf_8", "utf_16", "utf_32")
_WESTERN = ("cp1252", "latin_1")


def decode(data: bytes, name: str, encoding: str | None) -> tuple[str, str]:
    """The text, and the encoding that was given or found."""
    if encoding:
        try:
            return data.decode(encoding), encoding
        except (LookupError, ValueError) as error:
            raise Refusal(f"“{name}” is not text in an encoding named “{encoding}”; choose another.") from error
    from charset_normalizer import from_bytes

    # Statistics on a table's few letters mostly pick a wrong alphabet, so they are given next to nothing to judge.
    match = from_bytes(data, steps=1, chunk_size=1, cp_isolation=[*UNICODE, *_WESTERN]).best()
    if match is None:
        raise Refusal(f"“{name}” is not a table in a known format, or is text that needs its --encoding.")
    return str(match), match.encoding
