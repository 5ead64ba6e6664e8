import re
import subprocess
import sys

import pytest

from tests.support.installation import ROOT, Installation


@pytest.mark.parametrize(
    "variables",
    [
        {"DATABASE_URL": "mysql://user:hunter2@127.0.0.1/name"},
        {"DATABASE_URL": "postgresql://user:hunter2/#@127.0.0.1/name"},
        {"REDIS_URL": "hunter2@127.0.0.1"},
        {"DISSENSUS_JOBS_AT_ONCE": "0"},
        {"DISSENSUS_LOG_LEVEL": "debug"},
        {"DISSENSUS_DEMO": "1", "DISSENSUS_URL": "https://ratings.example.org"},
        {"DISSENSUS_ENDPOINT_A_MODELS": "", "DISSENSUS_ENDPOINT_A_URL": "http://127.0.0.1:1/v1"},
        {"DISSENSUS_HOME": str(ROOT / "LICENSE" / "home")},
    ],
    ids=lambda variables: next(iter(variables)),
)
def test_a_bad_setting_stops_start_up_with_its_name(tmp_path, variables):
    result = Installation(tmp_path, **variables).run("upgrade", check=False)
    assert result.returncode
    assert next(iter(variables)) in result.stderr
    assert "hunter2" not in result.stderr


@pytest.mark.slow
def test_a_separate_worker_needs_redis(tmp_path):
    command = [sys.executable, "-m", "celery", "--app", "annotate", "worker"]
    result = subprocess.run(
        command, env=Installation(tmp_path).environment, capture_output=True, text=True, timeout=120
    )
    assert result.returncode
    assert "REDIS_URL is not set" in result.stderr


def test_the_manual_lists_every_variable():
    manual = (ROOT / "docs/operator.md").read_text()
    sources = [*(ROOT / "annotate").rglob("*.py"), ROOT / "docker-compose.yml"]
    names = {name for path in sources for name in re.findall(r"DISSENSUS_[A-Z_]+", path.read_text())}
    assert len(names) > 15
    assert not {name for name in names if name not in manual}
