"""How a table is to be read: its layout, and the role of each column."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property

from annotate.formats.layouts.headers import TEXT_FIELDS, looks_like_id
from annotate.rubrics import Factor, Rubric, fold

MODEL = "model"  # the attribute that a column of one model's responses gives


class Role(StrEnum):
    FIELD = "field"  # target: item, a text, a fact of the rating, or factor or value in a row per score
    ANSWER = "answer"  # target: the factor's key
    LABEL = "label"  # target: the factor's key; the column ticks one of its values
    RATER = "rater"  # target: the rater whose answers the column holds
    ATTRIBUTE = "attribute"  # target: its name
    IGNORED = "ignored"
    UNKNOWN = "unknown"  # named as a score of something that the rubric lacks


@dataclass
class Column:
    index: int
    header: str  # "Column 3" where the file gives none
    name: str  # after --column
    chosen: bool = False
    unnamed: bool = False
    role: Role = Role.ATTRIBUTE
    target: str = ""
    label: str = ""

    @property
    def field(self) -> str:
        """What to write after `--column HEADER=` for this reading of the column."""
        if self.role == Role.LABEL:
            return f"{self.target}.{self.label}"
        words = {Role.RATER: "rater-column", Role.ATTRIBUTE: "attribute", Role.IGNORED: "ignore"}
        return words.get(self.role, self.target)

    def assign(self, role: Role, target: str = "", label: str = "") -> None:
        self.role, self.target, self.label = role, " ".join(target.split()), label


@dataclass(frozen=True)
class Rubrics:
    """The rubric in force, and the study's earlier versions, which its own exports can name."""

    current: Rubric
    versions: Mapping[int, Rubric] = field(default_factory=dict)

    @cached_property
    def _names(self) -> dict[str, Factor]:
        rubrics = [*(self.versions[number] for number in sorted(self.versions)), self.current]
        return {name: factor for rubric in rubrics for factor in rubric.factors for name in factor.names}

    def find(self, name: str) -> Factor | None:
        return self._names.get(fold(name))


@dataclass
class Plan:
    layout: str
    columns: list[Column]
    factor: Factor | None  # named by --factor
    ids_from_text: bool = False

    def having(self, *roles: Role) -> list[Column]:
        return [column for column in self.columns if column.role in roles]

    def column(self, name: str) -> Column | None:
        return next((column for column in self.having(Role.FIELD) if column.target == name), None)

    @property
    def has_scores(self) -> bool:
        return bool(self.having(Role.ANSWER, Role.LABEL, Role.RATER) or self.column("value"))

    @property
    def has_texts(self) -> bool:
        return any(map(self.column, TEXT_FIELDS))

    @cached_property
    def model_columns(self) -> list[Column]:
        """In a list of items, several columns of responses give an item each, with the header as its model."""
        responses = [column for column in self.having(Role.FIELD) if column.target == "response"]
        has_model = any(fold(column.target) == MODEL for column in self.having(Role.ATTRIBUTE))
        meant = len({column.header for column in responses if column.chosen}) == len(responses) > 1
        return responses if meant and not has_model and not self.has_scores else []

    @property
    def likely_id(self) -> Column | None:
        undecided = (column for column in self.having(Role.ATTRIBUTE, Role.RATER) if not column.chosen)
        return next((column for column in undecided if looks_like_id(column.header)), None)
