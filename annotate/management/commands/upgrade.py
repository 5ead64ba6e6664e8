from typing import Any

from annotate.domain.database import prepare_database
from annotate.management.base import DissensusCommand


class Command(DissensusCommand):
    help = "Bring the database up to this version. SQLite does this by itself; PostgreSQL waits to be asked."
    example = "dissensus upgrade"
    needs_database = False

    def handle(self, *args: Any, **options: Any) -> None:
        prepare_database(upgrade=True)
        self.stdout.write("The database is up to date.")
