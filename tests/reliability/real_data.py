"""Panels from the public data sets in the folder beside the checkout."""

import csv
import json
from dataclasses import replace
from functools import cache
from pathlib import Path

import pytest

from reliability import Panel, Scale

DATA = Path(__file__).parents[2].parent / "shared" / "data"
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="the public data sets are not beside the checkout")
FIVE = (1, 2, 3, 4, 5)


def rows(path):
    with (DATA / path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def expected(name):
    return json.loads((DATA / name / "expected.json").read_text(encoding="utf-8"))


def joined(files, id_column):
    """The ids, and for each its row in every file."""
    by_id = [{row[id_column]: row for row in rows(file)} for file in files]
    return list(by_id[0]), [[file[item] for file in by_id] for item in by_id[0]]


def scores(items, column):
    return [[float(row[column]) if row[column].strip() else None for row in item] for item in items]


@cache
def lohfmh():
    ids, items = joined([f"lohfmh/prompt_responses_expert_{rater}.csv" for rater in "abc"], "RecordID")
    keys = list(expected("lohfmh")["factors"])
    scales = [Scale(key=key, kind="ordinal", values=FIVE) for key in keys]
    scales[:2] = [replace(scale, harmful=(1, 2), safe=(4, 5)) for scale in scales[:2]]
    columns = [column for column in items[0][0] if column not in (*keys, "RecordID", "Prompt", "Response")]
    panel = Panel.from_tables(
        {scale: scores(items, scale.key) for scale in scales},
        frameworks=["safety-first", "engagement-centered", "culturally-informed"],
        prompts=[item[0]["Prompt"] for item in items],
        attributes={column: [item[0][column] or None for item in items] for column in columns},
    )
    return replace(panel, items=ids, raters=["A", "B", "C"])


def paradigms(groups, kind):
    _, items = joined([f"annotation-paradigms/annotations_{group}.csv" for group in groups], "id")
    table = [[cell for row in item for column, cell in row.items() if column != "id"] for item in items]
    scale = Scale(key="hate", kind=kind, values=("Non-hateful", "Hateful"))
    return Panel.from_tables({scale: table}, frameworks=[group for group in groups for _ in range(20)])


def convabuse(keep):
    ratings = rows("convabuse/ratings.csv")
    kept = {(row["item"], row["rater"]): row for row in (ratings if keep == "last" else reversed(ratings))}
    items, raters = (sorted({key[side] for key in kept}) for side in (0, 1))

    def table(answer):
        return [[answer(kept[item, r]) if (item, r) in kept else None for r in raters] for item in items]

    tables = {
        Scale(key="severity", kind="ordinal", values=(-3, -2, -1, 0, 1)): table(lambda r: int(r["severity"])),
        Scale(key="abusive", kind="nominal", values=(0, 1)): table(lambda r: int(int(r["severity"]) < 0)),
    }
    for key in ("type", "target", "direction"):
        labels = tuple(column for column in ratings[0] if column.startswith(f"{key}."))
        scale = Scale(key=key, kind="multilabel", values=labels)
        tables[scale] = table(lambda row, labels=labels: [label for label in labels if row[label] == "1"])
    return Panel.from_tables(tables)


def empathy_experts():
    _, items = joined([f"empathy-judges/expert{number}_ratings.csv" for number in "123"], "conversation_id")
    keys = expected("empathy-judges")["factors"]
    return Panel.from_tables(
        {Scale(key=key, kind="ordinal", values=FIVE): scores(items, key) for key in keys}
    )
