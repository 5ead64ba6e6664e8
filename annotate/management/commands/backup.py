import os
import sys
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO, Any

from django.core.management.base import CommandParser
from tqdm import tqdm

from annotate.domain import backups
from annotate.domain.errors import Conflict, Invalid
from annotate.management.base import DissensusCommand


class Command(DissensusCommand):
    help = "Write every study and account to one file. The server can keep running."
    example = "dissensus backup dissensus.backup\ndissensus backup - > dissensus.backup"
    needs_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", metavar="FILE", help="the file to write, or - for standard output")

    def handle(self, *args: Any, file: str, **options: Any) -> None:
        if file != "-":
            self.stdout.write(f"Backed up {_save(Path(file)).summary} to {file}.")
        elif sys.stdout.isatty():
            raise Invalid("A backup is not text. Send it to a file or a pipe.")
        else:
            self.stderr.write(f"Backed up {_write(sys.stdout.buffer).summary}.", style_func=str)


def _save(path: Path) -> backups.Manifest:
    """Only its owner can read the file, and an earlier backup stays until the new one is whole."""
    if path.is_dir() or not path.parent.is_dir():
        raise Invalid(f"{path} must name a file in a folder that exists.")
    if path.exists() and not (path.is_file() and (not path.stat().st_size or backups.is_backup(path))):
        raise Conflict(f"{path} exists and is not a backup, so it was left alone. Choose another name.")
    draft = NamedTemporaryFile(dir=path.parent, prefix=f".{path.name}.", delete=False)  # noqa: SIM115
    try:
        with draft:
            manifest = _write(draft)
            draft.flush()
            os.fsync(draft.fileno())
        Path(draft.name).replace(path)
    finally:
        Path(draft.name).unlink(missing_ok=True)
    return manifest


def _write(file: IO[bytes]) -> backups.Manifest:
    with tqdm(desc="Backing up", unit=" rows", delay=1, leave=False, disable=None) as bar:
        return backups.write_backup(file=file, on_rows=bar.update)
