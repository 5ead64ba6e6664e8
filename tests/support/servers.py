"""Processes that can be killed and started again, and a private PostgreSQL and Redis. Benchmarks use them too."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil
import psycopg

from tests.support.installation import wait_for


class NotInstalled(Exception):
    pass


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Service:
    """Runs while its `with` block does."""

    def __init__(self, command, log, *, is_ready=lambda: True, url="", ends_on=signal.SIGTERM, **options):
        self.command, self.log, self.is_ready, self.url = list(map(str, command)), log, is_ready, url
        self.ends_on, self.options = ends_on, options

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.kill()
            raise
        return self

    def __exit__(self, *_):
        family = self.family()
        self.send(signal.SIGCONT)
        self.process.send_signal(self.ends_on)
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(5)
        self.kill(family)

    def start(self):
        with self.log.open("a") as output:
            self.process = subprocess.Popen(
                self.command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, **self.options
            )
        wait_for(lambda: self.process.poll() is not None or self.is_ready(), 120)
        assert self.process.poll() is None, self.log.read_text()

    def family(self):
        if self.process.poll() is not None:
            return []
        parent = psutil.Process(self.process.pid)
        return [parent, *parent.children(recursive=True)]

    def send(self, number, family=None):
        for process in family or self.family():
            with suppress(psutil.NoSuchProcess):
                process.send_signal(number)

    def kill(self, family=None):
        """With no chance to tidy up, children included."""
        self.send(signal.SIGSTOP)  # or a parent could start a child that the list misses
        family = family or self.family()
        self.send(signal.SIGKILL, family)
        self.process.wait()
        wait_for(lambda: not any(map(_is_alive, family)))


def _is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def _program(name):
    found = shutil.which(name) or max(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"), default=None)
    if not found:
        raise NotInstalled(f"{name} is not installed")
    return found


@contextmanager
def private_postgresql():
    initdb, postgres, port = _program("initdb"), _program("postgres"), free_port()
    url = f"postgresql://dissensus@127.0.0.1:{port}/postgres"

    def is_ready():
        with suppress(psycopg.OperationalError), psycopg.connect(url, connect_timeout=2):
            return True

    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="dissensus-postgresql-")))
        options = {"cwd": folder}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            shutil.chown(folder, "postgres")
            options["user"] = "postgres"
        create = [
            initdb,
            "--no-sync",
            "--auth=trust",
            "--encoding=UTF8",
            "--no-locale",
            "-U",
            "dissensus",
            "data",
        ]
        subprocess.run(create, check=True, stdout=subprocess.DEVNULL, **options)
        command = [postgres, "-D", "data", "-h", "127.0.0.1", "-p", port, "-k", ""]
        yield stack.enter_context(
            Service(command, folder / "log", is_ready=is_ready, url=url, ends_on=signal.SIGINT, **options)
        )


@contextmanager
def private_redis():
    program, port = _program("redis-server"), free_port()
    with tempfile.TemporaryDirectory(prefix="dissensus-redis-") as folder:
        command = [program, "--bind", "127.0.0.1", "--port", port, "--save", ""]
        url = f"redis://127.0.0.1:{port}/0"
        with Service(
            command, Path(folder) / "log", is_ready=lambda: listens(port), url=url, cwd=folder
        ) as redis:
            yield redis
