"""Users' text on its way into a document."""

import re

# Control characters and non-characters are not allowed in XML, and direction overrides would reorder what follows.
UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def one_line(text: str) -> str:
    return UNPRINTABLE.sub(" ", text)
