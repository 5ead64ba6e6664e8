import csv
import json
import shutil

import pytest

from annotate.rubrics import DEFAULT_RUBRIC, builtin_rubric
from tests.formats.tables import DATA, answers, items, read, refusal, zipped

PEERS = DATA / "peer-exports"
RUBRIC = builtin_rubric(DEFAULT_RUBRIC)
PEOPLE = {"2": "rater.a@example.org", "3": "rater.b@example.org", "4": "rater.c@example.org"}
FORMS = [*sorted((PEERS / "label-studio").iterdir()), PEERS / "potato-grid", PEERS / "potato-likert"]


def expected_scores():
    with (PEERS / "potato-grid" / "annotations.csv").open() as file:
        rows = list(csv.DictReader(file))
    return {
        (r["instance_id"], r["user_id"], key): int(r[f"rubric.{key}"]) for r in rows for key in RUBRIC.by_key
    }


def check(path):
    found, ratings = read(path, rubric=RUBRIC)
    scores = {
        (item, PEOPLE.get(rater, rater), key): answer
        for (item, rater, _), rating in ratings.items()
        for key, answer in rating.answers.items()
    }
    assert len(scores) == 144
    assert scores == expected_scores()
    originals = map(json.loads, (PEERS / "potato-grid" / "items.jsonl").read_text().splitlines())
    assert found == {item.pop("item_id"): item for item in originals}
    return {rating.facts.rater: rating.facts.framework for rating in ratings.values()}


@pytest.mark.parametrize("path", FORMS, ids=lambda path: path.name)
def test_every_form_gives_the_same_scores_and_items(path):
    check(path)


@pytest.mark.parametrize("form", ["potato-grid", "potato-likert"])
@pytest.mark.parametrize("dropped", ["*.csv", "[ap]*.jsonl"])
def test_a_zipped_potato_export_brings_its_frameworks(tmp_path, form, dropped):
    shutil.copytree(PEERS / form, tmp_path / "export", ignore=shutil.ignore_patterns(dropped))
    shutil.make_archive(tmp_path / "export", "zip", tmp_path, "export")
    assert check(tmp_path / "export.zip") == {
        "rater.a@example.org": "safety-first",
        "rater.b@example.org": "engagement-centered",
        "rater.c@example.org": "culturally-informed",
    }


def test_a_fault_in_a_folder_names_its_file(tmp_path):
    assert "holds: no file" in refusal(tmp_path)
    (tmp_path / "items.jsonl").write_text('{"id": 1, "text": "a"}')
    (tmp_path / "annotations.csv").write_text("instance_id,user_id,grid.harm\n1,A,9\n")
    assert refusal(tmp_path).startswith("annotations.csv, row 2, column “grid.harm”: “9”")


def test_a_zip_of_one_file_is_that_file_whatever_else_the_archiver_put_in():
    assert items(zipped({"": "", "__MACOSX/._a.csv": "x", "a.csv": "item\n1\n"}), "a.zip") == {"1": {}}


def test_a_potato_answer_outside_the_scale_is_refused_rather_than_left_out():
    assert "harm.9" in refusal("instance_id,user_id,harm.4,harm.9\n1,A,4,\n2,A,,9\n")


def test_label_studio_choices_skips_and_tasks_that_nobody_rated():
    result = [{"from_name": "risks", "value": {"choices": ["work", "sleep"]}}]
    annotations = [
        {"id": 1, "completed_by": {"id": 3, "email": "rater@example.org"}, "result": result},
        {"id": 2, "completed_by": 4, "result": result, "was_cancelled": True},
    ]
    tasks = [
        {"id": n, "data": {"text": "a"}, "annotations": made} for n, made in enumerate([annotations, []])
    ]
    assert items(json.dumps(tasks), "a.json") == {"0": {"text": "a"}, "1": {"text": "a"}}
    assert answers(json.dumps(tasks), "a.json") == {
        ("0", "rater@example.org", 1): {"risks": ["sleep", "work"]}
    }
    flat = 'id,annotator,annotation_id,risks\n0,3,1,"{""choices"": [""work"", ""sleep""]}"\n'
    assert answers(flat) == {("0", "3", 1): {"risks": ["sleep", "work"]}}
