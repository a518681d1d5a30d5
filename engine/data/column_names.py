"""What a column's name says about it."""

import re
from functools import lru_cache

_UNIT = re.compile(r"\s*(?:\([^()]*\)|\[[^\[\]]*\]|/.*)")
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])")
_NOT_A_WORD = re.compile(r"[^\w#№±%]+|_")

_THING = "row|obs|observation|record|case|line|sample|specimen|subject|patient|participant|item|entry|run|test|trial"
_THING += "|experiment|point|data ?point|measurement|meas|reading|serial|probe|muestra|échantillon|campione|amostra"
_NUMBER = "#|№|no|nr|nº|num|number|nummer|pts?"
_LABEL = re.compile(
    rf"(.* )?(id|idx|index|uid|key)|id .*|unnamed.*|({_NUMBER})|s ?no|({_THING})s? ?(names?|labels?|ids?|{_NUMBER})?"
    r"|name|label|rank|order|sequence|序号|编号|番号|номер"
)
_IDENTIFIER = re.compile(rf"(.* )?(id|uid)|id .*|idx|index|key|({_NUMBER})|({_THING}) ?(ids?|{_NUMBER})")
_AXIS = re.compile(
    r"[xtn] ?[0-9]?|.*\b(time|zeit|temps|tiempo|czas|время|second|minute|hour|day|week|month|year|age|cycle|step|dose"
    r"|epoch|position|distance|depth|angle)s?\b.*|.*(时间|時間|時刻).*"
)
_TIME_OF_DAY = re.compile(
    r"((local|utc|gmt|start|end|sampling|log) )?(time|zeit|uhrzeit|heure|hora|ora|tijd|tid|czas|время|hour|clock)"
    r"( (of day|stamp|local|utc|gmt|[a-z]{1,3}t))?|timestamp|hh mm( ss)?|utc|column \d+|时间|時間|時刻"
)
_TIME = re.compile(
    r"t|(.* )?(time|zeit|temps|tiempo|czas|время|date|timestamp|second|minute|hour|day|week|month|quarter|year|jahr"
    r"|année|año)s?|(time|day|week|month|year) .*|.*(时间|時間|時刻).*"
)
_STATE = re.compile(
    rf"(.* )?(segment|seg|status|flags?|qc|marker|mode|set ?point|sensitivity|sensit)( ({_NUMBER}|index|code))?"
    rf"|(cycle|step|scan|sweep|interval|loop|channel|batch) ({_NUMBER}|index)|step|interval|(i|ie|e|current) ?range"
    r"|(.* )?(purge|protective|(gas|n2|nitrogen|argon|helium) flow|program(med)? temp(erature)?)( .*)?"
)
_CALENDAR = re.compile(r"year|month|day|hour|minute|weekday|cycle|scan|sweep")
_SPREAD = re.compile(
    r"±|sd|se|sem|std|stdev|st dev|std dev|std err|stderr|standard (deviation|error)|uncertainty|% ?cv"
)
_SPREAD_OF = re.compile(
    rf"(?P<after>.+) ({_SPREAD.pattern}|err|error|unc|sigma|cv)|({_SPREAD.pattern}|err) (?P<before>.+)"
)
_MEAN = re.compile(r"(.* )?(mean|average|avg|median|mittelwert|moyenne)( .*)?")
_REMARK = re.compile(r"(.* )?(remarks?|comments?|notes?|bemerkung(en)?|kommentar|备注|備考|примечание)")


@lru_cache(maxsize=20_000)
def words(name: str) -> str:
    """The name in lower case, without its unit and with spaces between its words."""
    return _NOT_A_WORD.sub(" ", _CAMEL.sub(" ", _UNIT.sub(" ", name).strip() or name)).strip().lower()


def is_label(name: str) -> bool:
    """Whether a count under this name only numbers the rows."""
    return _LABEL.fullmatch(words(name)) is not None


def is_identifier(name: str) -> bool:
    """Whether whole numbers under this name are labels in any order."""
    return _IDENTIFIER.fullmatch(words(name)) is not None


def is_axis(name: str) -> bool:
    """Whether a count under this name is a quantity, such as the day."""
    return _AXIS.fullmatch(words(name)) is not None


def y_among_xs(names: list[str]) -> str | None:
    """The one that is named y, if all the others are named like x or x2."""
    others = [name for name in names if not re.fullmatch(r"x ?\d*", words(name))]
    return others[0] if len(names) > 1 and [*map(words, others)] == ["y"] else None


def is_time(name: str) -> bool:
    """Whether numbers under this name may say when each row was measured."""
    return _TIME.fullmatch(words(name)) is not None


def is_time_of_day(name: str) -> bool:
    """Whether readings such as 8:15 under this name are more likely a clock's than durations."""
    return _TIME_OF_DAY.fullmatch(words(name)) is not None


def is_state(name: str) -> bool:
    """Whether it names what an instrument was set to or was doing."""
    return _STATE.fullmatch(words(name)) is not None


def is_calendar(name: str) -> bool:
    return _CALENDAR.fullmatch(words(name)) is not None


def is_remark(name: str) -> bool:
    return _REMARK.fullmatch(words(name)) is not None


def is_mean(name: str) -> bool:
    return _MEAN.fullmatch(words(name)) is not None


def spread_of(name: str) -> str | None:
    """The words of the column whose uncertainty this names, "" if it doesn't say which, or else None."""
    if name.endswith(" ±"):
        return words(name[:-2])
    if _SPREAD.fullmatch(words(name)):
        return ""
    match = _SPREAD_OF.fullmatch(words(name))
    return match["after"] or match["before"] if match else None


def is_summary(name: str) -> bool:
    return is_mean(name) or spread_of(name) is not None or words(name) in ("cv", "rsd", "cv %", "% rsd")
