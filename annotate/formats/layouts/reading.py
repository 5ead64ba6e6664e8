"""A file or folder, opened and planned."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice

from annotate.formats.layouts.cells import CellError, as_name
from annotate.formats.layouts.checks import plan_notices, plan_problems, unused_renamings
from annotate.formats.layouts.columns import header_weight, plan_columns
from annotate.formats.layouts.options import POTATO, ImportOptions
from annotate.formats.layouts.peers import flatten
from annotate.formats.layouts.plan import Plan, Rubrics
from annotate.formats.layouts.potato import declared_frameworks, potato_files
from annotate.formats.reading import limits
from annotate.formats.reading.files import read_table
from annotate.formats.reading.problems import MAX_PROBLEMS, BadFile, Problem
from annotate.formats.reading.sources import Source, unpack
from annotate.formats.reading.tables import Row, Table
from annotate.rubrics import fold


@dataclass(frozen=True)
class Part:
    """One table, and how it is to be read. `file` is its name within a folder."""

    table: Table
    plan: Plan
    options: ImportOptions
    file: str = ""


@dataclass(frozen=True)
class Reading:
    parts: list[Part]  # the one with the ratings comes last
    rubrics: Rubrics
    options: ImportOptions
    frameworks: dict[str, str] = field(default_factory=dict)

    @property
    def layout(self) -> str:
        return self.parts[-1].plan.layout

    def problems(self) -> list[Problem]:
        """What is wrong with the columns and the options, before any row is read."""
        found = [
            replace(problem, file=part.file)
            for part in self.parts
            for problem in plan_problems(part.plan, self.rubrics.current, part.options)
        ]
        found += unused_renamings([part.plan for part in self.parts], self.options)
        for option in ("rater", "framework", "rater_prefix"):
            try:
                as_name(getattr(self.options, option))
            except CellError as error:
                found.append(Problem(f"--{option.replace('_', '-')}: {error}"))
        return found[:MAX_PROBLEMS]

    def shortened(self, rows: int) -> "Reading":
        """The same reading of each table's first rows."""
        tables = [replace(part.table, rows=partial(_first_rows, part.table, rows)) for part in self.parts]
        return replace(self, parts=[replace(p, table=t) for p, t in zip(self.parts, tables, strict=True)])

    def notices(self) -> list[str]:
        return [
            notice
            for part in self.parts
            for notice in (*part.table.notices, *plan_notices(part.plan, self.rubrics.current))
        ]


def open_reading(source: Source, rubrics: Rubrics, options: ImportOptions) -> Reading:
    """Raises `BadFile` where no table can be made of the source."""
    limits.check_size(source.size)
    members = unpack(source)
    if members is None:
        return Reading([_part(source, rubrics, options)], rubrics, options)
    if len(members) == 1:
        return Reading([_part(members[0], rubrics, options)], rubrics, options)
    files = potato_files(members)
    parts, frameworks = [], {}
    if files.items:
        for_items = ImportOptions(
            columns={"instance_id": "item"} | options.columns, encoding=options.encoding
        )
        parts.append(_part(files.items, rubrics, for_items, files.items.name))
    parts.append(_part(files.annotations, rubrics, replace(options, layout=POTATO), files.annotations.name))
    if files.phases and files.phases.size and not options.framework:
        phases = _part(files.phases, rubrics, ImportOptions(encoding=options.encoding), files.phases.name)
        with faults_in(phases.file):
            frameworks = declared_frameworks(phases.table, phases.file)
    return Reading(parts, rubrics, options, frameworks)


@contextmanager
def faults_in(file: str) -> Iterator[None]:
    """Names the file of a folder in which a fault lies."""
    try:
        yield
    except BadFile as error:
        raise BadFile(*(replace(problem, file=problem.file or file) for problem in error.problems)) from None


def _first_rows(table: Table, rows: int) -> Iterator[Row]:
    return islice(table.rows(), rows)


def _part(source: Source, rubrics: Rubrics, options: ImportOptions, file: str = "") -> Part:
    weights = header_weight(rubrics, options)
    with faults_in(file):
        table = read_table(
            source,
            encoding=options.encoding,
            sheet=options.sheet,
            recognise=lambda name: weights.get(fold(name), 0),
            flatten=flatten,
        )
    return Part(table, plan_columns(table.headers, rubrics, options), options, file)
