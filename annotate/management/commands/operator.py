from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser
from django.urls import reverse

from annotate.domain.errors import Invalid
from annotate.domain.people.invitations import issue_operator_token
from annotate.management.base import DissensusCommand


class Command(DissensusCommand):
    help = "Print a link that makes whoever opens it an operator. It works once, within 24 hours."
    example = "dissensus operator\ndissensus operator --url http://127.0.0.1:9000"

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--url",
            default=settings.PUBLIC_URL or "http://127.0.0.1:8000",
            help="the server's address (default: DISSENSUS_URL, or http://127.0.0.1:8000)",
        )

    def handle(self, *args: Any, url: str, **options: Any) -> None:
        if not url.startswith(("http://", "https://")):
            raise Invalid("--url must start with http:// or https://.")
        self.stdout.write(operator_link(url))


def operator_link(address: str) -> str:
    return address.rstrip("/") + reverse("join", args=[issue_operator_token()])
