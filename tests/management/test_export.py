import csv
import io
import json
import subprocess
import zipfile

import pytest
from django.core.management import CommandError, call_command

from tests.support import cast


@pytest.fixture
def rated(study):
    rater = cast.make_annotator(study, "a")
    for item in cast.make_items(study, 10):
        cast.rate(study, rater, item)
    return study


def test_csv_goes_to_standard_output_and_into_the_trail(rated, capsys):
    call_command("export", "pilot", "distributions", "--factor", "empathy", "--attribute", "Risk=avoidance")
    rows = csv.DictReader(io.StringIO(capsys.readouterr().out))
    assert [(row["item"], row["value"]) for row in rows] == [
        (item, "4") for item in ("2", "4", "6", "8", "10")
    ]
    assert rated.events.get(action="export.requested").details == {
        "table": "distributions",
        "format": "csv",
        "filters": 2,
    }


def test_the_output_s_name_chooses_the_format(rated, tmp_path):
    call_command(
        "export", "pilot", "ratings", "--split", "train", "--seed", "3", "--output", str(tmp_path / "a.JSONL")
    )
    assert [json.loads(line)["split"] for line in (tmp_path / "a.JSONL").read_text().splitlines()] == [
        "train"
    ] * 8
    call_command("export", "pilot", "bundle", "--output", str(tmp_path / "a.zip"))
    assert "ratings.jsonl" in zipfile.ZipFile(tmp_path / "a.zip").namelist()


@pytest.mark.slow
@pytest.mark.parametrize("format", ["parquet", "xlsx"])
def test_a_binary_format_can_be_piped_and_imported_again(installation, format):
    (installation.folder / "given.csv").write_text("item,rater,empathy\n007,A,4\n")
    installation.run("create", "pilot")
    installation.run("import", "pilot", "given.csv")
    command = [*installation.program, "export", "pilot", "ratings", "--format", format]
    (installation.folder / f"piped.{format}").write_bytes(
        subprocess.check_output(command, env=installation.environment)
    )
    assert "Ratings already there: 1" in installation.run("import", "pilot", f"piped.{format}").stdout


@pytest.mark.slow
def test_a_reader_that_stops_early_gets_no_traceback(installation):
    rows = "".join(f"{n},{'x' * 1000}\n" for n in range(1000))
    (installation.folder / "given.csv").write_text(f"item,text\n{rows}")
    installation.run("create", "pilot")
    installation.run("import", "pilot", "given.csv")
    command, pipe = [*installation.program, "export", "pilot", "items"], subprocess.PIPE
    with subprocess.Popen(command, env=installation.environment, stdout=pipe, stderr=pipe) as export:
        assert export.stdout.readline() == b"item,text\r\n"
        export.stdout.close()
        assert export.stderr.read() == b""


def test_a_refused_export_leaves_the_earlier_file_alone(rated, tmp_path):
    (path := tmp_path / "ratings.xlsx").write_text("earlier")
    rated.items.filter(key="9").update(response="x" * 40_000)
    with pytest.raises(CommandError, match="item “9”"):
        call_command("export", "pilot", "ratings", "--output", str(path))
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("ratings.xlsx", "earlier")]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("nowhere ratings", "no study called"),
        ("pilot ratings --attribute Risk", "NAME=LEVEL"),
        ("pilot ratings --splits 50/50", "three shares"),
        ("pilot ratings --output missing/folder/a.csv", "no folder"),
        ("pilot bundle --format xlsx", "jsonl, csv, parquet"),
        ("pilot distributions --rater-kind model", "Only ratings"),
    ],
)
def test_bad_options_are_refused_before_anything_is_written(rated, capsys, arguments, message):
    with pytest.raises(CommandError, match=message):
        call_command("export", *arguments.split())
    assert capsys.readouterr().out == ""
    assert not rated.events.filter(action__startswith="export").exists()
