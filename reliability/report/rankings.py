"""Rated models, ranked under each framework."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from reliability.answers import PROVISIONAL_BELOW, Answers
from reliability.arrays import ratio, totals
from reliability.panel import Floats, Panel
from reliability.report.shape import Json
from reliability.report.values import DECIMALS, numbered, sign
from reliability.resampling import MIN_PROMPTS, TOO_FEW_PROMPTS, blocks_of, group_means, mean_interval
from reliability.statistic import Statistic

MAX_MODELS = 30
MAX_PARTINGS = 50


@dataclass(frozen=True, eq=False)
class Standings:
    """Each model's mean score with its jackknife replicates, and its items in each block of prompts."""

    means: Floats
    sizes: Floats
    range: tuple[float, float]

    def score(self, model: int) -> Statistic:
        items = int(self.sizes[:, model].sum())
        counts = {"items": items, "provisional": items < PROVISIONAL_BELOW}
        if np.isnan(self.means[0, model]):
            return Statistic.undefined("A framework that counts here has not rated this model.", **counts)
        interval = mean_interval(self.means[:, model], self.sizes[:, model]).within(*self.range)
        return interval.around(self.means[0, model], **counts)

    def difference(self, first: int, second: int) -> Statistic:
        """Models answer the same prompts, so a difference is often surer than either score."""
        gaps = self.means[:, first] - self.means[:, second]
        if np.count_nonzero(self.sizes[:, [first, second]], axis=0).min() < MIN_PROMPTS:
            return TOO_FEW_PROMPTS.around(gaps[0])
        return mean_interval(gaps, self.sizes[:, first] + self.sizes[:, second]).around(gaps[0])

    def ranking(self, models: list[str]) -> list[Json]:
        scores = self.means[0].round(DECIMALS)
        rated = np.flatnonzero(np.isfinite(scores)).tolist()
        surely_above = np.zeros((len(models), len(models)), dtype=bool)
        for first, second in combinations(rated, 2):
            gap = self.difference(first, second)
            surely_above[first, second], surely_above[second, first] = (gap.low or 0) > 0, (gap.high or 0) < 0
        return [
            {
                "model": models[model],
                "score": self.score(model).as_dict(),
                "rank": 1 + int(np.sum(scores > scores[model])) if model in rated else None,
                "best_rank": 1 + int(surely_above[:, model].sum()) if model in rated else None,
                "worst_rank": len(rated) - int(surely_above[model].sum()) if model in rated else None,
            }
            for model in np.argsort(-scores, kind="stable").tolist()
        ]


class Rankings:
    """A response's score is the mean of its factor scores, and a model's the mean over its responses."""

    def __init__(self, panel: Panel, factors: list[Answers], attribute: str | None) -> None:
        self.panel, self.attribute = panel, attribute
        self.factors = [answers for answers in factors if sign(answers.scale)]
        self.models, self.model = numbered(panel.attributes.get(attribute or "", []))
        ranges = {(float(a.scale.points.min()), float(a.scale.points.max())) for a in self.factors}
        self.range = ranges.pop() if len(ranges) == 1 else (0.0, 1.0)
        self.reason = self._obstacle()
        indexes = () if self.reason else enumerate(panel.frameworks)
        self.by_framework = {name: self._standings(index) for index, name in indexes}

    def as_dict(self, frameworks: list[str]) -> Json:
        frameworks = [] if self.reason else frameworks
        partings = self._partings(frameworks)
        return {
            "reason": self.reason,
            "attribute": self.attribute,
            "factors": [answers.scale.key for answers in self.factors],
            "range": list(self.range),
            "overall": [] if self.reason else self._standings(None).ranking(self.models),
            "by_framework": {name: self.by_framework[name].ranking(self.models) for name in frameworks},
            "partings": partings[:MAX_PARTINGS],
            "partings_omitted": len(partings[MAX_PARTINGS:]),
        }

    def weighted(self, weights: dict[str, float]) -> list[Json]:
        """The ranking by the weighted mean of the frameworks' scores."""
        if self.reason:
            return []
        parts = [self.by_framework[name] for name in weights]
        means = np.tensordot(list(weights.values()), [part.means for part in parts], axes=1)
        return Standings(means, np.max([part.sizes for part in parts], axis=0), self.range).ranking(
            self.models
        )

    def _obstacle(self) -> str | None:
        if len(self.models) < 2:
            return "Ranking needs rated responses from two models, named in an attribute of the items."
        if len(self.models) > MAX_MODELS:
            return (
                f"At most {MAX_MODELS} models can be ranked, and “{self.attribute}” has {len(self.models):,}."
            )
        return None if self.factors else "Ranking needs an ordered scale on which one end is better."

    def _standings(self, framework: int | None) -> Standings:
        items, (low, high) = len(self.panel.items), self.range
        sums, counts = np.zeros((2, items))
        for answers in self.factors:
            given = answers if framework is None else answers.where(answers.framework == framework)
            share = (given.points - given.scale.points.min()) / given.scale.span
            merit = share if sign(given.scale) > 0 else 1 - share
            sums += totals(given.items[given.item], low + merit * (high - low), items)
            counts[given.items] += given.size
        blocks = blocks_of(self.panel.prompt)
        return Standings(*group_means(ratio(sums, counts), self.model, len(self.models), blocks), self.range)

    def _partings(self, frameworks: list[str]) -> list[Json]:
        found: list[Json] = []
        for first, second in combinations(range(len(self.models)), 2):
            scores = {name: self.by_framework[name].means[0] for name in frameworks}
            lead = {name: round(score[first] - score[second], DECIMALS) for name, score in scores.items()}
            opposed = [(one, other) for one in lead for other in lead if lead[one] > 0 > lead[other]]
            gaps = {name: self.by_framework[name].difference(first, second) for name in set(sum(opposed, ()))}
            found += [
                {
                    "models": [self.models[first], self.models[second]],
                    "frameworks": [one, other],
                    "differences": [gaps[one].as_dict(), gaps[other].as_dict()],
                    "clear": (gaps[one].low or 0) > 0 > (gaps[other].high or 0),
                }
                for one, other in opposed
            ]
        return sorted(found, key=lambda p: (not p["clear"], -min(abs(d["value"]) for d in p["differences"])))
