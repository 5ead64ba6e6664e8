from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser
from django.urls import reverse

from annotate.domain.people import accounts, password_resets
from annotate.management.base import DissensusCommand


class Command(DissensusCommand):
    help = "Print a link with which a person sets a new password. It works once, for 24 hours."
    example = "dissensus reset rater@example.org\ndissensus reset rater@example.org --second-factor"

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("email", metavar="EMAIL", help="the address they sign in with")
        parser.add_argument(
            "--second-factor",
            action="store_true",
            help="also remove their authenticator app and recovery codes, at once",
        )

    def handle(self, *args: Any, email: str, second_factor: bool, **options: Any) -> None:
        user = accounts.find_user(email)
        if second_factor:
            accounts.remove_second_factor(user=user)
        path = reverse("reset_password", args=[password_resets.issue_from_command_line(user=user)])
        self.stdout.write((settings.PUBLIC_URL or "http://127.0.0.1:8000") + path)
