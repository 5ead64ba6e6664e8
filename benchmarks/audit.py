"""The model audit beside its targets: python -m benchmarks.audit [speed|coverage]

Speed is the whole `dissensus audit --format json` command on SQLite, from start-up to the last byte.
"""

import json
import os
import subprocess
import sys
import time
from tempfile import TemporaryDirectory

from benchmarks.audit_coverage import SCENARIOS, macro_f1_coverage, prevalence_coverage
from tests.support.installation import Installation

ITEMS, MODELS, TRIALS = 100_000, 12, 2000
# Label, factors, clinicians, and how many items each clinician rates.
STUDIES = [
    ("1 factor, a gold file for every item", 1, 1, ITEMS),
    ("8 factors, 3 clinicians on 2,000 items", 8, 3, 2000),
]


def speed() -> None:
    print(f"{ITEMS:,} items and {MODELS} model annotators. Target: at most 10 s, and under 1,000 MB.")
    for label, *shape in STUDIES:
        with TemporaryDirectory() as folder:
            installation = Installation(folder, DJANGO_SETTINGS_MODULE="annotate.settings")
            build = [sys.executable, "-m", "benchmarks.audit_study", *map(str, [ITEMS, MODELS, *shape])]
            subprocess.run(build, env=installation.environment, check=True)
            command = [*installation.program, "audit", "bench", "--reference", "panel", "--format", "json"]
            start = time.perf_counter()
            with subprocess.Popen(command, env=installation.environment, stdout=subprocess.PIPE) as process:
                output = process.stdout.read()
                usage = os.wait4(process.pid, 0)[2]
            seconds = time.perf_counter() - start
        attempted = [each["items_attempted"] for each in json.loads(output)["annotators"].values()]
        if attempted != [ITEMS] * MODELS:
            sys.exit(f"The audit did not cover every rating: {attempted}")
        cpu = usage.ru_utime + usage.ru_stime
        print(f"  {label}: {seconds:.1f} s ({cpu:.1f} s of CPU), {usage.ru_maxrss / 1000:.0f} MB", flush=True)


def coverage() -> None:
    print(f"Coverage of corrected prevalence, in {TRIALS:,} trials each. Target: 93% to 97%.")
    for name, scenario in SCENARIOS.items():
        print(
            f"  {name}, {scenario.gold} gold items: {prevalence_coverage(scenario, TRIALS):.1%}", flush=True
        )
    biased = prevalence_coverage(SCENARIOS["rare harm, 5%"], 200, at_random=False)
    print(f"  with gold that favours harmful items, which the product declines to use: {biased:.1%}")
    print("Coverage of macro-F1. No target.")
    skewed = [0.02, 0.05, 0.13, 0.3, 0.5]
    for shares, items, per_prompt in [([0.3, 0.5, 0.2], 50, 1), (skewed, 360, 1), (skewed, 360, 4)]:
        covered = macro_f1_coverage(shares, items, per_prompt, TRIALS)
        print(f"  {len(shares)} classes, {items} items, {per_prompt} to a prompt: {covered:.1%}")


if __name__ == "__main__":
    for part in (speed, coverage):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
