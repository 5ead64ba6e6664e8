"""The endpoints that the operator has configured, read from the environment."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import urlsplit

PREFIX = "DISSENSUS_ENDPOINT_"
LENGTH_FIELDS = ("max_tokens", "max_completion_tokens")


class EndpointError(ValueError):
    """An endpoint cannot be used. The message names the setting, and never its value."""


@dataclass(frozen=True, kw_only=True)
class Endpoint:
    name: str
    url: str
    models: tuple[str, ...]
    key: str = field(default="", repr=False)
    concurrency: int = 4
    timeout: float = 120
    retries: int = 4
    length_field: str = "max_tokens"

    @property
    def host(self) -> str:
        """Where the texts go, as an admin is told before a run."""
        return urlsplit(self.url).netloc


def configured_endpoints(environ: Mapping[str, str] = os.environ) -> dict[str, Endpoint]:
    """One endpoint for each `DISSENSUS_ENDPOINT_<NAME>_URL`, by its name in lower case."""
    found = (re.fullmatch(rf"{PREFIX}(\w+)_URL", variable) for variable in sorted(environ))
    endpoints = [_endpoint(match[1], environ) for match in found if match and environ[match[0]].strip()]
    return {endpoint.name: endpoint for endpoint in endpoints}


def _endpoint(name: str, environ: Mapping[str, str]) -> Endpoint:
    stem = f"{PREFIX}{name}_"

    def setting(suffix: str) -> str:
        return environ.get(stem + suffix, "").strip()

    def number(suffix: str, default: float, low: int, high: int) -> int:
        text = setting(suffix) or str(default)
        if not (text.isdecimal() and low <= int(text) <= high):
            raise EndpointError(f"{stem}{suffix} must be a whole number from {low} to {high}.")
        return int(text)

    host = _checked_host(setting("URL"), stem)
    models = tuple(dict.fromkeys(filter(None, map(str.strip, setting("MODELS").split(",")))))
    if not models:
        raise EndpointError(f"{stem}MODELS must list the models that admins may use, separated by commas.")
    if not re.fullmatch(r"[!-~]*", setting("KEY")):
        raise EndpointError(f"{stem}KEY holds a space or a character that cannot be sent in a header.")
    # OpenAI has replaced max_tokens, but many compatible servers ignore its successor.
    length_field = setting("LENGTH_FIELD") or LENGTH_FIELDS[host == "api.openai.com"]
    if length_field not in LENGTH_FIELDS:
        raise EndpointError(f"{stem}LENGTH_FIELD must be {' or '.join(LENGTH_FIELDS)}.")
    return Endpoint(
        name=name.lower(),
        url=setting("URL"),
        models=models,
        key=setting("KEY"),
        concurrency=number("CONCURRENCY", Endpoint.concurrency, 1, 64),
        timeout=number("TIMEOUT", Endpoint.timeout, 1, 3600),
        retries=number("RETRIES", Endpoint.retries, 0, 10),
        length_field=length_field,
    )


def _checked_host(url: str, stem: str) -> str:
    problem = (
        f"{stem}URL must be an http or https address with no password or query. A key goes in {stem}KEY."
    )
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.port != 0
    except ValueError:
        raise EndpointError(problem) from None
    if not usable or not parts.hostname or "@" in parts.netloc or parts.query or parts.fragment:
        raise EndpointError(problem)
    return parts.hostname
