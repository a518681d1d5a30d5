"""Several models as one C file. Each is the ordinary export, with its number after every name that it declares."""

import re
from collections.abc import Sequence

from svr_lab.engine import __version__
from svr_lab.engine.batches.batch import Batch, key_of

_COMMENT = r"/\*.*?\*/"
_WORD = r"(?<![\w.])[A-Za-z_]\w*|(?<=\.)[A-Za-z_]\w*"
_SHARED = re.compile(r"^(?:#include .*|enum \{ SVR_.*)\n", re.MULTILINE)
_KEYWORDS = {"static", "const", "double", "int", "long", "void", "struct", "enum", "unsigned", "char", "inline"}
# name: (what it returns, its further parameters, their names, what it does for an unknown fit)
_ENTRIES = {
    "svr_predict": ("double", "", "", "return NAN;"),
    "svr_interval": ("void", ", double *lower, double *upper", ", lower, upper", "*lower = *upper = NAN;"),
    "svr_notes": ("int", "", "", "return SVR_NO_PREDICTION;"),
}


def several_c(batch: Batch, sources: Sequence[str]) -> str:
    """`sources` are the exports of the batch's results."""
    numbers = range(1, len(sources) + 1)
    shared = "".join(dict.fromkeys(line for source in sources for line in _SHARED.findall(source)))
    bodies = "\n".join(_numbered(_SHARED.sub("", source), n) for n, source in zip(numbers, sources, strict=True))
    names = "".join(f"    {{{', '.join(map(_string, key_of(result)))}}},\n" for result in batch.results)
    entries = []
    for name, (kind, more, passed, otherwise) in _ENTRIES.items():
        call = "{}; return;" if kind == "void" else "return {};"
        cases = "".join(f"    case {n}: {call.format(f'{name}_{n}(x{passed})')}\n" for n in numbers)
        head = f"{kind} {name}_with(int fit, const double *x{more})"
        entries.append(f"{head};\n{head}\n{{\n    switch (fit) {{\n{cases}    }}\n    {otherwise}\n}}\n")
    dispatch = "\n".join(entries)
    return f"""/* {len(sources)} support vector regressions exported by SVR Lab {__version__}. C99; link with -lm.
 *
 * svr_fit(target, group) gives a fit's number, or 0 if there is none. Names are UTF-8, and without groups group is "".
 * svr_predict_with(fit, x), svr_interval_with(fit, x, &lower, &upper) and svr_notes_with(fit, x) use that fit.
 * Fit 1 can also be called as svr_predict_1(x), and so on. The comment above each describes its x.
 */

#include <string.h>
{shared}
static const struct {{ const char *target, *group; }} fits[{len(sources)}] = {{
{names}}};

int svr_fit(const char *target, const char *group);
int svr_fit(const char *target, const char *group)
{{
    for (int i = 0; i < {len(sources)}; i++)
        if (!strcmp(fits[i].target, target) && !strcmp(fits[i].group, group))
            return i + 1;
    return 0;
}}

{bodies}
{dispatch}"""


def _string(text: str) -> str:
    plain = (
        chr(byte) if re.fullmatch(rb"[\w ,.:=%()+-]", bytes([byte])) else f"\\{byte:03o}" for byte in text.encode()
    )
    return f'"{"".join(plain)}"'


def _numbered(source: str, number: int) -> str:
    declared = _file_scope_names(source)

    def renamed(found: re.Match[str]) -> str:
        return f"{found[0]}_{number}" if found[0] in declared else found[0]

    return f"/* Fit {number} */\n" + re.sub(f"{_COMMENT}|{_WORD}", renamed, source, flags=re.DOTALL)


def _file_scope_names(source: str) -> set[str]:
    text = re.sub(r"\benum \{([^}]*)\}", lambda found: found[1].replace(",", ";") + ";", _without_comments(source))
    removed = 1
    while removed:
        text, removed = re.subn(r"\{[^{}]*\}|\([^(){}]*\)|\[[^\[\]]*\]", " ", text)
    return set(re.findall(_WORD, re.sub(r"=[^,;]*", "", text))) - _KEYWORDS


def _without_comments(source: str) -> str:
    return re.sub(_COMMENT, "", source, flags=re.DOTALL)
