"""A study with three clinicians and the demo's simulated model annotators."""

import random

from annotate.demo.model_annotators import add_model_annotators
from tests.support import cast


def add_clinicians_and_models(study, items=60):
    rng = random.Random(1)
    leanings = {"safety-first": -0.4, "engagement-centered": 0.7, "culturally-informed": 0}
    raters = {name: cast.make_annotator(study, f"rater {n}", name) for n, name in enumerate(leanings)}
    for item in cast.make_items(study, items, per_prompt=2):
        quality = {key: rng.gauss(3.3, 1.1) for key in cast.answers(study)}
        for name, leaning in leanings.items():
            given = {
                key: min(5, max(1, round(rng.gauss(level + leaning, 0.6)))) for key, level in quality.items()
            }
            cast.rate(study, raters[name], item, **given)
    add_model_annotators(study)
