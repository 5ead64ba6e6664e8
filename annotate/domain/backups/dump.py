"""Writing a backup: one moment of the database, a few rows at a time."""

import hashlib
import json
from base64 import b64encode
from collections.abc import Callable
from dataclasses import asdict
from itertools import islice
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile

from django.conf import settings
from django.db import models
from django.db.models.functions import Cast
from django.utils import timezone

from annotate.domain import database
from annotate.domain.backups import schema
from annotate.domain.backups.archive import FORMAT, MANIFEST, Manifest, StoredTable, key_mark, member_name
from annotate.domain.oversight import trail_seals
from annotate.models import Study


def write_backup(*, file: IO[bytes], on_rows: Callable[[int], object] = int) -> Manifest:
    """A database of an older version is saved as it stands, so that it can be backed up before an upgrade."""
    if not database.is_up_to_date() and not database.applied_migrations():
        database.prepare_database()
    with database.consistent_read(), ZipFile(file, "w", ZIP_DEFLATED, compresslevel=3) as archive:
        migrations = database.applied_migrations()
        manifest = Manifest(
            format=FORMAT,
            made_at=timezone.now().isoformat(timespec="seconds"),
            migrations=migrations,
            key_mark=key_mark(settings.SECRET_KEY),
            whole_trails=[study.pk for study in Study.objects.only("pk") if not trail_seals.faults(study)],
            tables=[_write_table(archive, model, on_rows) for model in schema.models_at(migrations).values()],
        )
        archive.writestr(MANIFEST, json.dumps(asdict(manifest)))
    return manifest


def _write_table(archive: ZipFile, model: Any, on_rows: Callable[[int], object]) -> StoredTable:
    table, columns = model._meta.db_table, schema.columns_of(model)
    # JSON travels as its stored text, which keeps the order of keys and tells NULL from null.
    selected = [
        Cast(field.attname, models.TextField()) if isinstance(field, models.JSONField) else field.attname
        for field in columns.values()
    ]
    at_once = 8 if any(isinstance(field, models.BinaryField) for field in columns.values()) else 500
    rows = models.QuerySet(model).order_by("pk").values_list(*selected).iterator(at_once)
    encode = json.JSONEncoder(default=_as_text, separators=(",", ":")).encode
    digest, count = hashlib.sha256(), 0
    with archive.open(member_name(table), "w", force_zip64=True) as member:
        while batch := list(islice(rows, at_once)):
            data = "".join(f"{encode(row)}\n" for row in batch).encode()
            member.write(data)
            digest.update(data)
            count += len(batch)
            on_rows(len(batch))
    return StoredTable(table, list(columns), count, schema.last_id(model), digest.hexdigest())


def _as_text(value: object) -> str:
    """In the spelling that the field's `to_python` reads."""
    return b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)
