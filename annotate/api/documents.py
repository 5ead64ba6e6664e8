"""The OpenAPI document and its browser. They hold no study's data, so anyone may read them."""

from csp.decorators import csp_update
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe
from drf_spectacular import renderers
from drf_spectacular.views import SpectacularAPIView

schema = SpectacularAPIView.as_view(
    authentication_classes=[],
    renderer_classes=[
        renderers.OpenApiJsonRenderer2,
        renderers.OpenApiJsonRenderer,
        renderers.OpenApiYamlRenderer,
    ],
)


@require_safe
@csp_update({"img-src": ["'self'", "data:"]})  # Swagger UI's stylesheet holds its icons
def browser(request: HttpRequest) -> HttpResponse:
    return render(request, "api/browser.html")


schema.access_rule = browser.access_rule = "public"  # type: ignore[attr-defined]
