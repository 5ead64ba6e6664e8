import pytest

from annotate.domain import backups
from tests.support import cast
from tests.support.installation import Installation
from tests.support.servers import private_postgresql


@pytest.fixture
def postgresql(private_server):
    return private_server(private_postgresql())


@pytest.fixture
def install_pilot(transactional_db, study, rater, admin, settings, tmp_path):
    """Copies the test's own database into a real installation. People sign in with `cast.PASSWORD`."""
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.PBKDF2PasswordHasher"]
    rater.set_password(cast.PASSWORD)
    rater.save()
    cast.make_items(study, 4)

    def install(**variables):
        with (tmp_path / "pilot.backup").open("wb") as file:
            backups.write_backup(file=file)
        installation = Installation(tmp_path / "installation", **variables)
        installation.run("restore", tmp_path / "pilot.backup")
        return installation

    return install
