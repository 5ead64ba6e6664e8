"""A file of prompts to collect responses to, in any format that an import reads."""

from itertools import islice, zip_longest
from typing import IO

from annotate.domain.errors import Invalid
from annotate.domain.model_runs.drafts import MAX_PROMPTS
from annotate.formats.layouts.cells import CellError, as_name, as_text
from annotate.formats.reading.files import read_table
from annotate.formats.reading.problems import BadFile
from annotate.formats.reading.sources import Source
from annotate.rubrics import fold

MAX_BYTES = 20_000_000
MAX_COLUMNS = 50
_NOT_ATTRIBUTES = {"", "prompt", "response", "text", "messages", "model", "modelparameters"}
_IDS = {"item", "itemid", "recordid", "id"}  # one prompt makes several items, so its id cannot be theirs


def read_prompts(file: IO[bytes], name: str) -> list[tuple[str, dict[str, str]]]:
    """Each row's `prompt`, with its other cells as attributes."""
    content = file.read(MAX_BYTES + 1)
    try:
        if len(content) > MAX_BYTES:
            raise BadFile(f"The limit is {MAX_BYTES // 10**6} MB.")
        return _read(Source.from_bytes(name, content))
    except (BadFile, CellError) as error:
        raise Invalid(fields={"file": str(error)}) from None


def _read(source: Source) -> list[tuple[str, dict[str, str]]]:
    table = read_table(
        source,
        encoding="",
        sheet="",
        recognise=lambda name: fold(name) == "prompt",
        flatten=lambda row: iter([row]),
    )
    folded = [fold(header) for header in table.headers]
    if folded.count("prompt") != 1 or len(folded) > MAX_COLUMNS:
        raise BadFile(f"The file needs one column called prompt, and at most {MAX_COLUMNS} in all.")
    names = {
        column: "prompt_id" if word in _IDS else as_name(header)
        for column, (header, word) in enumerate(zip(table.headers, folded, strict=True))
        if word not in _NOT_ATTRIBUTES
    }
    prompts = []
    for _, row in islice(table.rows(), MAX_PROMPTS + 1):
        cells = [as_text(cell) for cell, _ in zip_longest(row, folded)]
        attributes = {name: cells[column].strip() for column, name in names.items() if cells[column]}
        prompts.append((cells[folded.index("prompt")], attributes))
    return prompts
