"""People's roles in a study."""

from collections.abc import Collection

from annotate.domain import trail
from annotate.domain.annotators import new_pseudonym
from annotate.domain.database import writing
from annotate.models import Annotator, Membership, Role, Study, User


def set_roles(*, study: Study, user: User, roles: Collection[Role], actor: User | None) -> Membership:
    with writing(study):
        member, _ = Membership.objects.update_or_create(
            study=study,
            user=user,
            defaults={
                "is_admin": Role.ADMIN in roles,
                "is_reviewer": Role.REVIEWER in roles,
                "rater": _annotator_of(study, user) if Role.RATER in roles else None,
            },
        )
        trail.record(study, actor, "member.roles_set", user=user.pk, roles=sorted(roles))
    return member


def _annotator_of(study: Study, user: User) -> Annotator:
    if annotator := study.annotators.filter(user=user).first():
        return annotator
    pseudonym = new_pseudonym(study, f"user:{user.pk}")
    return Annotator.objects.create(study=study, user=user, name=pseudonym, pseudonym=pseudonym)
