"""The engine's speed, against its targets and its peers: `python -m benchmarks.engine_speed`.

Needs the `dev` extra. Times are CPU seconds on one thread, so that other load matters less.
"""

import time
import tracemalloc
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import krippendorff
import numpy as np
import pandas as pd
import pingouin
from threadpoolctl import threadpool_limits

from benchmarks.simulated_panels import Simulation
from reliability import Panel, bootstrap
from reliability.answers import Answers
from reliability.escalation import escalate
from reliability.intraclass import components_of
from reliability.report import analyse

RESAMPLES, PEER_RESAMPLES = 1000, 25
PAPER = Simulation(factors=8)
SPARSE = replace(PAPER, prompts=10_417, groups=(20, 20, 20), per_item=3)
DENSE = replace(PAPER, prompts=521, groups=(20, 20, 20))


def seconds(work: Callable[[], object], repeats: int = 3) -> float:
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def megabytes(work: Callable[[], object]) -> float:
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def show(name: str, figure: str, target: str, met: bool) -> bool:
    print(f"{name:<58}{figure:>30}   target {target:<16}{'met' if met else 'MISSED'}", flush=True)
    return met


def peers(panel: Panel) -> None:
    """Alpha and the ICCs of every factor on resamples of the prompts, as the peers' users would loop."""
    cube, random = panel.codes.reshape(PAPER.prompts, PAPER.responses, 3, -1), np.random.default_rng(0)
    for _ in range(PEER_RESAMPLES):
        for table in cube[random.integers(len(cube), size=len(cube))].reshape(-1, 3, PAPER.factors).T:
            krippendorff.alpha(table, value_domain=range(5), level_of_measurement="ordinal")
            frame = pd.DataFrame({"item": panel.item, "rater": panel.rater, "score": table.T.ravel()})
            pingouin.intraclass_corr(frame, targets="item", raters="rater", ratings="score")


def resampling() -> bool:
    panel = PAPER.draw(1)
    ours = seconds(partial(bootstrap, panel, RESAMPLES), repeats=20)
    theirs = seconds(partial(peers, panel), repeats=1) * RESAMPLES / PEER_RESAMPLES
    print(f"The peers ran {PEER_RESAMPLES} resamples, and their time is scaled to {RESAMPLES:,}.")
    figure = f"{theirs / ours:,.0f}x ({ours * 1000:.0f} ms, {theirs:.0f} s)"
    return show("Alpha and ICC, 1,000 resamples of 360 x 3 x 8", figure, "1,000x", theirs / ours >= 1000)


def sparse_reml() -> bool:
    panel = replace(SPARSE, prompts=25_000).draw(2)
    taken = seconds(lambda: [components_of(answers) for answers in Answers.each(panel)])
    return show("REML, 100,000 sparse items x 8 factors", f"{taken:.2f} s", "2 s", taken <= 2)


def recompute(simulation: Simulation) -> tuple[float, float]:
    panel = simulation.draw(3)

    def work() -> object:
        return analyse(panel, model_attribute="model"), escalate(panel)

    return seconds(work, repeats=2), megabytes(work)


def recomputes() -> list[bool]:
    taken, _ = recompute(PAPER)
    met = [show("Report and queue, 360 x 3 x 8", f"{taken:.2f} s", "0.5 s", taken <= 0.5)]
    full = {"sparse": recompute(SPARSE), "dense": recompute(DENSE)}
    for name, (taken, memory) in full.items():
        title, within = f"Report and queue, 1,000,000 scores, 60 raters, {name}", taken <= 5 and memory <= 600
        met.append(show(title, f"{taken:.2f} s, {memory:.0f} MB", "5 s, 600 MB", within))
    tenths = {
        "items, sparse": (full["sparse"], replace(SPARSE, prompts=SPARSE.prompts // 10)),
        "items, dense": (full["dense"], replace(DENSE, prompts=DENSE.prompts // 10)),
        "raters, dense, 6 to 60": (full["dense"], replace(DENSE, groups=(2, 2, 2))),
        "raters and items, sparse, 60 to 600": (
            recompute(replace(SPARSE, groups=(200, 200, 200))),
            replace(SPARSE, prompts=SPARSE.prompts // 10),
        ),
    }
    for name, (large, small) in tenths.items():
        taken, memory = np.divide(large, recompute(small))
        figure = f"{taken:.1f}x time, {memory:.1f}x memory"
        met.append(show(f"Ten times the {name}", figure, "12x", max(taken, memory) <= 12))
    return met


def main() -> int:
    with threadpool_limits(1):
        return 0 if all([resampling(), sparse_reml(), *recomputes()]) else 1


if __name__ == "__main__":
    raise SystemExit(main())
