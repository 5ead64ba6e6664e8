"""The shapes of other tools' exports, and of nested JSON, as flat rows."""

from collections.abc import Iterator
from typing import Any

from annotate.formats.layouts.cells import parse_literal
from annotate.formats.reading.problems import BadFile, quote
from annotate.rubrics import fold

ANSWER_GROUPS = ("answers", "scores")
ATTRIBUTE_GROUPS = ("attributes", "metadata")

_RESULT_KEYS = ("choices", "rating", "number", "text", "taxonomy")


def flatten(value: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """One object of a JSON file as the rows that the same tool would write in a CSV file."""
    if isinstance(value.get("data"), dict) and isinstance(value.get("annotations"), list):
        yield from _label_studio_rows(value)
    elif "instance_id" in value and isinstance(value.get("labels"), dict):
        yield _potato_row(value)
    elif dict in map(type, value.values()):
        yield _ungrouped(value)
    else:
        yield value


def label_studio_answer(cell: Any) -> Any:
    """An answer out of Label Studio's wrapping, such as [{"rating": 4}] or {"choices": ["a", "b"]}."""
    if isinstance(cell, str):
        parsed = parse_literal(cell)
        return cell if parsed is None else label_studio_answer(parsed)
    if isinstance(cell, dict):
        return next((label_studio_answer(cell[key]) for key in _RESULT_KEYS if key in cell), cell)
    if isinstance(cell, list) and len(cell) == 1:
        return label_studio_answer(cell[0])
    return cell


def _label_studio_rows(task: dict[str, Any]) -> Iterator[dict[str, Any]]:
    item = {"id": task.get("id"), **task["data"], "annotator": None, "annotation_id": None}
    annotations = [entry for entry in _objects(task["annotations"]) if not entry.get("was_cancelled")]
    if not annotations:
        yield item
    for annotation in annotations:
        rater = annotation.get("completed_by")
        answers: dict[str, list[Any]] = {}
        for result in _objects(annotation.get("result") or []):
            if "from_name" in result:  # relations between regions have none
                answers.setdefault(str(result["from_name"]), []).append(result.get("value"))
        yield {
            **item,
            **{name: label_studio_answer(values) for name, values in answers.items()},
            "annotator": rater.get("email") or rater.get("id") if isinstance(rater, dict) else rater,
            "annotation_id": annotation.get("id"),
            "created_at": annotation.get("created_at"),
        }


def _potato_row(value: dict[str, Any]) -> dict[str, Any]:
    row = {"instance_id": value["instance_id"], "user_id": value.get("user_id")}
    for schema, labels in value["labels"].items():
        if isinstance(labels, dict):
            row |= {f"{schema}.{label}": answer for label, answer in labels.items()}
        else:
            row[schema] = labels
    return row


def _ungrouped(value: dict[str, Any]) -> dict[str, Any]:
    row: dict[str, Any] = {}
    for key, cell in value.items():
        grouped = isinstance(cell, dict) and fold(key) in (*ANSWER_GROUPS, *ATTRIBUTE_GROUPS)
        row |= {f"{key}.{name}": inner for name, inner in cell.items()} if grouped else {key: cell}
    return row


def _objects(entries: object) -> list[dict[str, Any]]:
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise BadFile(
            f"Label Studio writes annotations and results as lists of objects, not {quote(entries)}."
        )
    return entries
