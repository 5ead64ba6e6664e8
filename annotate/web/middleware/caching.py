from django.http import HttpRequest, HttpResponse

from annotate.web.middleware import Handler


def no_store(get_response: Handler) -> Handler:
    """Keep clinical text out of browsers' and proxies' caches. Static files are answered before this."""

    def handle(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response["Cache-Control"] = "no-store"
        return response

    return handle
