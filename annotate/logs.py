"""Log lines: one JSON object each, holding no clinical text and no secret."""

import json
import logging
import re
import traceback
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from typing import Any

_HIDDEN = "…"
_SECRETS = re.compile(
    r"(?<=://)[^/\s]+(?=@)|[\w-]{30,}|(?<=\?)\S+"
)  # passwords in addresses, tokens, queries


class JsonFormatter(logging.Formatter):
    """Facts go in `extra={"facts": {...}}`.

    An exception's message and another library's arguments can quote a row or an address, so both are left out.
    """

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "process": record.process,
            "message": _SECRETS.sub(_HIDDEN, _message(record)),
            **getattr(record, "facts", {}),
        }
        if match := getattr(getattr(record, "request", None), "resolver_match", None):
            line["route"] = match.route
        if record.exc_info and (error := record.exc_info[1]):
            line["errors"] = [_kind(each) for each in _with_causes(error)]
            frames = traceback.walk_tb(record.exc_info[2])
            line["stack"] = [f"{f.f_globals.get('__name__')}:{n} {f.f_code.co_name}" for f, n in frames]
        return json.dumps(line, default=str)


def _message(record: logging.LogRecord) -> str:
    if not isinstance(record.msg, str):
        return type(record.msg).__name__
    if not record.args:
        return record.msg

    def shown(value: Any) -> Any:
        if isinstance(value, BaseException):
            return _kind(value)
        return value if isinstance(value, int | float) or record.name.startswith("annotate.") else _HIDDEN

    if isinstance(record.args, Mapping):  # Celery's, where the name is a task's
        return record.msg % {key: each if key == "name" else shown(each) for key, each in record.args.items()}
    return record.msg % tuple(map(shown, record.args))


def _with_causes(error: BaseException | None) -> Iterator[BaseException]:
    for _ in range(5):
        if error is not None:
            yield error
            error = error.__cause__ or error.__context__


def _kind(error: BaseException) -> str:
    codes = (getattr(error, name, None) for name in ("sqlstate", "sqlite_errorname", "strerror"))
    return " ".join([f"{type(error).__module__}.{type(error).__name__}", *map(str, filter(None, codes))])
