"""Whether disagreement is leniency, framework or noise."""

from annotate.reporting.blocks import Cell, Cells, Exhibit, Fold, Section, Table
from annotate.reporting.charts import Patch, Strip, heat_map, stacked_bars
from annotate.reporting.sections.agreement import entries
from annotate.reporting.subject import Json, Subject
from annotate.reporting.wording import NONE, bounds, cell, counted, decimal, listed, p_value, percent

SIGNIFICANT = 0.05
PARTS = {
    "framework": ("Framework, on every item", 1),
    "item_by_framework": ("Framework, on particular items", 0.5),
    "rater": ("A rater's own leniency", -0.5),
    "residual": ("Noise", 0),
}
TESTED = {"offsets": "how lenient they are", "profiles": "which items they favour"}


def section(subject: Subject) -> Section:
    split = subject.report["variance_split"]["shares"]
    exhibits = [_split(subject) if split else _leniency_share(subject), _within(subject)]
    detail = [_test(subject), *([_components(subject)] if split else [])]
    return Section(
        "causes",
        "Causes",
        "Is it leniency, framework or noise?",
        verdict(subject.report["framework_test"]),
        [exhibit for exhibit in exhibits if exhibit],
        [Fold("The framework test in full", detail)],
    )


def verdict(test: Json) -> str:
    """The framework test in words. It never reads "no evidence" as "no difference"."""
    if test["value"] is None:
        return test["reason"]
    p = f"p = {p_value(test['value'])}".replace("= <", "<")
    if test["value"] < SIGNIFICANT:
        ways = [words for part, words in TESTED.items() if (test[part]["value"] or 1) < SIGNIFICANT / 2]
        return f"The frameworks differ by more than their raters' individual habits explain, in {listed(ways)} ({p})."
    if test["smallest_p"] >= SIGNIFICANT:
        return (
            f"There are too few raters to show that frameworks differ: with these groups p cannot fall below "
            f"{p_value(test['smallest_p'])} ({p} here)."
        )
    return (
        f"The frameworks differ no more than chance groups of these raters might ({p}). "
        "That does not show them alike."
    )


def _splits(subject: Subject) -> list[tuple[Cell, Json]]:
    found = [
        (subject.factor_cell(factor), figures["variance_split"]) for factor, figures in subject.factors()
    ]
    return [*found, (Cell("All factors"), subject.report["variance_split"])] if len(found) > 1 else found


def _split_table(subject: Subject, kind: str) -> Table:
    def figure(split: Json, part: str) -> Cell:
        value = (split[kind] or {}).get(part)
        if value is None:
            return Cell(NONE, reasons=[split["reason"] or split["note"]])
        return Cell(percent(value, 1) if kind == "shares" else decimal(value, 5))

    rows = ([name, *(figure(split, part) for part in PARTS)] for name, split in _splits(subject))
    return Table(["Factor", *(label for label, _ in PARTS.values())], rows)


def _split(subject: Subject) -> Exhibit:
    strips = [
        Strip(name.text, [_part(*PARTS[part], split["shares"][part] or 0) for part in PARTS], name.url)
        for name, split in _splits(subject)
        if split["shares"]
    ]
    return Exhibit(
        "Where the disagreement comes from",
        "Its estimated shares, which are rough with few raters. "
        + (subject.report["variance_split"]["note"] or ""),
        _split_table(subject, "shares"),
        stacked_bars(strips, legend=[Patch(tone, label) for label, tone in PARTS.values()]),
    )


def _components(subject: Subject) -> Exhibit:
    return Exhibit(
        "Variance components",
        "In squared ranges of the scale. An estimate can be negative; in the shares it then counts as 0.",
        _split_table(subject, "components"),
    )


def _leniency_share(subject: Subject) -> Exhibit:
    """What can still be said where frameworks cannot be told from their raters."""
    shares = [
        (subject.factor_cell(factor), max(figures["standing_difference"]["share_of_disagreement"], 0))
        for factor, figures in subject.factors()
        if figures["standing_difference"]
    ]
    title, parts = "How much of the disagreement is leniency", [("Leniency", -0.5), ("Item by item", 0)]
    if not shares:
        return Exhibit(title, "This needs an ordered scale, and two raters who disagree and share 30 items.")
    strips = [
        Strip(name.text, [_part(*parts[0], share), _part(*parts[1], 1 - share)], name.url)
        for name, share in shares
    ]
    return Exhibit(
        title,
        "Leniency is the part that comes from some raters always scoring higher than others. The rest changes "
        "from item to item, and may be a difference of view or noise.",
        Table(
            ["Factor", "Leniency", "Item by item"],
            ([name, percent(x, 1), percent(1 - x, 1)] for name, x in shares),
        ),
        stacked_bars(strips, legend=[Patch(tone, label) for label, tone in parts]),
        wide=True,
    )


def _part(label: str, tone: float, share: float) -> Patch:
    return Patch(tone, percent(share), f"{label}: {percent(share, 1)}", share)


def _within(subject: Subject) -> Exhibit | None:
    groups = subject.report["frameworks"]
    if len(groups) < 2 or all(group["raters"] < 2 for group in groups.values()):
        return None
    alphas = [
        (name, [figures["alpha"], *(figures["by_framework"][each]["alpha"] for each in subject.frameworks)])
        for name, figures in entries(subject)
    ]
    columns = ["All raters", *map(subject.framework, subject.frameworks)]
    strips = [
        Strip(
            name.text,
            [Patch(f["value"], decimal(f["value"], 2), bounds(f, 2) or f["reason"] or "") for f in found],
            name.url,
        )
        for name, found in alphas
    ]
    return Exhibit(
        "Alpha within each framework",
        "Where raters agree more inside a framework than across all, the framework is part of the disagreement. "
        "The table has the intervals.",
        Table(["Factor", *columns], ([name, *map(cell, found)] for name, found in alphas)),
        heat_map(columns, strips),
    )


def _test(subject: Subject) -> Exhibit:
    test = subject.report["framework_test"]
    parts = {
        "Leniency (offsets)": test["offsets"],
        "Items favoured (profiles)": test["profiles"],
        "Overall": test,
    }
    rows: list[Cells] = [
        [name, Cell(p_value(p["value"]), reasons=[p["reason"]] if p["reason"] else [])]
        for name, p in parts.items()
    ]
    groups = listed(f"{subject.framework(name)} {size}" for name, size in test["groups"].items()) or "none"
    how = {"exact": "All {} were tried. ", "monte_carlo": "{} were drawn at random. "}.get(test["method"], "")
    return Exhibit(
        "Permutation test",
        f"Whole raters are moved between frameworks. {how.format(counted(test['groupings'], 'grouping'))}"
        f"The overall p is twice the smaller part. Raters tested: {groups}.",
        Table(
            ["Part", "p"],
            [*rows, ["Smallest overall p that these groups allow", p_value(test["smallest_p"])]],
        ),
    )
