from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from annotate.domain.errors import Invalid
from annotate.domain.studies import create_study
from annotate.management.base import DissensusCommand
from annotate.rubrics import DEFAULT_RUBRIC, Rubric, RubricError, builtin_names, builtin_rubric, parse_rubric


class Command(DissensusCommand):
    help = "Create a study."
    example = "dissensus create pilot\ndissensus create pilot --rubric my-rubric.toml"

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("study", metavar="STUDY", help="the study's name")
        parser.add_argument(
            "--rubric",
            default=DEFAULT_RUBRIC,
            metavar="NAME_OR_FILE",
            help=f"a TOML file, or one of: {', '.join(builtin_names())} (default: %(default)s)",
        )

    def handle(self, *args: Any, study: str, rubric: str, **options: Any) -> None:
        chosen = _load(rubric)
        created = create_study(name=study, rubric=chosen, actor=None)
        self.stdout.write(f"Created the study “{created.slug}” with the rubric “{chosen.name}”.")


def _load(name: str) -> Rubric:
    if name in builtin_names():
        return builtin_rubric(name)
    if not Path(name).is_file():
        raise Invalid(f"“{name}” is neither a file nor a built-in rubric ({', '.join(builtin_names())}).")
    try:
        return parse_rubric(Path(name).read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise Invalid(f"{name} is not UTF-8 text. Save it as UTF-8.") from None
    except RubricError as error:
        raise Invalid(f"{name}: {error}") from None
