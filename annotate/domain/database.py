"""Preparing the database, and the two kinds of transaction."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.core.management import call_command
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from annotate.domain.errors import Conflict
from annotate.models import Study


def prepare_database(*, upgrade: bool = False) -> None:
    """Migrate SQLite or an empty database. Other processes may share PostgreSQL, so it needs `upgrade`."""
    executor = MigrationExecutor(connection)
    applied = executor.loader.applied_migrations
    if any(key[0] == "annotate" and key not in executor.loader.graph.nodes for key in applied):
        raise Conflict("This database was written by a newer Dissensus. Install that version.")
    if not executor.migration_plan(executor.loader.graph.leaf_nodes()):
        return
    if applied and connection.vendor != "sqlite" and not upgrade:
        raise Conflict("The database is from an older Dissensus. Back it up, then run `dissensus upgrade`.")
    with FileLock(settings.HOME / "migrate.lock"):
        call_command("migrate", interactive=False, verbosity=0, skip_checks=True)


@contextmanager
def writing(study: Study) -> Iterator[None]:
    """A transaction that holds the study's lock, so that its writes take turns. Do nothing slow in it."""
    with transaction.atomic():
        if connection.vendor != "sqlite":  # there, BEGIN IMMEDIATE has locked the whole database
            with connection.cursor() as cursor:
                cursor.execute("SELECT 1 FROM annotate_study WHERE id = %s FOR NO KEY UPDATE", [study.pk])
        yield


@contextmanager
def consistent_read() -> Iterator[None]:
    """Queries inside see the database at one moment, without holding up writers. Write nothing in it."""
    if connection.in_atomic_block:
        yield
    elif connection.vendor == "sqlite":
        connection.ensure_connection()
        usual, connection.transaction_mode = connection.transaction_mode, "DEFERRED"  # type: ignore[attr-defined]
        try:
            with transaction.atomic():
                yield
        finally:
            connection.transaction_mode = usual  # type: ignore[attr-defined]
    else:
        with transaction.atomic():
            with connection.cursor() as cursor:
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
            yield
