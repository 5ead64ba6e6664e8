"""One chat completion through the official client, which does the retrying and the backing off."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from annotate.llm.endpoints import Endpoint, EndpointError
from annotate.llm.prompts import Message

_POLICY_CODES = ("content_filter", "content_policy_violation", "invalid_prompt")
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")  # PostgreSQL and UTF-8 refuse these


@dataclass(frozen=True, kw_only=True)
class Parameters:
    """Sampling settings. One left at None is not sent, since some models refuse it."""

    max_tokens: int = 1024
    temperature: float | None = None
    seed: int | None = None


@dataclass(frozen=True, kw_only=True)
class Completion:
    """What came back. `raw` is the whole body, and `model` the name that the server reported."""

    raw: str
    text: str = ""
    refusal: str = ""
    finish_reason: str = ""
    model: str = ""
    tokens: int | None = None


class RequestFailed(Exception):
    """The model gave no reply. `fatal`: no other request would fare better. `rejected`: this one was at fault."""

    def __init__(self, message: str, *, raw: str = "", fatal: bool = False, rejected: bool = False) -> None:
        super().__init__(message)
        self.raw = raw
        self.fatal = fatal
        self.rejected = rejected


def require_client() -> None:
    if find_spec("openai") is None:
        raise EndpointError(
            "Running models needs the openai package. Install Dissensus with its `models` extra."
        )


class Client:
    """Safe to share between threads. Close it when the run ends."""

    def __init__(self, endpoint: Endpoint) -> None:
        require_client()
        # The extra is optional and slow to import, so only a worker with a run to do loads it.
        self._openai = openai = import_module("openai")
        self._endpoint = endpoint
        self._client = openai.OpenAI(
            base_url=endpoint.url,
            # Left unset, these would be filled from OPENAI_* variables meant for another provider.
            api_key=endpoint.key or "none",
            default_headers={"OpenAI-Organization": openai.Omit(), "OpenAI-Project": openai.Omit()},
            timeout=endpoint.timeout,
            max_retries=endpoint.retries,
            # A redirect would send the texts somewhere that the admin was not shown.
            http_client=openai.DefaultHttpxClient(follow_redirects=False),
        )

    def close(self) -> None:
        self._client.close()

    def complete(self, model: str, messages: Sequence[Message], parameters: Parameters) -> Completion:
        options = {
            self._endpoint.length_field: parameters.max_tokens,
            "temperature": parameters.temperature,
            "seed": parameters.seed,
        }
        sent = {name: value for name, value in options.items() if value is not None}
        try:
            response = self._client.chat.completions.with_raw_response.create(
                model=model, messages=messages, **sent
            )
        except self._openai.APITimeoutError:
            raise RequestFailed(f"No reply came within {self._endpoint.timeout:g} seconds.") from None
        except self._openai.APIConnectionError:
            raise RequestFailed(f"{self._endpoint.host} could not be reached.") from None
        except self._openai.APIStatusError as error:
            raw = self._storable(error.response.text)
            if error.status_code == 400 and error.code in _POLICY_CODES:
                return Completion(raw=raw, finish_reason="content_filter")
            raise _failure(error.status_code, error.code, raw) from None
        return self._completion(self._storable(response.text))

    def _completion(self, raw: str) -> Completion:
        # The client does not validate bodies, and a compatible server can answer 200 with anything.
        try:
            body = json.loads(raw)
            choice = body["choices"][0]
            tokens = (body.get("usage") or {}).get("total_tokens")
            return Completion(
                raw=raw,
                text=self._storable(choice["message"].get("content") or ""),
                refusal=self._storable(choice["message"].get("refusal") or ""),
                finish_reason=self._storable(choice.get("finish_reason") or ""),
                model=self._storable(body.get("model") or ""),
                tokens=tokens if isinstance(tokens, int) and 0 < tokens < 2**31 else None,
            )
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise RequestFailed("The endpoint's answer was not a chat completion.", raw=raw) from None

    def _storable(self, text: Any) -> str:
        key = self._endpoint.key
        # Servers echo keys in errors. A short one is a placeholder, and may be an ordinary word.
        return _UNSTORABLE.sub("\ufffd", text.replace(key, "[key]") if len(key) >= 8 else text)


def _failure(status: int, code: str | None, raw: str) -> RequestFailed:
    if status in (401, 403):
        # Such a body may quote part of the key, so it is not kept.
        return RequestFailed(f"The endpoint refused the operator's key (HTTP {status}).", fatal=True)
    if status == 404:
        return RequestFailed(
            "The endpoint does not know this model or address (HTTP 404).", raw=raw, fatal=True
        )
    if status < 400:
        return RequestFailed(
            f"The endpoint redirects elsewhere (HTTP {status}), which is not followed.", fatal=True
        )
    if status == 402 or code == "insufficient_quota":
        return RequestFailed(f"The account's quota is used up (HTTP {status}).", raw=raw, fatal=True)
    if status == 429:
        return RequestFailed("The rate limit held through every retry (HTTP 429).", raw=raw)
    return RequestFailed(f"The endpoint answered HTTP {status}.", raw=raw, rejected=status in (400, 413, 422))
