"""Splits disagreement into framework, rater within framework, item by framework and residual.

Four sums of squares are set equal to their expectations (Henderson's method III). The coefficients are
worked out for the design at hand, and on a balanced one they give the textbook expected mean squares.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from reliability.answers import Answers
from reliability.arrays import compact, cross_products, totals
from reliability.frameworks.membership import Membership
from reliability.offsets import Design
from reliability.panel import Floats

PARTS = ("framework", "rater", "item_by_framework", "residual")
ENOUGH_DF = 30
MERGED = (
    "Raters of one framework share too few items to tell item by framework from the residual, "
    "so the residual holds both."
)
TOO_THIN = "The raters share too few items on this factor to split its variance."


def variance_splits(members: Membership) -> tuple[list[dict[str, Any]], dict[str, Any]]:
    """The split of each factor, and of their mean."""
    if reason := members.obstacle():
        return [_describe(None, reason) for _ in members.factors], _describe(None, reason)
    splits = [split(answers) for answers in members.factors]
    found = np.array([parts for parts in splits if parts is not None]).reshape(-1, len(PARTS))
    if np.isnan(found).any():
        found[:, 3] += np.nan_to_num(found[:, 2])
    return [_describe(parts) for parts in splits], _describe(found.mean(axis=0) if len(found) else None)


def split(answers: Answers) -> Floats | None:
    """The four components, summed over a factor's columns. The third is NaN where the fourth holds it."""
    frameworks, framework = compact(answers.framework)
    if answers.too_few() or len(frameworks) < 2:
        return None
    count, rows, items = len(frameworks), len(framework), len(answers.items)
    cells, cell = compact(answers.item * count + framework)
    order = np.argsort(cell, kind="stable")
    by_cell = replace(answers, item=cell[order], rater=answers.rater[order], items=cells)
    nested, crossed = Design(by_cell), Design(answers)
    apart = nested.residual_df >= max(1, min(ENOUGH_DF, crossed.residual_df / 10))
    if crossed.residual_df < 1:
        return None

    # Each framework's indicator, centred within items, and the traces that the expectations need.
    cell_item, cell_framework, cell_size = cells // count, cells % count, by_cell.size
    in_item = answers.size[cell_item]
    shared = cross_products(cell_item, cell_framework, cell_size / np.sqrt(in_item), count)
    information = np.diag(totals(framework, None, count)) - shared
    sizes, axes = np.linalg.eigh(information)
    contrasts = axes[:, sizes > 1e-7] / np.sqrt(sizes[sizes > 1e-7])
    on_rater = on_cell = 0.0
    for contrast in contrasts.T:
        centred = answers.centred(contrast[framework])
        on_rater += np.square(totals(answers.rater, centred, answers.raters)).sum()
        on_cell += np.square(totals(cell, centred, len(cells))).sum()
    between, rank = information.trace(), contrasts.shape[1]

    equations = np.array(
        [
            [between, rows - items, between, rows - items],  # within items
            [between, on_rater, on_cell, rank],  # between frameworks, after items
            [0, rows - len(cells), 0, rows - len(cells)] if apart else [0, 0, 1, 0],  # within cells
            [0, 0, 0, (nested if apart else crossed).residual_df],
        ]
    )
    if np.linalg.matrix_rank(equations) < len(PARTS):
        return None
    squares = np.zeros(len(PARTS))
    for column in answers.columns():
        centred = answers.centred(column)
        fit = nested.fit(column[order]) if apart else crossed.fit(column)
        explained = np.square(totals(framework, centred, count) @ contrasts).sum()
        squares += [np.square(centred).sum(), explained, fit.within_squares * apart, fit.residual_squares]
    components = np.linalg.solve(equations, squares)
    return components if apart else components * [1, 1, np.nan, 1]


def _describe(components: Floats | None, reason: str = TOO_THIN) -> dict[str, Any]:
    if components is not None and not np.nansum(np.abs(components)) > 1e-15:
        components, reason = None, "The raters do not disagree, so there is nothing to split."
    if components is None:
        return {"reason": reason, "note": None, "components": None, "shares": None}
    positive = np.maximum(components, 0)
    return {
        "reason": None,
        "note": MERGED if np.isnan(components).any() else None,
        "components": _named(components),
        "shares": _named(positive / np.nansum(positive)),
    }


def _named(values: Floats) -> dict[str, float | None]:
    return {
        part: None if np.isnan(value) else float(value) for part, value in zip(PARTS, values, strict=True)
    }
