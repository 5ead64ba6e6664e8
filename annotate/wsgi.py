"""The entry point for WSGI servers: `gunicorn annotate.wsgi`."""

import gc
import os

from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "annotate.settings")
application = get_wsgi_application()
get_resolver().check()  # loads the pages now, so that the first visitor does not wait
gc.freeze()  # a full collection would walk all that code, while requests wait
