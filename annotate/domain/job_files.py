"""A job's one file: the upload of an import, or the result of an export."""

from collections.abc import Iterator
from typing import IO

from annotate.models import Job, JobFileChunk

CHUNK_BYTES = 1 << 20


def store(job: Job, file: IO[bytes]) -> int:
    """Replace the job's file, one short write at a time. Returns its size."""
    discard(job)
    size = 0
    for index, data in enumerate(iter(lambda: file.read(CHUNK_BYTES), b"")):
        JobFileChunk.objects.create(job=job, index=index, data=data)
        size += len(data)
    return size


def read(job: Job) -> Iterator[bytes]:
    for pk in list(job.chunks.order_by("index").values_list("pk", flat=True)):
        yield bytes(JobFileChunk.objects.get(pk=pk).data)


def discard(job: Job) -> None:
    job.chunks.all().delete()
