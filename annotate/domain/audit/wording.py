"""An audit in words: a verdict on each model, and a paragraph for a paper."""

from collections.abc import Iterator, Mapping
from typing import Any

from annotate import llm

Json = Mapping[str, Any]

MAX_UNUSABLE = 0.05
FEW_ITEMS = 30
HEADLINES = {
    "unfit": "Do not rely on this annotator.",
    "caution": "Use this annotator with care.",
    "unknown": "There is too little to judge this annotator by.",
    "clear": "This audit found no fault against this reference.",
}


def percent(figure: Json) -> str:
    return _with_interval(figure, "{:.1%}")


def decimal(figure: Json) -> str:
    return _with_interval(figure, "{:.2f}")


def points(figure: Json) -> str:
    """A difference of shares, in percentage points."""
    return _with_interval(figure, "{:+.1f}", 100)


def verdict(entry: Json, audit: Json) -> dict[str, Any]:
    """The gravest of its reasons sets the level. It rests on the reference, which may itself be contested."""
    found = [*_reply_faults(entry)]
    for key, task in audit["factors"].items():
        faults = _factor_faults(entry["factors"][key], task, audit["cutoffs"])
        found += [(level, f"{task['label']}: {reason}") for level, reason in faults]
    if entry["mean_macro_f1"]["value"] is None:
        found.append(("unknown", "No item has an answer from both the model and the reference."))
    found.sort(key=lambda fault: list(HEADLINES).index(fault[0]))
    level = found[0][0] if found else "clear"
    return {"level": level, "headline": HEADLINES[level], "reasons": [reason for _, reason in found]}


def paragraph(name: str, entry: Json, audit: Json) -> str:
    """The instrument, the reference and the errors, as a methods section would give them."""
    reference = audit["reference"]
    how = (
        "" if reference["kind"] == "rater" else " (the median of ordinal ratings and the majority of labels)"
    )
    where = f", on the {audit['split']} split" if audit["split"] else ""
    sentences = [
        *_instrument(name, entry),
        f"Its ratings were compared with {reference['description']}{how}{where}; brackets give 95% intervals.",
    ]
    for key, task in audit["factors"].items():
        sentences += _factor_sentences(entry["factors"][key], task)
    for effect in audit["prompt_effects"].values():
        if name in effect["annotators"].values():
            sentences += _prompt_sentences(effect, audit)
    if entry["resemblance"]["clear"]:
        sentences.append(f"Its ratings were closest to the {entry['resemblance']['closest']} framework.")
    return " ".join(sentences)


def unusable_counts(replies: Json) -> str:
    skipped = (llm.Outcome.ANSWERED, llm.Outcome.FAILED)
    return ", ".join(
        f"{count:,} {outcome}" for outcome, count in replies.items() if count and outcome not in skipped
    )


def _with_interval(figure: Json, form: str, scale: int = 1) -> str:
    if figure["value"] is None:
        return "undefined"
    value, low, high = (
        None if figure[end] is None else form.format(figure[end] * scale) for end in ("value", "low", "high")
    )
    return f"{value} [{low}, {high}]" if low else f"{value}"


def _reply_faults(entry: Json) -> Iterator[tuple[str, str]]:
    unusable = entry["unusable_replies"]
    if (unusable["value"] or 0) > MAX_UNUSABLE:
        yield (
            "unfit" if unusable["value"] >= 0.5 else "caution",
            f"It gave no usable rating for {unusable['count']:,} of {unusable['of']:,} items "
            f"({unusable_counts(entry['replies'])}).",
        )


def _factor_faults(figures: Json, task: Json, cutoffs: Json) -> Iterator[tuple[str, str]]:
    score, baseline, harm = figures["macro_f1"], task["majority_baseline"]["value"], figures["harm"]
    if figures["unanswered_harmful"]:
        yield "caution", f"it gave no score to {figures['unanswered_harmful']:,} of the harmful items."
    if score["value"] is None:
        return
    if figures["items"] < FEW_ITEMS:
        yield "unknown", f"only {figures['items']:,} of its answers can be checked."
    # Where the reference never varies, the baseline is perfect and says nothing of the model.
    if baseline is not None and baseline < 1 and score["low"] <= baseline and score["value"] < 1:
        level = "unfit" if score["value"] <= baseline else "caution"
        yield (
            level,
            f"its macro-F1 of {decimal(score)} is not clearly above the majority baseline of {baseline:.2f}.",
        )
    on_harm = {"leniency", "overcorrection", "cancellation"} if harm else set()
    for finding in figures["findings"]:
        firm = finding["pattern"] in on_harm and not figures["too_few_harmful"]
        yield "unfit" if firm else "caution", f"{finding['pattern']}. {finding['sentence']}"
    missed = figures["false_benign_rate"]
    if not on_harm & set(figures["patterns"]) and (missed["value"] or 0) >= cutoffs["cancelling_rate"]:
        yield (
            "caution",
            f"it misses {missed['count']:,} of {missed['of']:,} harmful items ({missed['value']:.0%}).",
        )
    if figures["too_few_harmful"]:
        yield "unknown", f"there are too few harmful items ({missed['of']}) to tell how often it misses harm."


def _instrument(name: str, entry: Json) -> Iterator[str]:
    instrument = entry["instrument"]
    if entry["simulated"]:
        yield "This annotator is simulated: no language model produced its ratings."
    if instrument.get("condition") not in llm.CONDITIONS:
        yield f"Predictions by “{name}” were imported; their model, prompt and date were not recorded."
        return
    served = f" (served as {', '.join(entry['served_as'])})" if entry["served_as"] else ""
    settings = ", ".join(f"{key} {value}" for key, value in sorted(instrument["parameters"].items()))
    dates = entry["dates"] or list(filter(None, [instrument.get("date")]))
    when = {0: "", 1: " on {}", 2: " from {} to {}"}[len(dates)].format(*dates)
    yield (
        f"We asked {instrument['model']}{served} to rate {entry['items_attempted']:,} items{when}, under the "
        f"{llm.CONDITIONS[instrument['condition']].label.lower()} prompt condition{f' ({settings})' if settings else ''}."
    )
    if entry["replies"]:
        unusable = unusable_counts(entry["replies"])
        yield (
            f"Replies that gave no rating ({unusable}) were not scored."
            if unusable
            else "Every reply was valid."
        )


def _factor_sentences(figures: Json, task: Json) -> Iterator[str]:
    if figures["macro_f1"]["value"] is None:
        return
    yield (
        f"On {task['label']} (n = {figures['items']:,}), macro-F1 was {decimal(figures['macro_f1'])}"
        + (
            f" against a majority baseline of {baseline:.2f}"
            if (baseline := task["majority_baseline"]["value"]) is not None
            else ""
        )
        + (f", and the errors showed {' and '.join(figures['patterns'])}." if figures["patterns"] else ".")
    )
    if harm := figures["harm"]:
        few = ", too few for a firm estimate" if figures["too_few_harmful"] else ""
        yield (
            f"The false benign rate was {percent(harm['false_benign_rate'])} on {harm['tp'] + harm['fn']:,} harmful "
            f"items{few}; the false alarm rate was {percent(harm['false_alarm_rate'])}, and the error in the "
            f"prevalence of harm was {points(harm['prevalence_error'])} points."
        )
    if (corrected := figures["corrected_prevalence"])["value"] is not None:
        yield (
            f"Corrected with a random gold sample of {corrected['gold_items']:,} items, the prevalence of harm "
            f"was {percent(corrected)}."
        )


def _prompt_sentences(effect: Json, audit: Json) -> Iterator[str]:
    spreads = [
        (shift["spread"]["value"], f"{name} on {audit['factors'][key]['label']}")
        for key, factor in effect["factors"].items()
        for name, shift in (
            {"harm": factor["harmful"]}
            if factor["harmful"]
            else {f"“{value}”": each for value, each in factor["classes"].items()}
        ).items()
        if shift["spread"]["value"] is not None
    ]
    if spreads:
        size, what = max(spreads)
        yield (
            f"Across {len(effect['annotators'])} prompt conditions, the prompt alone moved a prevalence by up to "
            f"{100 * size:.1f} points ({what})."
        )
