"""The database refuses to change or delete audit events.

SQLite drops a table's triggers when a migration rebuilds it, so one that alters AuditEvent must add them again.
"""

from typing import Any

from django.db import migrations

_MESSAGE = "The audit trail is append-only."
_STATEMENTS = {
    "sqlite": [
        f"CREATE TRIGGER trail_refuses_{change} BEFORE {change} ON annotate_auditevent"
        f" BEGIN SELECT RAISE(ABORT, '{_MESSAGE}'); END"
        for change in ("update", "delete")
    ],
    "postgresql": [
        "CREATE OR REPLACE FUNCTION trail_refuses() RETURNS trigger LANGUAGE plpgsql"
        f" AS $$ BEGIN RAISE integrity_constraint_violation USING MESSAGE = '{_MESSAGE}'; END $$",
        *(
            f"CREATE TRIGGER trail_refuses_{change} BEFORE {change} ON annotate_auditevent"
            f" FOR EACH {unit} EXECUTE FUNCTION trail_refuses()"
            for change, unit in (("update", "ROW"), ("delete", "ROW"), ("truncate", "STATEMENT"))
        ),
    ],
}


def add_triggers(apps: Any, schema_editor: Any) -> None:
    for statement in _STATEMENTS[schema_editor.connection.vendor]:
        schema_editor.execute(statement, None)


class Migration(migrations.Migration):
    dependencies = [("annotate", "0002_cache_table")]
    operations = [migrations.RunPython(add_triggers)]
