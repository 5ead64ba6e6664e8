"""The product's settings, in a throw-away data folder. DATABASE_URL and REDIS_URL apply as usual."""

import atexit
import os
import shutil
import tempfile

for _name in [name for name in os.environ if name.startswith("DISSENSUS_") and "_TEST_" not in name]:
    del os.environ[_name]
os.environ["DISSENSUS_HOME"] = _home = tempfile.mkdtemp(prefix="dissensus-test-")
atexit.register(shutil.rmtree, _home, ignore_errors=True)

from annotate.settings import *  # noqa: E402, F403
from annotate.settings import DATABASES, HOME  # noqa: E402

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
REQUESTS_PER_MINUTE = 10**6
WHITENOISE_AUTOREFRESH = True  # spares each test client a scan of the static files
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # A file, so that threads and locks behave as they do in use.
    DATABASES["default"]["TEST"] = {"NAME": str(HOME / "test.sqlite3")}
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"
