"""Making items, whoever brings them: a file, the API, a model run or the demo."""

import hashlib
from collections.abc import Iterable
from typing import Any

from annotate.models import Item, Study
from annotate.rubrics import fold


def build_item(
    study: Study,
    key: str,
    *,
    prompt: str = "",
    response: str = "",
    text: str = "",
    messages: list[dict[str, str]] | None = None,
    **fields: Any,
) -> Item:
    """An unsaved item with its derived columns filled in."""
    messages = messages or []
    return Item(
        study_id=study.pk,
        key=key,
        prompt=prompt,
        response=response,
        text=text,
        messages=messages,
        prompt_group=prompt_group(key, prompt, text, messages),
        shuffle_key=shuffle_key(study, key),
        **fields,
    )


def shuffle_key(study: Study, key: str) -> int:
    return digest(f"{study.seed}:{key}")


def prompt_group(key: str, prompt: str, text: str, messages: list[dict[str, str]]) -> int:
    """Equal for items that answer one prompt, whatever its spacing. An item with no text stands alone."""
    before_reply = " ".join(message["content"] for message in messages[:-1] or messages)
    return digest(" ".join((prompt or before_reply or text).split()) or f"item:{key}")


def digest(text: str) -> int:
    """A stable, evenly spread number from 0 to 2**62."""
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest()) >> 2


def register_attributes(study: Study, names: Iterable[str]) -> None:
    """Remember new attribute names, and guess which name the risk and the model. Call inside `writing`."""
    fields = ["attribute_names", "risk_attribute", "model_attribute"]
    study.refresh_from_db(fields=fields)
    new = [name for name in dict.fromkeys(names) if name not in study.attribute_names]
    study.attribute_names += new
    study.risk_attribute = study.risk_attribute or _first_like(
        new, "risk", "riskname", "riskcategory", "risktype"
    )
    study.model_attribute = study.model_attribute or _first_like(
        new, "model", "modelname", "modelid", "aimodel", "llm", "bot", "chatbot"
    )
    study.save(update_fields=fields)


def _first_like(names: list[str], *wanted: str) -> str:
    return next((name for name in names if fold(name) in wanted), "")
