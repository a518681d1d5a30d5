"""Dates, as seconds since 1970."""

from datetime import datetime, timedelta

EPOCH = datetime(1970, 1, 1)


def parse_iso_date(text: str) -> float | None:
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return None
    return (moment.replace(tzinfo=None) - EPOCH - (moment.utcoffset() or timedelta())).total_seconds()
