"""What each rater said about an item: their scores, note and replies, with the reviewers' tags."""

from dataclasses import dataclass, field

from annotate.domain.setup.rubric_versions import rubric_of
from annotate.models import Annotator, Escalation, Item, Question, Rating, Study, Tag
from annotate.rubrics import Factor
from annotate.web.review.picture import Key, in_words


@dataclass
class Remark:
    """A note, or a question with its reply."""

    rating: Rating
    question: Question | None = None
    about: str = ""
    tags: list[tuple[Tag, str]] = field(default_factory=list)  # each with its factor's label

    @property
    def id(self) -> str:
        return f"reply-{self.question.pk}" if self.question else f"note-{self.rating.pk}"

    @property
    def text(self) -> str:
        return self.question.reply if self.question else self.rating.note


@dataclass(frozen=True)
class Voice:
    rating: Rating
    key: Key
    scores: list[tuple[str, str]]
    lead_score: str
    is_new: bool  # since the latest outcome
    remarks: list[Remark]


def scores_in_words(study: Study, rating: Rating) -> list[tuple[str, str]]:
    factors = rubric_of(study, rating.rubric_number).factors
    return [(factor.label, in_words(factor, rating.answers.get(factor.key))) for factor in factors]


def factor_label(study: Study, key: str) -> str:
    """A factor that the rubric has since dropped goes by its key."""
    factor = rubric_of(study).by_key.get(key)
    return factor.label if factor else key


def voices(
    study: Study, item: Item, escalation: Escalation | None, keys: dict[int, Key], lead: Factor | None
) -> list[Voice]:
    """By framework, repeats included. A note that was since reworded stays if it has a tag."""
    people = item.ratings.filter(annotator__kind=Annotator.Kind.HUMAN)
    ratings = people.select_related("annotator", "declaration").in_bulk()
    remarks = _remarks(study, item, ratings)
    decided_on = escalation.latest_review.rating_ids if escalation and escalation.latest_review else None
    spoken = []
    for rating in ratings.values():
        if rating.is_current:
            factor = rubric_of(study, rating.rubric_number).by_key.get(lead.key if lead else "")
            voice = Voice(
                rating=rating,
                key=keys[rating.declaration.framework_id],
                scores=scores_in_words(study, rating),
                lead_score=f"{factor.label}: {in_words(factor, rating.answers.get(factor.key))}"
                if factor
                else "",
                is_new=decided_on is not None and rating.round == 1 and rating.pk not in decided_on,
                remarks=remarks.get((rating.annotator_id, rating.round), []),
            )
            spoken.append(voice)
    return sorted(spoken, key=lambda voice: (voice.key, str(voice.rating.annotator), voice.rating.round))


def _remarks(study: Study, item: Item, ratings: dict[int, Rating]) -> dict[tuple[int, int], list[Remark]]:
    found: dict[tuple[int, int | None], Remark] = {
        (pk, None): Remark(ratings[pk]) for pk in sorted(ratings, reverse=True) if ratings[pk].note
    }
    for question in Question.objects.filter(rating__in=list(ratings)).order_by("pk"):
        about = factor_label(study, question.factor)
        found[question.rating_id, question.pk] = Remark(ratings[question.rating_id], question, about)
    for tag in (
        Tag.objects.filter(rating__item=item).select_related("theme", "rating", "question").order_by("pk")
    ):
        if remark := found.get((tag.rating_id, tag.question_id)):
            remark.tags.append((tag, factor_label(study, tag.factor)))
    by_rater: dict[tuple[int, int], list[Remark]] = {}
    for remark in found.values():
        if remark.rating.is_current or remark.question or remark.tags:
            by_rater.setdefault((remark.rating.annotator_id, remark.rating.round), []).append(remark)
    return by_rater
