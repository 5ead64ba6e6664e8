from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser

from annotate.domain.people.invitations import has_operator
from annotate.management.base import DissensusCommand
from annotate.management.commands.operator import operator_link
from annotate.management.server import serve


class Command(DissensusCommand):
    help = "Run the web server and the worker until interrupted."
    example = "dissensus serve --port 8000"

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="the address to bind (default: %(default)s)")
        parser.add_argument(
            "--port", type=int, default=8000, help="0 takes a free one (default: %(default)s)"
        )
        parser.add_argument(
            "--no-worker", action="store_true", help="leave the work to separate Celery workers"
        )

    def handle(self, *args: Any, host: str, port: int, no_worker: bool, **options: Any) -> None:
        serve(host=host, port=port, with_worker=not no_worker, announce=self._announce)

    def _announce(self, address: str) -> None:
        lines = [f"Dissensus is running at {address}/ (Ctrl+C stops it)."]
        if not settings.DEMO and not has_operator():
            lines += [
                "Create the operator's account with this link, which works once:",
                operator_link(settings.PUBLIC_URL or address),
            ]
        self.stdout.write("\n".join(lines))
