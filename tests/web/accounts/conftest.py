import runpy

import pytest

from annotate.settings import security
from tests.web.accounts.provider import CLIENT_ID, CLIENT_SECRET, running


@pytest.fixture
def provider(settings, monkeypatch):
    """A local provider, set up by the variables that an operator would use."""
    with running() as provider:
        values = {"ISSUER": provider.issuer + "/", "CLIENT_ID": CLIENT_ID, "CLIENT_SECRET": CLIENT_SECRET}
        for name, value in (values | {"NAME": "Example Hospital"}).items():
            monkeypatch.setenv(f"DISSENSUS_OIDC_{name}", value)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        settings.SOCIALACCOUNT_PROVIDERS = runpy.run_path(security.__file__)["SOCIALACCOUNT_PROVIDERS"]
        yield provider
