"""Parquet, through the optional pyarrow."""

import importlib
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from annotate.formats.reading.problems import BadFile
from annotate.formats.reading.sources import Source, damaged
from annotate.formats.reading.tables import Table, filled

SURVEY_SECONDS = 120


def read_parquet(source: Source) -> Table:
    try:
        parquet = importlib.import_module("pyarrow.parquet")  # optional, and slow to load
    except ImportError:
        raise BadFile("Reading Parquet needs an extra: pip install 'dissensus[parquet]'.") from None
    batch_rows = _survey(source)

    @contextmanager
    def opened() -> Iterator[Any]:
        try:
            with source.open() as stream:
                yield parquet.ParquetFile(stream, pre_buffer=False)
        except (OSError, ValueError, ArithmeticError, LookupError, NotImplementedError, TypeError) as error:
            raise damaged(source, error) from None

    def rows() -> Iterator[tuple[Any, ...]]:
        with opened() as file:
            for batch in file.iter_batches(batch_rows, use_threads=False):
                yield from zip(*(column.to_pylist() for column in batch.columns), strict=True)

    with opened() as file:
        headers, length = [name.strip() for name in file.schema_arrow.names], file.metadata.num_rows
    return Table(headers, lambda: filled(enumerate(rows(), 1)), lambda number: number / max(length, 1))


def _survey(source: Source) -> int:
    """How many rows are safe to unpack at once. See `parquet_survey` for why another process finds out."""
    command = [sys.executable, "-m", "annotate.formats.reading.parquet_survey"]
    environment = os.environ | {"ARROW_DEFAULT_MEMORY_POOL": "system", "OPENBLAS_NUM_THREADS": "1"}
    with source.open() as stream, TemporaryFile() as copy:
        shutil.copyfileobj(stream, copy)
        copy.seek(0)
        try:
            result = subprocess.run(
                command,
                stdin=copy,
                capture_output=True,
                cwd=Path(__file__).parents[3],
                env=environment,
                timeout=SURVEY_SECONDS,
            )
        except subprocess.TimeoutExpired:
            raise damaged(source, "it takes too long to unpack") from None
    answer = result.stdout.decode().strip()
    if not answer:
        raise damaged(source, "it is not sound Parquet")
    if not answer.isdigit():
        raise BadFile(answer)
    return int(answer)
