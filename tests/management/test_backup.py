import json
import subprocess

import pytest

from tests.support.installation import Installation
from tests.support.servers import private_postgresql

pytestmark = pytest.mark.slow


def outputs(installation, study):
    tables = ("ratings", "distributions", "escalations", "preferences")
    return [
        installation.run("report", study, "--format", "json").stdout,
        *(installation.run("export", study, table).stdout for table in tables),
    ]


def test_a_pilot_grows_into_postgresql_and_back(tmp_path, private_server):
    demo = Installation(tmp_path / "pilot")
    pilot = Installation(tmp_path / "pilot", DISSENSUS_HOME=str(tmp_path / "pilot/home/demo"))
    grown = Installation(tmp_path / "grown", DATABASE_URL=private_server(private_postgresql()).url)
    with demo.serve("demo"):
        pilot.run("backup", tmp_path / "first")
    grown.run("restore", tmp_path / "first")
    study = grown.run("verify").stdout.split(":")[0]
    expected = outputs(pilot, study)
    assert json.loads(expected[0])["counts"]["scores"] > 100
    assert outputs(grown, study) == expected

    piped = subprocess.run(
        [*grown.program, "backup", "-"], env=grown.environment, capture_output=True, check=True
    )
    back = Installation(tmp_path / "back")
    subprocess.run([*back.program, "restore", "-"], env=back.environment, input=piped.stdout, check=True)
    assert outputs(back, study) == expected
    assert "whole" in back.run("verify").stdout
    assert "--replace" in grown.run("restore", tmp_path / "first", check=False).stderr
    grown.run("restore", tmp_path / "first", "--replace")
    grown.run("create", "next")


def test_a_backup_replaces_only_a_backup(installation):
    precious, path = installation.folder / "ratings.csv", installation.folder / "nightly"
    precious.write_text("item,rater\n")
    assert "is not a backup" in installation.run("backup", precious, check=False).stderr
    assert "not a Dissensus backup" in installation.run("restore", precious, check=False).stderr
    assert precious.read_text() == "item,rater\n"
    installation.run("backup", path)
    installation.run("create", "pilot")
    installation.run("backup", path)
    assert "is whole: 1 study, 0 accounts" in installation.run("restore", path, "--check").stdout
    assert path.stat().st_mode & 0o777 == 0o600
