"""Quick refusals of requests that are too many, too large, or hold what no database can store."""

import logging
import re
import time
from collections import Counter
from collections.abc import Hashable
from typing import Any

from allauth.core.internal.ratelimit import get_ip
from django.conf import settings
from django.contrib.auth import SESSION_KEY
from django.db import DataError
from django.http import Http404, HttpRequest, HttpResponse

from annotate.web import errors
from annotate.web.middleware import Handler

logger = logging.getLogger(__name__)

_LARGEST_ID = 2**63 - 1
_NUL_IN_JSON = re.compile(rb"(?<!\\)(?:\\\\)*\\u0000")


class RateLimit:
    """Counts in this process's memory, so a limit costs no query and needs no Redis."""

    def __init__(self, get_response: Handler) -> None:
        self.get_response = get_response
        self.minute_began = time.monotonic()
        self.counts: Counter[Hashable] = Counter()

    def __call__(self, request: HttpRequest) -> HttpResponse:
        now = time.monotonic()
        if now - self.minute_began >= 60:
            self.minute_began, self.counts = now, Counter()
        caller = self._caller(request)
        self.counts[caller] += 1
        if self.counts[caller] > settings.REQUESTS_PER_MINUTE:
            return errors.too_many_requests(request, int(self.minute_began + 60 - now) + 1)
        response = self.get_response(request)
        if response.status_code == 401 and caller[0] == "token":
            # Made-up tokens would each get an allowance of their own, so they share their address's.
            del self.counts[caller]
            address = ("address", get_ip(request))
            self.counts[address] += 1
            if self.counts[address] > settings.REQUESTS_PER_MINUTE:
                return errors.too_many_requests(request)
        return response

    @staticmethod
    def _caller(request: HttpRequest) -> tuple[str, Hashable]:
        if user_id := request.session.get(SESSION_KEY):
            return "user", user_id
        if request.path.startswith("/api/") and (token := request.headers.get("Authorization")):
            return "token", hash(token)
        return "address", get_ip(request)


class InputLimits:
    def __init__(self, get_response: Handler) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        is_known = SESSION_KEY in request.session or "Authorization" in request.headers
        is_upload = is_known and request.content_type == "multipart/form-data"
        limit = settings.MAX_UPLOAD_BYTES if is_upload else settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        length = request.META.get("CONTENT_LENGTH") or "0"
        if length.isdecimal() and int(length) > limit:
            return errors.too_large(request, limit)
        if _holds_nul(request):
            advice = "Nothing was saved. Remove the invisible NUL character and try again."
            return errors.refuse(request, 400, "That text holds a character that cannot be stored", advice)
        return self.get_response(request)

    def process_view(self, request: HttpRequest, view: object, args: object, kwargs: dict[str, Any]) -> None:
        if any(isinstance(value, int) and value > _LARGEST_ID for value in kwargs.values()):
            raise Http404

    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        """The last resort for a number or a text that a view passed on and the database would not take."""
        if not isinstance(exception, DataError | OverflowError):
            return None
        logger.warning("%s in %s", type(exception).__name__, getattr(request.resolver_match, "route", ""))
        advice = "A number or a text in it is too large to store. Go back and correct it."
        return errors.refuse(request, 400, "That request is out of range", advice)


def _holds_nul(request: HttpRequest) -> bool:
    """PostgreSQL cannot store one, so neither may SQLite: its backups must restore there."""
    if request.content_type == "application/json" and _NUL_IN_JSON.search(request.body):
        return True
    fields = [*request.GET.lists(), *request.POST.lists()]
    return "\0" in request.path or any("\0" in text for name, values in fields for text in (name, *values))
