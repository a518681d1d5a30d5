import pytest

from svr_lab.engine.data.table import Heading
from svr_lab.engine.data.time_spans import parse_period, round_spans, span_words
from svr_lab.engine.errors import Refusal

DATE, DAY = Heading("when", "date"), 86_400


def test_round_spans_follow_the_calendar_or_the_decimals():
    words = [span_words(DATE, span) for span in round_spans(DATE, 31 * DAY, 2000 * DAY)]
    assert words == ["1 month", "3 months", "6 months", "1 year", "2 years", "5 years"]
    assert round_spans(Heading("t"), 0.15, 11) == [0.2, 0.5, 1, 2, 5, 10]


@pytest.mark.parametrize(
    ("heading", "span", "words"),
    [
        (DATE, 44_712, "12.4 hours"),
        (DATE, 29.53 * DAY, "29.5 days"),
        (DATE, 14 * DAY, "2 weeks"),
        (DATE, 0.5, "0.5 seconds"),
        (Heading("Year"), 2, "2 years"),
        (Heading("Time (s)", unit="s"), 20, "20 s"),
        (Heading("t"), 12, "12 units"),
    ],
)
def test_a_span_in_words(heading, span, words):
    assert span_words(heading, span) == words


@pytest.mark.parametrize(("text", "days"), [("7", 7), ("0,5", 0.5), ("12 h", 0.5), ("2weeks", 14), ("year", 365.2425)])
def test_a_cycle_on_dates_is_in_days(text, days):
    assert parse_period(text, is_date=True) == pytest.approx(days)


@pytest.mark.parametrize("text", ["", "0", "-3", "inf", "nan", "soon", "3 moons", "12 h"])
def test_other_lengths_are_refused(text):
    with pytest.raises(Refusal, match="must be a number above 0"):
        parse_period(text, is_date=False)
