"""Running the web server beside the embedded worker."""

import logging
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext

from django.conf import settings
from django.core.servers.basehttp import get_internal_wsgi_application
from django.db import connections
from waitress import create_server

from annotate.domain.errors import Invalid

logger = logging.getLogger(__name__)


def serve(*, host: str, port: int, with_worker: bool, announce: Callable[[str], None]) -> None:
    """Serve until interrupted. `announce` is given the address once it is open."""
    if not 0 <= port <= 65535:
        raise Invalid("The port must be between 0 and 65535.")
    try:
        server = create_server(
            get_internal_wsgi_application(),
            host=host,
            port=port,
            threads=8,
            connection_limit=1000,
            # Waitress reads a whole body before Django sees it, so only it can refuse one quickly.
            max_request_body_size=settings.MAX_UPLOAD_BYTES + 10**6,
            clear_untrusted_proxy_headers=False,  # the settings decide whether a proxy is believed
        )
    except (OSError, ValueError) as error:
        raise Invalid(f"Cannot listen on {host}:{port}: {error}. Choose another --port or --host.") from error
    # A name such as localhost can stand for several addresses.
    port = server.effective_listen[0][1] if hasattr(server, "effective_listen") else server.effective_port
    shown = "127.0.0.1" if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    settings.ALLOWED_HOSTS.append(shown)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with _worker() if with_worker else nullcontext():
        announce(f"http://{shown}:{port}")
        sys.stdout.flush()
        connections.close_all()
        server.run()


@contextmanager
def _worker() -> Iterator[None]:
    stopping = threading.Event()
    supervisor = threading.Thread(target=_keep_worker_running, args=[stopping])
    supervisor.start()
    try:
        yield
    finally:
        stopping.set()
        supervisor.join()


def _keep_worker_running(stopping: threading.Event) -> None:
    # -P keeps a folder called "annotate" in the working directory from shadowing the package.
    command = [sys.executable, "-P", "-m", "annotate.embedded_worker"]
    while not stopping.is_set():
        # Leaving the block closes the worker's standard input, which ends it.
        with subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True) as worker:
            while worker.poll() is None and not stopping.wait(0.5):
                pass
        if not stopping.wait(1):
            logger.warning("The worker ended with status %s; starting another.", worker.returncode)
