from typing import Any

from allauth.mfa.utils import is_mfa_enabled
from django.conf import settings
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request

from annotate.domain.people.tokens import use_token
from annotate.models import ApiToken, User


class TokenAuthentication(BaseAuthentication):
    """Tokens alone. A browser's sign-in counts for nothing here, so no other site can ride on it."""

    def authenticate(self, request: Request) -> tuple[User, ApiToken]:
        scheme, _, secret = request.headers.get("Authorization", "").strip().partition(" ")
        if scheme.lower() not in ("bearer", "token"):
            raise AuthenticationFailed(
                "Send “Authorization: Bearer TOKEN”. Make a token at /accounts/tokens/."
            )
        token = use_token(secret.strip())
        if token is None:
            raise AuthenticationFailed("This token is unknown, has expired or was revoked.")
        if settings.REQUIRE_SECOND_FACTOR and not is_mfa_enabled(token.user):
            raise AuthenticationFailed("This installation requires a second factor. Sign in and set one up.")
        return token.user, token

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class TokenScheme(OpenApiAuthenticationExtension):
    target_class = TokenAuthentication
    name = "token"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer", "description": "Make one under Account, API tokens."}
