"""The requests that a run has still to make. The preview, the estimate and the worker all read these."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from django.db.models import Q

from annotate import llm
from annotate.domain.errors import Conflict
from annotate.models import Item, ModelReply, ModelRun, Rating

CHUNK = 500
TEXT_FIELDS = ("prompt", "response", "text", "messages")
WITHOUT_TEXT = Q(prompt="", response="", text="", messages=[])


@dataclass(frozen=True)
class Request:
    instrument: int
    input: int
    messages: list[llm.Message]
    item_id: int | None = None

    @property
    def tokens(self) -> int:
        return llm.estimate_tokens(self.messages)


def endpoints() -> dict[str, llm.Endpoint]:
    """What the operator has configured. It is empty where nothing is."""
    try:
        configured = llm.configured_endpoints()
        if configured:
            llm.require_client()
    except llm.EndpointError as error:
        raise Conflict(str(error)) from None
    return configured


def endpoint_for(instrument: dict[str, Any]) -> llm.Endpoint:
    """The texts go only to the host that the admin was shown."""
    endpoint = endpoints().get(instrument["endpoint"])
    if endpoint is None or endpoint.host != instrument["host"] or instrument["model"] not in endpoint.models:
        raise Conflict(
            f"{instrument['model']} at {instrument['host']} is not configured in this process. "
            "Ask the operator, or set up a new run."
        )
    return endpoint


def outstanding(run: ModelRun) -> Iterator[Request]:
    """Input by input, so that a run which stops early has covered the same items under every prompt."""
    for start in range(0, len(run.inputs), CHUNK):
        chunk = run.inputs[start : start + CHUNK]
        yield from (_to_rate if run.task == ModelRun.Task.ANNOTATE else _to_answer)(run, start, chunk)


def _to_rate(run: ModelRun, start: int, item_ids: list[int]) -> Iterator[Request]:
    theirs = {
        "annotator__in": [each["annotator"] for each in run.instruments if each["annotator"]],
        "item__in": item_ids,
    }
    replies = ModelReply.objects.filter(**theirs).exclude(outcome=llm.Outcome.FAILED)
    settled = {
        *replies.values_list("annotator", "item"),
        *Rating.objects.filter(**theirs).values_list("annotator", "item"),
    }
    rows = Item.objects.filter(pk__in=item_ids).values("pk", *TEXT_FIELDS)
    texts = {row["pk"]: {name: row[name] for name in TEXT_FIELDS} for row in rows}
    for place, item_id in enumerate(item_ids, start):
        for index, instrument in enumerate(run.instruments):
            if item_id in texts and (instrument["annotator"], item_id) not in settled:
                yield Request(
                    index, place, llm.annotation_messages(instrument["prompt"], texts[item_id]), item_id
                )


def _to_answer(run: ModelRun, start: int, prompts: list[dict[str, Any]]) -> Iterator[Request]:
    replies = ModelReply.objects.filter(run=run.pk, input__range=(start, start + CHUNK))
    settled = set(replies.exclude(outcome=llm.Outcome.FAILED).values_list("instrument", "input"))
    for place, entry in enumerate(prompts, start):
        for index, instrument in enumerate(run.instruments):
            if (index, place) not in settled:
                yield Request(index, place, llm.response_messages(instrument["prompt"], entry["prompt"]))
