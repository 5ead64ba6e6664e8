import json
import subprocess
import sys

import pytest

from tests.support.installation import ROOT


@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory needs Linux")
@pytest.mark.parametrize(("seed", "cases"), [(1, 500), pytest.param(2, 20_000, marks=pytest.mark.slow)])
def test_damaged_files_are_read_or_refused_within_the_caps(seed, cases):
    command = [sys.executable, "-m", "tests.formats.fuzzing", str(seed), str(cases)]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=900)
    assert result.returncode == 0, result.stderr
    assert min(json.loads(result.stdout).values()) > cases / 20
