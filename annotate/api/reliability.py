from rest_framework import serializers
from rest_framework.response import Response

from annotate.api.base import ADMIN, Endpoint, operation
from annotate.domain import blinding
from annotate.domain.database import consistent_read
from annotate.domain.statistics import snapshots


class ReliabilitySerializer(serializers.Serializer):
    computed_at = serializers.DateTimeField(allow_null=True)
    is_current = serializers.BooleanField(help_text="False: newer ratings are waiting for a worker.")
    workers_are_running = serializers.BooleanField()
    report = serializers.DictField(allow_null=True, help_text="As from `dissensus report --format json`.")


class Reliability(Endpoint):
    @operation(ADMIN, "get_reliability", replies={200: ReliabilitySerializer})
    def get(self) -> Response:
        """Get the latest reliability report.
        A worker keeps it up to date: after a change, poll until `is_current` is true.
        """
        blinding.reveal_study(self.access)
        with consistent_read():
            freshness, report = snapshots.freshness(self.study), snapshots.stored_report(self.study)
        return Response(ReliabilitySerializer(vars(freshness) | {"report": report or None}).data)
