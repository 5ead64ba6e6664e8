"""What differs between installations: the data folder, the database and the secret."""

import os
import secrets
from typing import Any

import dj_database_url
from filelock import FileLock

from annotate.home import data_folder
from annotate.settings.environment import required, secret_keys

HOME = data_folder()
HOME.mkdir(mode=0o700, parents=True, exist_ok=True)
DEMO = os.environ.get("DISSENSUS_DEMO") == "1"
DEBUG = False


def _secret_key() -> str:
    if os.environ.get("DISSENSUS_URL") and os.environ.get("DATABASE_URL"):
        required("DISSENSUS_SECRET_KEY", "Every machine needs the same one: `openssl rand -hex 32` makes it.")
    if keys := secret_keys("DISSENSUS_SECRET_KEY"):
        return keys[0]
    path = HOME / "secret-key"
    with FileLock(HOME / "secret-key.lock"):
        if not path.exists():
            path.touch(mode=0o600)
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text()


def _database() -> dict[str, Any]:
    if url := os.environ.get("DATABASE_URL"):
        database = dict(dj_database_url.parse(url, conn_health_checks=True))
        options = {"connect_timeout": 5, "pool": {"min_size": 1, "max_size": 20, "timeout": 5}}
        return database | {"OPTIONS": options | dj_database_url.parse(url).get("OPTIONS", {})}
    return {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": HOME / "dissensus.sqlite3",
        "CONN_MAX_AGE": None,
        # Without IMMEDIATE, a transaction that reads and then writes fails at once instead of waiting.
        "OPTIONS": {
            "transaction_mode": "IMMEDIATE",
            "timeout": 20,
            "init_command": "PRAGMA journal_mode=WAL",
        },
    }


SECRET_KEY = _secret_key()
SECRET_KEY_FALLBACKS = secret_keys("DISSENSUS_OLD_SECRET_KEYS")
DATABASES = {"default": _database()}
# Rate limits live in the database, so that signing in goes on while Redis is down.
# With the usual 300 entries, a burst of other attempts would push an account's count out.
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "annotate_cache",
        "OPTIONS": {"MAX_ENTRIES": 100_000},
    }
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "handlers": {"console": {"class": "logging.StreamHandler"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {"django.request": {"level": "ERROR"}, "waitress.queue": {"level": "ERROR"}},
}
