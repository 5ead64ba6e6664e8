import pytest
from django.core.management import CommandError, call_command

from annotate.cli import COMMANDS
from annotate.domain.rubric_versions import rubric_of
from annotate.domain.studies import find_study

RUBRIC = 'name = "Mine"\r\n[[factors]]\r\nkey = "harm"\r\nkind = "ordinal"\r\nvalues = [1, 2, 3]\r\n'


def test_a_study_from_a_rubric_saved_on_windows(db, tmp_path):
    (tmp_path / "mine.toml").write_bytes(RUBRIC.encode("utf-8-sig"))
    call_command("create", "My Study", rubric=str(tmp_path / "mine.toml"))
    study = find_study("my study")
    assert (rubric_of(study).by_key["harm"].values, study.items.count()) == ((1, 2, 3), 0)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["pilot"], "already a study"),
        (["new", "--rubric", "nope"], "mental-health-safety"),
        (["!"], "needs a"),
    ],
)
def test_refusals_name_their_cause(study, arguments, cause):
    with pytest.raises(CommandError, match=cause):
        call_command("create", *arguments)


@pytest.mark.parametrize("name", COMMANDS)
def test_every_commands_help_has_an_example(name, capsys):
    with pytest.raises(SystemExit):
        call_command(name, "--help")
    assert f"dissensus {name}" in capsys.readouterr().out.split("example:")[1]
