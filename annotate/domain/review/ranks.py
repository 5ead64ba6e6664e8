"""Sort keys for a stored list, chosen so that a change in its order rewrites few rows."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise

GAP = 1 << 24


def rerank(stored: Sequence[int | None]) -> list[int]:
    """Rising ranks for rows in their new order, keeping as many stored ranks as can be. None is a new row."""
    kept = _longest_rising(stored)
    fresh = [place * GAP for place in range(len(stored))]
    if not kept:
        return fresh
    (first, lowest), (last, highest) = kept[0], kept[-1]
    ranks = [lowest - GAP * (first - place) for place in range(first)]
    for (start, low), (stop, high) in pairwise(kept):
        step = (high - low) // (stop - start)
        if not step:
            return fresh
        ranks += [low + step * offset for offset in range(stop - start)]
    return ranks + [highest + GAP * offset for offset in range(len(stored) - last)]


def _longest_rising(values: Sequence[int | None]) -> list[tuple[int, int]]:
    """The places and values of a longest strictly rising subsequence, by patience sorting."""
    tails: list[tuple[int, int]] = []
    before: dict[int, tuple[int, int] | None] = {}
    for place, value in enumerate(values):
        if value is not None:
            length = bisect_left(tails, value, key=lambda tail: tail[1])
            before[place] = tails[length - 1] if length else None
            tails[length : length + 1] = [(place, value)]
    chain, link = [], tails[-1] if tails else None
    while link:
        chain.append(link)
        link = before[link[0]]
    return chain[::-1]
