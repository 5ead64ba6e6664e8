import pytest

from tests.support import cast, rated


@pytest.fixture
def study(db):
    return cast.make_study(rubric=rated.TWO_FACTORS)


@pytest.fixture
def client(admin):
    return cast.client_of(admin)
