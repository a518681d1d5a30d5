"""Names that are spread over several rows."""

from collections.abc import Sequence


def joined_names(tiers: Sequence[Sequence[str]], width: int) -> list[str]:
    """Each column's words from the top down. A word also covers the empty cells to its right, as a merged
    cell does, if there are words below them and no word above divides them from it.
    """
    rows = [[*tier, *[""] * (width - len(tier))] for tier in tiers]
    words: list[list[str]] = [[] for _ in range(width)]
    starts_group = [False] * width
    for depth, row in enumerate(rows):
        word = ""
        for column in range(width):
            has_words_below = any(lower[column] for lower in rows[depth + 1 :])
            word = row[column] or (word if has_words_below and not starts_group[column] else "")
            starts_group[column] |= bool(row[column])
            if word and word not in words[column][-1:]:
                words[column].append(word)
    return [" ".join(name) for name in words]
