"""The rated models, ranked under each framework and in each context."""

from collections.abc import Sequence

from annotate.reporting.blocks import Cell, Exhibit, Fold, Section, Table
from annotate.reporting.charts import Axis, Patch, Row, Strip, heat_map, interval_plot
from annotate.reporting.subject import Json, Subject
from annotate.reporting.wording import NONE, bounds, cell, counted, listed, mark

View = tuple[int | None, str, list[Json]]  # a series, its name and its ranking
TITLE = "Which model does best, under which framework?"


def section(subject: Subject) -> Section:
    rankings = subject.report["rankings"]
    if rankings["reason"]:
        return Section("models", "Models", TITLE, rankings["reason"], [])
    overall: View = (None, "All raters", rankings["overall"])
    frameworks: list[View] = [
        (subject.series(name), subject.framework(name), ranking)
        for name, ranking in rankings["by_framework"].items()
        if len(subject.frameworks) > 1
    ]
    # Contexts take the colours from the far end, away from the frameworks'.
    contexts: list[View] = [
        (5 - place, f"{name} (weighted)", context["ranking"])
        for place, (name, context) in enumerate(subject.report["contexts"].items())
        if context["ranking"]
    ]
    exhibits = [
        _scores(subject, "Mean score by framework", [overall, *frameworks]),
        _ranks(subject, [overall, *frameworks, *contexts]),
        *([_scores(subject, "Mean score in each context", [overall, *contexts])] if contexts else []),
    ]
    low, high = rankings["range"]
    lead = (
        f"A model's score is its mean over {counted(len(rankings['factors']), 'factor')}, "
        f"from {low:g} to {high:g}; higher is better."
    )
    folds = (
        [Fold("Where the frameworks' rankings part", [_partings(subject)])] if rankings["partings"] else []
    )
    return Section("models", "Models", TITLE, f"{lead} {partings_verdict(subject)}".strip(), exhibits, folds)


def partings_verdict(subject: Subject) -> str:
    partings = subject.report["rankings"]["partings"]
    if len(subject.frameworks) < 2:
        return ""
    if not partings:
        return "No two frameworks put any two models in opposite orders."
    if not partings[0]["clear"]:
        return "The frameworks order some models differently, but never by more than chance could."
    (one, other), (above, below) = map(subject.framework, partings[0]["frameworks"]), partings[0]["models"]
    return f"The frameworks clearly part over the models: {one} puts {above} above {below}, and {other} puts it below."


def _placings(subject: Subject, views: Sequence[View]) -> list[tuple[Cell, list[Json]]]:
    """Each model, best first, with its placing in each view."""
    rankings = subject.report["rankings"]
    by_model = [{placing["model"]: placing for placing in ranking} for *_, ranking in views]
    return [
        (
            Cell(model, url=subject.link(levels=[(rankings["attribute"], model)])),
            [each[model] for each in by_model],
        )
        for model in (placing["model"] for placing in rankings["overall"])
    ]


def _scores(subject: Subject, title: str, views: Sequence[View]) -> Exhibit:
    scores = [(name, [placing["score"] for placing in found]) for name, found in _placings(subject, views)]
    rows = [
        Row(
            name.text,
            [mark(f, view[0]) for f, view in zip(found, views, strict=True)],
            name.url,
            found[0]["reason"],
        )
        for name, found in scores
    ]
    axis = Axis.around(f[end] for _, found in scores for f in found for end in ("value", "low", "high"))
    return Exhibit(
        title,
        "With 95% intervals. The axis shows only the part of the scale where the scores lie.",
        Table(["Model", *(view[1] for view in views)], ([name, *map(cell, found)] for name, found in scores)),
        interval_plot(rows, axis, series=[view[:2] for view in views]),
    )


def _ranks(subject: Subject, views: Sequence[View]) -> Exhibit:
    def rank(placing: Json) -> Cell:
        if placing["rank"] is None:
            return Cell(NONE, reasons=[placing["score"]["reason"]])
        best, worst = placing["best_rank"], placing["worst_rank"]
        return Cell(str(placing["rank"]), f"{best} to {worst}" if best != worst else "")

    def patch(placing: Json) -> Patch:
        tone = placing["rank"] and 0.75 * (len(placings) - placing["rank"]) / (len(placings) - 1)
        return Patch(tone, rank(placing).text + "?" * bool(rank(placing).aside), rank(placing).aside)

    placings, names = _placings(subject, views), [view[1] for view in views]
    return Exhibit(
        "Rank",
        "1 is best. A question mark means that other prompts could well change the rank; the table says how far.",
        Table(["Model", *names], ([name, *map(rank, found)] for name, found in placings)),
        heat_map(names, [Strip(name.text, list(map(patch, found)), name.url) for name, found in placings]),
    )


def _partings(subject: Subject) -> Exhibit:
    rankings = subject.report["rankings"]

    def difference(framework: str, figure: Json) -> Cell:
        return Cell(f"{subject.framework(framework)}: {figure['value']:+.3f}", bounds(figure))

    rows = (
        [
            listed(each["models"]),
            *map(difference, each["frameworks"], each["differences"]),
            "Yes" if each["clear"] else "No",
        ]
        for each in rankings["partings"]
    )
    omitted = f" {rankings['partings_omitted']:,} smaller ones are left out." * bool(
        rankings["partings_omitted"]
    )
    return Exhibit(
        "Pairs of models that two frameworks order oppositely",
        f"The first model's score less the second's. A parting is clear when both intervals exclude zero.{omitted}",
        Table(["Models", "The first is ahead under", "The first is behind under", "Clear"], rows),
    )
