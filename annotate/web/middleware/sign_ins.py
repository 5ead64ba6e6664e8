"""How long a sign-in lasts, and when it counts."""

import time

from allauth.account.authentication import get_authentication_records
from allauth.mfa.utils import is_mfa_enabled
from django.conf import settings
from django.contrib.auth import SESSION_KEY
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse

from annotate.models import User
from annotate.web import errors
from annotate.web.middleware import Handler

PROVED_SECOND_FACTOR = "proved_second_factor"
_EXTENDED_AT = "extended_at"
_EXTEND_EVERY = 60  # seconds
_OPEN_WITHOUT_SECOND_FACTOR = (
    "account_logout",
    "account_reauthenticate",
    "mfa_activate_totp",
    "mfa_reauthenticate",
)


def extend_while_active(get_response: Handler) -> Handler:
    """Saving the sign-in moves its end. A page that refreshes itself is no sign that anyone is there."""

    def handle(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        is_polling = request.method == "GET" and "HX-Request" in request.headers
        if response.status_code < 400 and not is_polling and (user := _signed_in_user(request)):
            signed_in_at = user.last_login.timestamp() if user.last_login else 0
            if time.time() - request.session.get(_EXTENDED_AT, signed_in_at) >= _EXTEND_EVERY:
                request.session[_EXTENDED_AT] = time.time()
        return response

    return handle


class RequireSecondFactor:
    """Where the operator asks for it, a sign-in opens nothing until it has shown a second factor."""

    def __init__(self, get_response: Handler) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        return self.get_response(request)

    def process_view(self, request: HttpRequest, *_: object) -> HttpResponse | None:
        if not settings.REQUIRE_SECOND_FACTOR or not (user := _signed_in_user(request)):
            return None
        is_open = getattr(request.resolver_match, "url_name", "") in _OPEN_WITHOUT_SECOND_FACTOR
        if is_open or _has_proved(request, user):
            return None
        if request.path.startswith("/api/") or "HX-Request" in request.headers:
            return errors.refuse(request, 403, "A second factor is required", "Reload the page to give one.")
        step = "mfa_reauthenticate" if is_mfa_enabled(user) else "mfa_activate_totp"
        return redirect_to_login(request.get_full_path(), step)


def _signed_in_user(request: HttpRequest) -> User | None:
    """None for a request with an API token, too."""
    return request.user if SESSION_KEY in request.session and isinstance(request.user, User) else None


def _has_proved(request: HttpRequest, user: User) -> bool:
    steps = get_authentication_records(request, user)
    return PROVED_SECOND_FACTOR in request.session or any(step["method"] == "mfa" for step in steps)
