import random
from collections import Counter

import pytest

from reliability.splitting import Unit, stratified_split

SHARES = {"train": 80, "validation": 10, "test": 10}


def test_each_stratum_is_split_in_proportion():
    units = [Unit(str(n), strata=["rare" if n % 10 == 0 else "common"]) for n in range(300)]
    splits = stratified_split(units, SHARES, seed=3)
    assert Counter(splits[::10]) == {"train": 24, "validation": 3, "test": 3}
    assert Counter(splits) == {"train": 240, "validation": 30, "test": 30}


def test_strata_too_small_to_split_still_fill_every_split():
    units = [Unit(str(n), strata=[str(n // 2)]) for n in range(200)]
    counts = Counter(stratified_split(units, SHARES, seed=0))
    assert all(abs(counts[name] - 2 * share) <= 1 for name, share in SHARES.items())


def test_a_rare_label_among_several_reaches_every_split():
    units = [Unit(str(n), strata=[f"a{n % 2}", f"b{n % 3}", *["rare"] * (n < 10)]) for n in range(500)]
    assert Counter(stratified_split(units, SHARES, seed=0)[:10]) == {"train": 8, "validation": 1, "test": 1}


def test_the_seed_changes_the_split_and_a_share_of_nothing_stays_empty():
    units = [Unit(str(n)) for n in range(50)]
    first, second = (
        stratified_split(units, {"train": 1, "validation": 0, "test": 1}, seed) for seed in (1, 2)
    )
    assert first != second
    assert Counter(first) == Counter(second) == {"train": 25, "test": 25}


@pytest.mark.parametrize("seed", range(10))
def test_chains_of_links_never_cross_and_order_does_not_matter(seed):
    rng = random.Random(seed)
    units = [
        Unit(str(n), [rng.randrange(80), -rng.randrange(1, 400)], [rng.choice("abc")]) for n in range(120)
    ]
    split_of = dict(zip((unit.name for unit in units), stratified_split(units, SHARES, seed), strict=True))
    sides = {(link, split_of[unit.name]) for unit in units for link in unit.links}
    assert len(sides) == len({link for link, _ in sides})
    assert set(split_of.values()) == set(SHARES)
    rng.shuffle(units)
    assert stratified_split(units, SHARES, seed) == [split_of[unit.name] for unit in units]
