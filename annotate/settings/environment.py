"""Reading variables. A bad one stops start-up with its name."""

import os
from urllib.parse import SplitResult, urlsplit

from django.core.exceptions import ImproperlyConfigured

LOOPBACK = ("localhost", "127.0.0.1", "::1")


def required(name: str, why: str) -> str:
    if not (value := os.environ.get(name, "").strip()):
        raise ImproperlyConfigured(f"{name} is not set. {why}")
    return value


def whole_number(name: str, default: int, *, least: int = 1) -> int:
    text = os.environ.get(name, "").strip() or str(default)
    if not text.isdecimal() or not least <= int(text) <= 10**9:
        raise ImproperlyConfigured(f"{name} must be a whole number of {least} or more, not “{text}”.")
    return int(text)


def switch(name: str) -> bool:
    text = os.environ.get(name, "").strip().lower()
    if text not in ("", "0", "false", "no", "off", "1", "true", "yes", "on"):
        raise ImproperlyConfigured(f"{name} must be 1 or 0, not “{text}”.")
    return text in ("1", "true", "yes", "on")


def web_address(name: str) -> SplitResult | None:
    """An https address. Plain http passes only where it cannot leave the machine."""
    if not (text := os.environ.get(name, "").strip()):
        return None
    try:
        url = urlsplit(text)
        is_whole = url.hostname and url.hostname.isascii() and url.port != 0 and "*" not in text
    except ValueError:
        is_whole = False
    if not is_whole or url.scheme not in ("http", "https") or url.username or url.query or url.fragment:
        raise ImproperlyConfigured(f"{name} must be an address such as https://ratings.example.org.")
    if url.scheme == "http" and url.hostname not in LOOPBACK:
        raise ImproperlyConfigured(f"{name} must begin with https://, or secrets would travel unencrypted.")
    return url


def secret_keys(name: str) -> list[str]:
    """Keys separated by white space."""
    keys = os.environ.get(name, "").split()
    if any(len(key) < 50 or len(set(key)) < 5 or key.startswith("django-insecure-") for key in keys):
        raise ImproperlyConfigured(
            f"{name} is too easy to guess. Use 50 or more random characters (`openssl rand -hex 32`)."
        )
    return keys
