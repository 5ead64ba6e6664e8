"""Refusals that happen outside a view: a page for people, plain text for htmx and JSON for the API."""

from django.conf import settings
from django.core.exceptions import DisallowedHost, RequestDataTooBig, TooManyFieldsSent, TooManyFilesSent
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.middleware.csrf import get_token
from django.template.loader import render_to_string


def refuse(request: HttpRequest, status: int, title: str, advice: str) -> HttpResponse:
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": f"{title}. {advice}"}, status=status)
    if "HX-Request" in request.headers:
        return HttpResponse(f"{title}. {advice}", "text/plain; charset=utf-8", status)
    # Rendered without the request, so that a refusal costs no query.
    return HttpResponse(render_to_string("error.html", {"title": title, "advice": advice}), status=status)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if isinstance(exception, RequestDataTooBig):
        return too_large(request, settings.DATA_UPLOAD_MAX_MEMORY_SIZE)
    if isinstance(exception, TooManyFieldsSent | TooManyFilesSent):
        fields, files = settings.DATA_UPLOAD_MAX_NUMBER_FIELDS, settings.DATA_UPLOAD_MAX_NUMBER_FILES
        return refuse(
            request, 413, "That is too much at once", f"Send at most {fields:,} fields and {files} files."
        )
    if isinstance(exception, DisallowedHost):
        advice = "If you run it, set DISSENSUS_URL to the address that people use, and start it again."
        return refuse(request, 400, "This installation does not answer at this address", advice)
    return refuse(request, 400, "That request could not be read", "Go back, reload the page and try again.")


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return refuse(request, 403, "That is not allowed", "Your account cannot do this.")


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    """The CSRF check failed. Script on our own pages can send its request again with the token in the header."""
    advice = (
        "Nothing was saved. This happens after signing in from another tab, or if cookies are blocked. "
        "Go back, copy anything you typed, reload the page and send it again."
    )
    response = refuse(request, 403, "That page was out of date", advice)
    response["X-CSRFToken"] = get_token(request)
    return response


def too_large(request: HttpRequest, limit: int) -> HttpResponse:
    advice = f"The limit is {limit // 10**6} MB. Split it into parts, or import it with `dissensus import`."
    return refuse(request, 413, "That is too large", advice)


def too_many_requests(request: HttpRequest, seconds: int = 60) -> HttpResponse:
    response = refuse(request, 429, "Too many requests", f"Wait {seconds} seconds, then try again.")
    response["Retry-After"] = str(seconds)
    return response
