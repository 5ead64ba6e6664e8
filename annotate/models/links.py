from django.db import models
from django.utils import timezone


class OneTimeLink(models.Model):
    """A link that expires and works once. Only its token's digest is kept, so it can be shown only once."""

    class Purpose(models.TextChoices):
        OPERATOR = "operator"
        INVITATION = "invitation"
        RESET = "reset"

    purpose = models.CharField(max_length=10, choices=Purpose)
    digest = models.CharField(max_length=64, unique=True)
    study = models.ForeignKey("Study", models.CASCADE, null=True, related_name="links")
    user = models.ForeignKey("User", models.CASCADE, null=True, related_name="links")  # whose password
    roles = models.JSONField(default=list)
    label = models.CharField(max_length=254, blank=True)  # whom an invitation is for; cleared once it ends
    created_by = models.ForeignKey("User", models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField()
    ended_at = models.DateTimeField(null=True)  # used or revoked

    @property
    def has_expired(self) -> bool:
        return self.expires_at <= timezone.now()
