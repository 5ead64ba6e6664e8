import logging
import time

from django.contrib.auth import SESSION_KEY
from django.http import HttpRequest, HttpResponse

from annotate.web.middleware import Handler

logger = logging.getLogger("annotate.requests")


def log_requests(get_response: Handler) -> Handler:
    """A line for each request. It gives the route and not the path, which can hold a one-time link."""

    def handle(request: HttpRequest) -> HttpResponse:
        started = time.perf_counter()
        response = get_response(request)
        route = getattr(request.resolver_match, "route", None)
        if logger.isEnabledFor(logging.INFO) and route != "healthz":
            facts = {
                "method": request.method,
                "route": route,
                "status": response.status_code,
                "ms": round(1000 * (time.perf_counter() - started), 1),
                # Only if it was loaded anyway: the database may be down.
                "user": getattr(request.session, "_session_cache", {}).get(SESSION_KEY),
            }
            logger.info("Request", extra={"facts": facts})
        return response

    return handle
