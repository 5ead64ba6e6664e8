from rest_framework import serializers
from rest_framework.response import Response

from annotate.api.base import ADMIN, Endpoint, operation
from annotate.api.parsing import Strict
from annotate.domain import blinding
from annotate.domain.audit.references import find_reference
from annotate.domain.audit.results import audit_study, cached_audit
from annotate.domain.exporting.options import SPLITS


class AuditQuery(Strict):
    reference = serializers.CharField(
        max_length=300, help_text="A rater's name or pseudonym, a framework, or `panel`."
    )
    split = serializers.ChoiceField(SPLITS, required=False, help_text="Score only this split of the items.")
    list_errors = serializers.BooleanField(default=False, help_text="Add `wrong_items` to each factor.")


class AuditSerializer(serializers.Serializer):
    study = serializers.CharField()
    reference = serializers.DictField(child=serializers.CharField())
    split = serializers.CharField(allow_null=True)
    gold_sample = serializers.DictField(child=serializers.IntegerField(), allow_null=True)
    scores_on_other_scales = serializers.DictField(
        child=serializers.IntegerField(), help_text="Left out, by factor."
    )
    factors = serializers.DictField(help_text="By key: the reference's counts and the majority baseline.")
    annotators = serializers.DictField(help_text="By name: its verdict, paragraph, instrument and `factors`.")
    leaderboard = serializers.ListField(child=serializers.CharField(), help_text="Names, the best first.")
    prompt_effects = serializers.DictField(help_text="By model: each prevalence under each prompt condition.")
    cutoffs = serializers.DictField(child=serializers.FloatField())


class Audit(Endpoint):
    @operation(ADMIN, "get_audit", query=AuditQuery, replies={200: AuditSerializer})
    def get(self) -> Response:
        """Audit the model annotators against a reference.
        The same as `dissensus audit --format json`, and never stale.
        """
        blinding.reveal_study(self.access)
        reference, split = find_reference(self.study, self.query["reference"]), self.query.get("split", "")
        if self.query["list_errors"]:
            return Response(audit_study(self.study, reference, split=split, list_errors=True))
        return Response(cached_audit(self.study, reference, split=split))
