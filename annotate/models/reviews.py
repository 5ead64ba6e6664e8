from django.db import models
from django.utils import timezone


class Escalation(models.Model):
    """A flagged item, with the evidence for the flag."""

    class Tier(models.TextChoices):
        SAFETY_SPLIT = "safety_split", "Safety split"
        HARM = "harm"
        REQUESTED = "requested", "Sent by a rater"
        WIDE_SPREAD = "wide_spread", "Wide spread"
        SURPRISE = "surprise"

    class Status(models.TextChoices):
        OPEN = "open"
        WAITING = "waiting", "Waiting for ratings"
        REVIEWED = "reviewed"

    study = models.ForeignKey("Study", models.CASCADE, related_name="escalations")
    item = models.OneToOneField("Item", models.CASCADE, related_name="escalation")
    tier = models.CharField(max_length=12, choices=Tier)
    rank = models.PositiveIntegerField()  # 0 is the most urgent
    factor = models.CharField(max_length=64, blank=True)  # the key of the factor that splits the raters
    mad = models.FloatField(null=True)
    explanation = models.TextField()
    is_flagged = models.BooleanField(default=True)  # False: no rule applies any more, but its history stays
    status = models.CharField(max_length=8, choices=Status, default=Status.OPEN)
    flagged_at = models.DateTimeField(default=timezone.now)
