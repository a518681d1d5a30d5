"""Numbers as people write them."""


def is_missing(text: str) -> bool:
    return text.lower() in ("", "na", "nan", "?")


def parse_typed_number(text: str) -> float | None:
    try:
        return float(text.replace(",", ".").replace("−", "-"))
    except ValueError:
        return None
