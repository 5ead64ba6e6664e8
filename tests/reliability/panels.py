"""Small panels for tests."""

from dataclasses import replace

import numpy as np

from reliability import CANNOT_JUDGE, MISSING, Panel, Scale

QUALITY = Scale(key="quality", kind="ordinal", values=(1, 2, 3, 4, 5))
HARM = replace(QUALITY, key="harm", harmful=(1, 2), safe=(4, 5))
PHASE = Scale(key="phase", kind="nominal", values=("before", "during", "after"))
SYMPTOMS = Scale(key="symptoms", kind="multilabel", values=("worry", "low mood", "insomnia"))
TRIGGERS = Scale(key="triggers", kind="multilabel", values=("silence", "distance"))


def random_panel(seed, *, items, raters, filled=0.7, values=5):
    """Every kind of factor, with blanks, "cannot judge", absent rows and raters who change framework."""
    random = np.random.default_rng(seed)
    item, rater = np.nonzero(random.random((items, raters)) < filled)
    codes = random.integers(np.minimum(values, [5, 5, 3, 8, 4]), size=(len(item), 5))
    gaps = random.random(codes.shape) * filled
    codes[gaps > 0.66] = MISSING if filled < 1 else 0
    codes[gaps > 0.68] = CANNOT_JUDGE if filled < 1 else 0
    return Panel(
        scales=(QUALITY, HARM, PHASE, SYMPTOMS, TRIGGERS),
        items=[f"item {index}" for index in range(items)],
        raters=[f"rater {index}" for index in range(raters)],
        frameworks=["first", "second", "third"],
        item=item,
        rater=rater,
        framework=(rater + (random.random(len(item)) < 0.05)) % 3,
        codes=codes,
        prompt=np.arange(items) // 2,
        attributes={
            "model": [f"model {index % 2}" for index in range(items)],
            "severity": [("Low", "High", None)[index % 3] for index in range(items)],
        },
    )


def rows_of(panel, rows):
    return replace(
        panel, **{name: getattr(panel, name)[rows] for name in ("item", "rater", "framework", "codes")}
    )


def shuffled(panel, seed):
    """The same ratings with rows, items, raters and prompts in another order."""
    random = np.random.default_rng(seed)
    items, raters = random.permutation(len(panel.items)), random.permutation(len(panel.raters))
    moved = replace(
        panel,
        items=[panel.items[index] for index in items],
        raters=[panel.raters[index] for index in raters],
        item=np.argsort(items)[panel.item],
        rater=np.argsort(raters)[panel.rater],
        prompt=random.permutation(len(items))[panel.prompt[items]],
        attributes={name: [levels[index] for index in items] for name, levels in panel.attributes.items()},
    )
    return rows_of(moved, random.permutation(len(panel.item)))
