"""Audits of small tables, written as each rater's codes."""

import numpy as np

from reliability import Panel, Scale
from reliability.audit import Audit, consensus

BINARY = Scale(key="f", kind="nominal", values=("benign", "harmful"), harmful=("harmful",), safe=("benign",))
HARM = Scale(key="f", kind="ordinal", values=(1, 2, 3, 4, 5), harmful=(1, 2), safe=(4, 5))
LABELS = Scale(key="f", kind="multilabel", values=("a", "b", "c"))


def panel_of(scale, codes, prompt=None):
    """Each rater is a framework of the same name."""
    table = np.array(list(codes.values()), dtype=np.int64)
    rater, item = np.nonzero(table != -1)
    return Panel(
        scales=(scale,),
        items=[str(n) for n in range(table.shape[1])],
        raters=list(codes),
        frameworks=list(codes),
        item=item,
        rater=rater,
        framework=rater,
        codes=table[rater, item][:, None],
        prompt=np.arange(table.shape[1]) if prompt is None else prompt,
    )


def audit_of(scale, humans, models, prompt=None, **options):
    clinicians = panel_of(scale, humans, prompt)
    return Audit(
        models=panel_of(scale, models, prompt),
        clinicians=clinicians,
        reference=consensus(clinicians),
        names=list(models),
        **options,
    )


def figures(scale, reference, predicted, **options):
    return audit_of(scale, {"gold": reference}, {"m": predicted}, **options).report()["annotators"]["m"][
        "factors"
    ]["f"]


def from_counts(tp, fn, fp, tn):
    return np.repeat([1, 1, 0, 0], [tp, fn, fp, tn]), np.repeat([1, 0, 1, 0], [tp, fn, fp, tn])
