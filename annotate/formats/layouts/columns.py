"""What each column of a table holds, from its header and the options."""

import re
from collections.abc import Iterable

from annotate.formats.layouts import options as layout
from annotate.formats.layouts.headers import (
    FACTOR_NAMES,
    ID_NAMES,
    PROMPT_NAMES,
    RATER_NAMES,
    RATING_FIELDS,
    TEXT_FIELDS,
    VALUE_NAMES,
    looks_like_response,
)
from annotate.formats.layouts.options import ImportOptions
from annotate.formats.layouts.peers import ANSWER_GROUPS, ATTRIBUTE_GROUPS
from annotate.formats.layouts.plan import Column, Plan, Role, Rubrics
from annotate.formats.reading import limits
from annotate.rubrics import AnswerError, Factor, clean_answer, fold, format_answer

_FIELDS = {fold(name): name for name in (*TEXT_FIELDS, *RATING_FIELDS)}
_LABEL_LAYOUTS = (layout.COLUMN_PER_LABEL, layout.POTATO)
_ONE_FACTOR_LAYOUTS = (layout.COLUMN_PER_RATER, layout.COLUMN_PER_LABEL)
_PEER_NAMES = {
    layout.LABEL_STUDIO: {"annotator": "rater", "createdat": "rated_at"}
    | dict.fromkeys(("annotationid", "updatedat", "leadtime"), "ignore"),
    layout.POTATO: {"instanceid": "item", "userid": "rater"},
}


def header_weight(rubrics: Rubrics, options: ImportOptions) -> dict[str, int]:
    """Folded names that mark a row as the header."""
    ids = (*ID_NAMES, "instanceid", "userid", *map(fold, options.columns))
    factors = [name for factor in rubrics.current.factors for name in factor.names]
    others = (*_FIELDS, *PROMPT_NAMES, *factors, "factor", "annotator")
    return dict.fromkeys(others, 1) | dict.fromkeys(filter(None, ids), 100)


def plan_columns(headers: list[str], rubrics: Rubrics, options: ImportOptions) -> Plan:
    """The best reading of the headers. It never refuses, so that a preview can show it; see `checks`."""
    columns = [_named(index, header, options) for index, header in enumerate(headers)]
    folded = {fold(column.header) for column in columns}
    plan = Plan(options.layout or _peer(folded), columns, rubrics.find(options.factor))
    if not options.factor and len(rubrics.current.factors) == 1 and plan.layout in _ONE_FACTOR_LAYOUTS:
        plan.factor = rubrics.current.factors[0]
    for column in columns:
        _classify(column, plan, rubrics)
    _choose_item(plan)
    _free_value_column(plan)
    if not plan.column("rater") and not options.rater and plan.layout != layout.COLUMN_PER_RATER:
        rater = _first_attribute(plan, RATER_NAMES)
        if rater and (plan.has_scores or _first_attribute(plan, VALUE_NAMES)):
            rater.assign(Role.FIELD, "rater")
    rated = bool(plan.column("rater") or options.rater)
    if plan.layout in ("", layout.ROW_PER_SCORE) and not plan.having(Role.ANSWER, Role.LABEL):
        _choose_score_columns(plan, rated)
    if not plan.layout:
        plan.layout = _table_layout(plan)
    if plan.layout == layout.COLUMN_PER_RATER:
        _choose_raters(plan)
    _choose_texts(plan)
    if plan.layout == layout.POTATO:  # its annotations hold answers alone, never attributes
        _ignore(column for column in plan.having(Role.ATTRIBUTE) if not column.chosen)
    if not plan.has_scores:
        _drop_rating_fields(plan)
    elif (purpose := plan.column("purpose")) and not (purpose.chosen or plan.column("round")):
        purpose.assign(Role.ATTRIBUTE, purpose.header)  # only an export, which has both, means the rating's
    if not plan.column("item") and plan.has_texts:
        # Ratings have to find their items, and a column such as "case_id" may be meant: neither is guessed.
        in_doubt = plan.has_scores or plan.likely_id is not None
        plan.ids_from_text = options.ids_from_text or not in_doubt
    return plan


def renaming(header: str, index: int, options: ImportOptions) -> str | None:
    """The key of `--column` that names this column."""
    if header in options.columns:
        return header
    names = {fold(header), f"column{index + 1}"} - {""}
    return next((key for key in options.columns if fold(key) in names), None)


def _named(index: int, header: str, options: ImportOptions) -> Column:
    key = renaming(header, index, options)
    unnamed = not header or bool(re.fullmatch(r"Unnamed: \d+(\.\d+)?|__index_level_\d+__|\.\.\.\d+", header))
    header = header or f"Column {index + 1}"
    if key is None:
        return Column(index, header, "ignore" if unnamed else header, unnamed=unnamed)
    return Column(index, header, options.columns[key].strip(), chosen=True)


def _peer(folded: set[str]) -> str:
    if {"annotationid", "annotator"} <= folded:
        return layout.LABEL_STUDIO
    return layout.POTATO if {"instanceid", "userid"} <= folded and "item" not in folded else ""


def _classify(column: Column, plan: Plan, rubrics: Rubrics) -> None:
    name = column.name
    if not column.chosen:
        name = _PEER_NAMES.get(plan.layout, {}).get(fold(name), name)
    word = fold(name)
    group, _, member = name.partition(".")
    if len(name) > limits.NAME_CHARACTERS:
        column.assign(Role.ATTRIBUTE, name)
    elif word == "ignore" or (column.chosen and not name):
        column.assign(Role.IGNORED)
    elif word == "item" or (column.chosen and word in ID_NAMES):
        column.assign(Role.FIELD, "item")
    elif word in _FIELDS:
        column.assign(Role.FIELD, _FIELDS[word])
    elif factor := rubrics.find(name):
        column.assign(Role.ANSWER, factor.key)
    elif column.chosen and word in ("attribute", "ratercolumn"):
        column.assign(Role.ATTRIBUTE if word == "attribute" else Role.RATER, column.header)
    elif member and fold(group) in ATTRIBUTE_GROUPS:
        column.assign(Role.ATTRIBUTE, member)
    elif ticked := _label_of(name, plan, rubrics):
        column.assign(Role.LABEL, *ticked)
    elif member and (fold(group) in ANSWER_GROUPS or plan.layout == layout.POTATO) and rubrics.find(member):
        column.name = member
        _classify(column, plan, rubrics)
    elif member and (fold(group) in ANSWER_GROUPS or _has_label_columns(rubrics.find(group), plan)):
        column.assign(Role.UNKNOWN, "attribute")
    else:
        column.assign(Role.ATTRIBUTE, name)


def _is_multilabel(factor: Factor | None) -> bool:
    return factor is not None and factor.kind == "multilabel"


def _has_label_columns(factor: Factor | None, plan: Plan) -> bool:
    return _is_multilabel(factor) or (factor is not None and plan.layout in _LABEL_LAYOUTS)


def _label_of(name: str, plan: Plan, rubrics: Rubrics) -> tuple[str, str] | None:
    """The factor and the value in a header such as "type.sexist"."""
    readings = []
    for joint in re.finditer(r"[\W_]", name):
        factor = rubrics.find(name[: joint.start()])
        # "empathy_2" could as well be a second rater's column, so it takes the layout's name to mean a label.
        if factor and (joint[0] == "." or _is_multilabel(factor) or plan.layout == layout.COLUMN_PER_LABEL):
            readings.append((factor, name[joint.end() :].strip(" :[]()")))
    if plan.factor and (
        plan.layout == layout.COLUMN_PER_LABEL if plan.layout else _is_multilabel(plan.factor)
    ):
        readings.append((plan.factor, name))
    for factor, label in readings:
        try:
            if (answer := clean_answer(factor, label)) is not None:
                return factor.key, format_answer(answer)
        except AnswerError:
            continue
    return None


def _choose_item(plan: Plan) -> None:
    named = [column for column in plan.having(Role.FIELD) if column.target == "item"]
    if any(column.chosen for column in named):
        for column in named:
            if not column.chosen:
                column.assign(Role.ATTRIBUTE, column.header)
    elif not named and (fallback := _first_attribute(plan, ID_NAMES, chosen=False)):
        fallback.assign(Role.FIELD, "item")
    if plan.layout == layout.LABEL_STUDIO and (task := _first_attribute(plan, ["id"], chosen=False)):
        task.assign(Role.IGNORED)  # the task's number differs from one project to the next


def _free_value_column(plan: Plan) -> None:
    """Beside a column that names the factor, "score" holds every factor's scores, even if one is called so."""
    answers = plan.having(Role.ANSWER)
    names = FACTOR_NAMES if plan.layout == layout.ROW_PER_SCORE else ["factor"]
    if len(answers) == 1 and fold(answers[0].name) in VALUE_NAMES and _first_attribute(plan, names):
        answers[0].assign(Role.ATTRIBUTE, answers[0].name)


def _choose_texts(plan: Plan) -> None:
    """Other names count only where they complete a pair, since "output" alone could be anything."""
    prompt = plan.column("prompt") or _first_attribute(plan, PROMPT_NAMES, chosen=False)
    likely = [c for c in plan.having(Role.ATTRIBUTE) if c.name == c.target and looks_like_response(c.name)]
    response = plan.column("response") or (likely[0] if len(likely) == 1 and not likely[0].chosen else None)
    if prompt and response and not (plan.column("text") or plan.column("messages")):
        for column, name in ((prompt, "prompt"), (response, "response")):
            column.assign(Role.FIELD, name)


def _choose_score_columns(plan: Plan, rated: bool) -> None:
    # A file of items may well have a "question" and an "answer"; only a rater makes them scores.
    certain = rated or bool(plan.layout)
    factor = None if plan.factor else _first_attribute(plan, FACTOR_NAMES if certain else ["factor"])
    value = _first_attribute(plan, VALUE_NAMES)
    if value and (factor or (plan.factor and certain)):
        plan.layout = layout.ROW_PER_SCORE
        value.assign(Role.FIELD, "value")
        if factor:
            factor.assign(Role.FIELD, "factor")


def _table_layout(plan: Plan) -> str:
    if plan.having(Role.LABEL):
        return layout.COLUMN_PER_LABEL
    if plan.having(Role.RATER) or (plan.factor and not plan.having(Role.ANSWER)):
        return layout.COLUMN_PER_RATER
    return layout.PLAIN


def _choose_raters(plan: Plan) -> None:
    for column in plan.having(Role.ATTRIBUTE, Role.LABEL):
        stays = fold(column.name.partition(".")[0]) in ("attribute", *ATTRIBUTE_GROUPS, *ID_NAMES)
        if not stays:
            column.assign(Role.RATER, column.name)


def _drop_rating_fields(plan: Plan) -> None:
    """In a list of items with no rater, a "note" or a "purpose" can only be about the item."""
    by_rater = plan.column("rater")
    for column in plan.having(Role.FIELD):
        if column.target in ("note", "purpose", "round") and not by_rater:
            column.assign(Role.ATTRIBUTE, column.header)
        elif column.target in RATING_FIELDS:
            column.assign(Role.IGNORED)


def _first_attribute(plan: Plan, names: Iterable[str], chosen: bool | None = None) -> Column | None:
    """Of the columns with no other meaning, the one with the earliest of these names. --column wins."""
    ranks = {name: rank for rank, name in enumerate(names)}
    found = [
        column
        for column in plan.having(Role.ATTRIBUTE)
        if fold(column.name) in ranks and chosen in (None, column.chosen)
    ]
    return min(found, key=lambda column: (not column.chosen, ranks[fold(column.name)]), default=None)


def _ignore(columns: Iterable[Column]) -> None:
    for column in columns:
        column.assign(Role.IGNORED)
