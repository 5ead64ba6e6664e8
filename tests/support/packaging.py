"""Dissensus as a user gets it: installed in an environment of its own, far from the checkout."""

import subprocess
import sys

from tests.support.installation import ROOT, Installation


def build_wheel(folder):
    subprocess.run([sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", folder, ROOT], check=True)
    return next(folder.glob("dissensus-*.whl"))


def install(folder, source, *options):
    """Into `folder/venv`, which is made if need be. It fetches the dependencies."""
    programs = folder / "venv" / "bin"
    if not programs.exists():
        subprocess.run([sys.executable, "-m", "venv", folder / "venv"], check=True)
    installation = Installation(folder / "elsewhere")
    installation.program = [str(programs / "dissensus")]
    del installation.environment["PYTHONPATH"]
    command = [
        programs / "python",
        "-m",
        "pip",
        "install",
        "-q",
        "--disable-pip-version-check",
        *options,
        source,
    ]
    subprocess.run(command, check=True, env=installation.environment, cwd=folder)
    return installation
