"""Running exports in tests."""

import io
import json

from annotate.domain.exporting.files import check_options, write_export
from annotate.domain.exporting.options import ExportOptions
from annotate.domain.importing import import_file
from annotate.formats.layouts.options import ImportOptions
from annotate.formats.reading.sources import Source
from annotate.reporting.release import render_report


def exported(study, table, format="jsonl", **options):
    chosen, file = ExportOptions(table=table, format=format, **options), io.BytesIO()
    check_options(study, chosen)
    write_export(study=study, options=chosen, file=file, render_report=render_report)
    return file.getvalue()


def rows_of(study, table, *columns, **options):
    """Each row as a dictionary or, given columns, as a tuple of those."""
    rows = [json.loads(line) for line in exported(study, table, **options).splitlines()]
    return [tuple(row[name] for name in columns) for row in rows] if columns else rows


def import_path(study, path, **options):
    summary = import_file(
        study=study, source=Source.from_path(path), options=ImportOptions(**options), actor=None
    )
    study.refresh_from_db()
    return summary


def import_rows(study, folder, rows):
    (path := folder / "rows.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return import_path(study, path)
