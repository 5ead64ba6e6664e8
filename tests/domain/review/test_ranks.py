from itertools import combinations, pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from annotate.domain.review.ranks import GAP, rerank


def rises(values):
    return all(low < high for low, high in pairwise(values))


@settings(derandomize=True, deadline=None)
@given(st.lists(st.none() | st.integers(-5, 5).map(lambda n: n * GAP), max_size=8))
def test_ranks_rise_and_keep_as_many_as_brute_force_can(stored):
    ranks = rerank(stored)
    known = [rank for rank in stored if rank is not None]
    best = max(n for n in range(len(known) + 1) if any(map(rises, combinations(known, n))))
    assert rises(ranks)
    assert sum(old == new for old, new in zip(stored, ranks, strict=True)) == best


def test_a_full_gap_is_spread_out_again():
    assert rerank([7, None, 8]) == [0, GAP, 2 * GAP]
