from django.db import models

from annotate.models.staging import Stageable, staged_index


class Item(Stageable):
    """What is rated: a prompt and its response, a conversation, or a plain text."""

    class Kind(models.TextChoices):
        MAIN = "main"
        CALIBRATION = "calibration"

    study = models.ForeignKey("Study", models.CASCADE, related_name="items", db_index=False)
    key = models.CharField(
        max_length=200
    )  # the study's own id; it can name the model, so raters never see it
    kind = models.CharField(max_length=11, choices=Kind, default=Kind.MAIN)
    prompt_group = models.BigIntegerField()  # equal for responses to one prompt
    shuffle_key = models.BigIntegerField()  # a random place, from which raters' orders are drawn
    priority = models.SmallIntegerField(default=0)  # above 0 comes first for every rater
    attributes = models.JSONField(default=dict)  # name -> text
    prompt = models.TextField(blank=True)
    response = models.TextField(blank=True)
    text = models.TextField(blank=True)
    messages = models.JSONField(default=list)  # [{"role", "content"}]

    class Meta:
        indexes = [
            staged_index("staged_items"),
            models.Index(fields=["study", "kind", "priority", "shuffle_key"], name="items_in_drawing_order"),
        ]
        constraints = [models.UniqueConstraint(fields=["study", "key"], name="one_item_per_key")]

    def __str__(self) -> str:
        return self.key

    @property
    def opening(self) -> str:
        """The text by which a list shows it."""
        return self.prompt or (self.messages[0]["content"] if self.messages else self.text or self.response)

    @property
    def has_text(self) -> bool:
        return bool(self.prompt or self.response or self.text or self.messages)
