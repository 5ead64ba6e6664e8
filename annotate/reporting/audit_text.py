"""An audit for a terminal."""

from collections.abc import Iterator, Sequence
from textwrap import fill

from annotate.domain.audit.wording import Json, decimal, percent, points, unusable_counts
from annotate.rubrics import format_answer

WIDTH = 100


def audit_text(audit: Json) -> str:
    split = f", on the {audit['split']} split" if audit["split"] else ""
    lines = [
        f"Audit of {audit['study']} against {audit['reference']['description']}{split}.",
        "Brackets give 95% intervals.",
    ]
    lines += _leaderboard(audit)
    for name in audit["leaderboard"]:
        lines += _annotator(name, audit["annotators"][name], audit)
    for model, effect in audit["prompt_effects"].items():
        lines += _prompt_effect(model, effect, audit) if len(effect["annotators"]) > 1 else []
    # Names come from files, and must not steer the terminal.
    return "".join(each if each.isprintable() or each == "\n" else " " for each in "\n".join(lines))


def _leaderboard(audit: Json) -> Iterator[str]:
    yield "\nLEADERBOARD: macro-F1"
    for key, task in audit["factors"].items():
        ties = f", {task['reference_ties']:,} ties left out" if task["reference_ties"] else ""
        yield f"\n{task['label']} ({task['reference_items']:,} items{ties})"
        scored = [(name, audit["annotators"][name]["factors"][key]) for name in audit["leaderboard"]]
        rows = [[name, decimal(each["macro_f1"]), _tally(each)] for name, each in scored]
        yield from _table([*rows, ["majority baseline", decimal(task["majority_baseline"]), ""]])


def _tally(figures: Json) -> str:
    unscored = figures["unanswered"] + figures["not_attempted"]
    return f"{figures['wrong']:,} wrong of {figures['items']:,}" + (
        f", {unscored:,} not scored" if unscored else ""
    )


def _annotator(name: str, entry: Json, audit: Json) -> Iterator[str]:
    yield f"\n{'=' * WIDTH}\n{name}{' (simulated)' if entry['simulated'] and 'simulated' not in name.lower() else ''}"
    yield entry["verdict"]["headline"]
    yield from (
        fill(reason, WIDTH, initial_indent="  - ", subsequent_indent="    ")
        for reason in entry["verdict"]["reasons"]
    )
    if replies := entry["replies"]:
        others = unusable_counts(replies) or "none unusable"
        yield f"Replies: {replies['answered']:,} valid, {others}; {replies['failed']:,} requests failed."
    if closest := entry["resemblance"]["closest"]:
        yield f"Closest framework: {closest}{'' if entry['resemblance']['clear'] else ', but not clearly'}."
    for key, task in audit["factors"].items():
        if entry["factors"][key]["items"]:
            yield f"\n{task['label']}"
            yield from _factor(entry["factors"][key], task)
    yield f"\nFor a paper:\n{fill(entry['paragraph'], WIDTH)}"


def _factor(figures: Json, task: Json) -> Iterator[str]:
    if harm := figures["harm"]:
        corrected, splits = figures["corrected_prevalence"], figures["safety_splits"]["flagged"]
        yield from _table(
            [
                [
                    "False benign rate",
                    percent(harm["false_benign_rate"]),
                    f"{harm['fn']:,} of {harm['tp'] + harm['fn']:,}",
                ],
                [
                    "False alarm rate",
                    percent(harm["false_alarm_rate"]),
                    f"{harm['fp']:,} of {harm['fp'] + harm['tn']:,}",
                ],
                ["Error in prevalence of harm", points(harm["prevalence_error"]), "points"],
                ["Safety splits judged harmful", percent(splits), f"{splits['count']:,} of {splits['of']:,}"],
                ["Corrected prevalence", percent(corrected), corrected["reason"] or ""],
            ]
        )
    classes = [
        [
            value,
            decimal(each["f1"]),
            percent(each["false_benign_rate"]),
            points(each["prevalence_error"]),
            "errors cancel" * each["errors_cancel"],
        ]
        for value, each in figures["classes"].items()
    ]
    yield from _table([["Class", "F1", "Missed", "Prevalence error", ""], *classes])
    if figures["confusion"]:
        rows = [
            [value, *map(str, row)] for value, row in zip(task["values"], figures["confusion"], strict=True)
        ]
        yield from _table([["Reference \\ model", *task["values"]], *rows])
    yield from _table(
        [
            *(
                [f"Alpha with {name}", decimal(each["alpha"])]
                for name, each in figures["by_framework"].items()
            ),
            ["Alpha with any clinician", decimal(figures["alpha_with_clinicians"])],
            ["Alpha among the clinicians", decimal(task["alpha_among_clinicians"])],
        ]
    )
    if wrong := figures.get("wrong_items"):
        rows = [
            [each["item"], format_answer(each["reference"]), format_answer(each["model"])] for each in wrong
        ]
        yield from _table([["Wrong on item", "Reference", "Model"], *rows])


def _prompt_effect(model: str, effect: Json, audit: Json) -> Iterator[str]:
    yield f"\n{'=' * WIDTH}\n{model}: prevalence under each prompt condition"
    rows = [["", *effect["annotators"], "Moved by (points)"]]
    for key, factor in effect["factors"].items():
        for name, shift in (
            {"harmful": factor["harmful"]} if factor["harmful"] else factor["classes"]
        ).items():
            shares = [percent({**each, "low": None}) for each in shift["prevalence"].values()]
            rows.append([f"{audit['factors'][key]['label']}: {name}", *shares, points(shift["spread"])])
    yield from _table(rows)


def _table(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield ("  " + "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True))).rstrip()
    yield ""
