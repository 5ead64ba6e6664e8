"""How often the audit's 95% intervals hold the truth, in simulation. `python -m benchmarks.audit` prints it."""

from typing import NamedTuple

import numpy as np

from reliability import Scale
from reliability.audit import Labels, corrected_prevalence
from reliability.audit.scores import macro_f1

POPULATION = 10_000


class Scenario(NamedTuple):
    prevalence: float
    false_benign: float
    false_alarm: float
    gold: int


SCENARIOS = {
    "errors cancel": Scenario(0.43, 0.316, 0.239, 200),
    "lenient": Scenario(0.28, 0.729, 0.031, 200),
    "overcorrecting": Scenario(0.43, 0.05, 0.604, 200),
    "rare harm, 5%": Scenario(0.05, 0.3, 0.05, 300),
    "rare harm, 2%": Scenario(0.02, 0.3, 0.05, 300),
    "rare harm, 2%, lenient": Scenario(0.02, 0.7, 0.02, 500),
    "rare harm, 1%": Scenario(0.01, 0.2, 0.02, 300),
}


def prevalence_coverage(scenario: Scenario, trials: int, *, at_random: bool = True) -> float:
    """A trial with no interval counts as a miss. Gold that is not `at_random` favours harm, as a queue does."""
    rng = np.random.default_rng(2026)
    harm, missed, alarm, gold = scenario
    shares = [harm * (1 - missed), harm * missed, (1 - harm) * alarm, (1 - harm) * (1 - alarm)]
    covered = 0
    for trial in range(trials):
        cells = rng.multinomial(POPULATION, shares)
        tp, fn, fp, tn = rng.multivariate_hypergeometric(
            cells * (1 if at_random else [5, 5, 1, 1]), gold
        ).tolist()
        result = corrected_prevalence(
            flagged=(int(cells[0] + cells[2]), POPULATION),
            harm_if_flagged=(tp, tp + fp),
            harm_if_not=(fn, fn + tn),
            seed=trial,
        )
        covered += result.value is not None and result.low <= harm <= result.high
    return covered / trials


def macro_f1_coverage(shares: list[float], items: int, per_prompt: int, trials: int) -> float:
    """The model copies the reference on half of the prompts, and guesses on the rest."""
    rng = np.random.default_rng(2026)
    scale = Scale(key="f", kind="nominal", values=tuple(range(len(shares))))

    def score(size: int) -> tuple[float, float, float]:
        prompt = np.arange(size) // per_prompt
        truth = rng.choice(len(shares), size, p=shares)[prompt]
        guess = np.where(rng.random(size)[prompt] < 0.5, truth, rng.choice(len(shares), size, p=shares))
        result = macro_f1(Labels(scale, truth), Labels(scale, guess), prompt)
        return result.low, result.value, result.high

    truth = score(1_000_000)[1]
    return sum(low <= truth <= high for low, _, high in (score(items) for _ in range(trials))) / trials
