from collections import Counter

import pytest

from annotate.domain.errors import Invalid
from annotate.domain.exporting.options import SplitPlan, parse_shares
from annotate.domain.exporting.splits import assign_splits
from tests.support import cast
from tests.support.exports import import_rows, rows_of


@pytest.mark.parametrize("seed", range(4))
def test_no_prompt_or_duplicate_text_crosses_a_boundary(study, tmp_path, seed):
    rows = []
    for n in range(12):
        turns = [{"role": "user", "content": f"Chat {n}"}, {"role": "assistant", "content": f"reply {n}"}]
        rows += [
            {"item": f"{n}-a", "prompt": f"Question {n}", "response": f"First {n}"},
            {"item": f"{n}-b", "prompt": f"QUESTION  {n}", "response": f"Reply {n}"},
            {"item": f"{n}-c", "prompt": f"Another {n}", "response": f"reply\n{n} "},
            {"item": f"{n}-d", "text": f"another {n}"},
            {"item": f"{n}-e", "messages": turns},
        ]
    import_rows(study, tmp_path, rows)
    splits = rows_of(study, "items", "item", "split", splits=SplitPlan(shares=(50, 25, 25), seed=seed))
    assert len({(item[:-2], split) for item, split in splits}) == 12
    assert Counter(split for _, split in splits) == {"train": 30, "validation": 15, "test": 15}


def test_splits_balance_the_risk_and_no_filter_moves_an_item(study):
    cast.make_items(study, 40, per_prompt=2)
    whole = rows_of(study, "items", "item", "Risk", "split", splits=SplitPlan())
    assert Counter(risk for _, risk, split in whole if split == "test") == {"avoidance": 2, "hopelessness": 2}
    part = rows_of(study, "items", "item", "Risk", "split", split="test", attributes={"Risk": ["avoidance"]})
    assert part == [row for row in whole if row[1:] == ("avoidance", "test")]


def test_splits_can_balance_a_factor(db, tmp_path):
    study = cast.make_study(rubric="relational-stress")
    import_rows(
        study,
        tmp_path,
        [{"item": n, "rater": "a", "phase": "reunion" if n < 10 else "unknown"} for n in range(100)],
    )
    splits = assign_splits(study, SplitPlan(stratify_by=["Phase"], seed=5))
    rare = study.items.filter(key__in=map(str, range(10)))
    assert Counter(splits[item.pk] for item in rare) == {"train": 8, "validation": 1, "test": 1}
    with pytest.raises(Invalid, match="no attribute or factor “age”"):
        assign_splits(study, SplitPlan(stratify_by=["age"]))


def test_shares_are_read_as_people_write_them():
    assert parse_shares("70/20/10") == parse_shares("70%, 20%, 10%") == (70, 20, 10)
    assert parse_shares("0.9:0:0.1") == (0.9, 0, 0.1)


@pytest.mark.parametrize("text", ["80/20", "80/10/20", "110/-5/-5", "a/b/c", "nan/50/50", "inf/0/0"])
def test_other_shares_are_refused(text):
    with pytest.raises(Invalid, match="add up to 100"):
        parse_shares(text)
