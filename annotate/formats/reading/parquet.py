"""Parquet, through the optional pyarrow."""

import importlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from annotate.formats.reading import limits
from annotate.formats.reading.problems import BadFile
from annotate.formats.reading.sources import Source, damaged
from annotate.formats.reading.tables import Table, filled

BATCH_ROWS = 4096
BATCH_BYTES = 32 * limits.MEGABYTE


def read_parquet(source: Source) -> Table:
    with _open(source) as file:
        headers, length = [name.strip() for name in file.schema_arrow.names], file.metadata.num_rows
    return Table(headers, lambda: filled(enumerate(_rows(source), 1)), lambda number: number / max(length, 1))


@contextmanager
def _open(source: Source) -> Iterator[Any]:
    try:
        # Loaded on first use: it is optional, and slow to load.
        arrow, parquet = map(importlib.import_module, ("pyarrow", "pyarrow.parquet"))
    except ImportError:
        raise BadFile("Reading Parquet needs an extra: pip install 'dissensus[parquet]'.") from None
    try:
        with source.open() as stream:
            metadata = parquet.read_metadata(stream)
            _check_metadata(metadata)
            # Texts stay packed until they have been measured: one long text can fill every row.
            paths = [metadata.schema.column(index).path for index in range(metadata.num_columns)]
            yield parquet.ParquetFile(stream, metadata=metadata, read_dictionary=paths, pre_buffer=False)
    except BadFile:
        raise
    except (arrow.ArrowException, OSError, ValueError, OverflowError, LookupError) as error:
        raise damaged(source, error) from None


def _check_metadata(metadata: Any) -> None:
    limits.check_shape(metadata.num_rows, metadata.num_columns)
    columns = range(metadata.num_columns)
    if any(metadata.schema.column(index).max_repetition_level > limits.NESTING for index in columns):
        raise limits.past(limits.NESTING, "levels of nesting")
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    chunks = [group.column(index) for group in groups for index in columns]
    limits.check_size(sum(chunk.total_uncompressed_size for chunk in chunks), "once unpacked")
    if sum(chunk.num_values for chunk in chunks) > limits.CELLS:
        raise limits.past(limits.CELLS, "cells")


def _rows(source: Source) -> Iterator[tuple[Any, ...]]:
    total = 0
    with _open(source) as file:
        for batch in file.iter_batches(BATCH_ROWS, use_threads=False):
            size = sum(_unpacked_size(column, 0) for column in batch.columns)
            total += size
            limits.check_size(total, "once unpacked")
            step = max(1, batch.num_rows * BATCH_BYTES // max(size, BATCH_BYTES))
            for start in range(0, batch.num_rows, step):
                yield from zip(
                    *(column.to_pylist() for column in batch.slice(start, step).columns), strict=True
                )


def _unpacked_size(array: Any, depth: int) -> int:
    if depth > limits.NESTING:
        raise limits.past(limits.NESTING, "levels of nesting")
    compute = importlib.import_module("pyarrow.compute")
    if hasattr(array, "dictionary") and str(array.type.value_type).endswith(("string", "binary")):
        lengths = compute.binary_length(array.dictionary).take(array.indices)
        if (
            compute.max(lengths).as_py() or 0
        ) > 4 * limits.CELL_CHARACTERS:  # four bytes to a character at most
            raise limits.past(limits.CELL_CHARACTERS, "characters in a cell")
        return compute.sum(lengths).as_py() or 0
    if not array.type.num_fields:
        return array.nbytes
    if hasattr(array, "values"):
        return 8 * len(array.values) + _unpacked_size(array.values, depth + 1)
    return sum(_unpacked_size(child, depth + 1) for child in array.flatten())
