"""The base wheel in an empty environment: its size, and how soon it answers. python -m benchmarks.startup"""

import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

from tests.support.installation import Installation
from tests.support.packaging import build_wheel, install

ASK_FOR_MODELS = "import annotate.llm; annotate.llm.require_client()"


def megabytes_on_disk(folder: Path) -> float:
    return sum(path.lstat().st_blocks for path in folder.rglob("*")) * 512 / 10**6


def seconds_to_help(installation: Installation) -> float:
    started = time.perf_counter()
    installation.run("--help")
    return time.perf_counter() - started


def seconds_to_first_page(installation: Installation, home: Path) -> float:
    installation.environment["DISSENSUS_HOME"] = str(home)
    started = time.perf_counter()
    with installation.serve() as server, build_opener(ProxyHandler({})).open(server.url) as reply:
        assert b"<main" in reply.read()
        return time.perf_counter() - started


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        installation = install(folder, build_wheel(folder))
        print(
            f"The environment, pip included: {megabytes_on_disk(folder / 'venv'):.0f} MB (target: under 300)"
        )
        helped = statistics.median(seconds_to_help(installation) for _ in range(9))
        print(f"dissensus --help, median of 9: {helped:.2f} s (target: 0.3)")
        slowest = max(seconds_to_first_page(installation, folder / f"home-{n}") for n in range(3))
        print(f"First page of an empty installation, slowest of 3: {slowest:.1f} s (target: 5)")
        installation.run("create", "pilot")
        parquet = installation.run(
            "export", "pilot", "ratings", "--format", "parquet", "-o", "a", check=False
        )
        print("Without the parquet extra:", parquet.stderr.strip())
        python = folder / "venv/bin/python"
        models = subprocess.run([python, "-c", ASK_FOR_MODELS], capture_output=True, text=True, cwd=folder)
        print("Without the models extra:", models.stderr.rpartition("Error: ")[2].strip())


if __name__ == "__main__":
    main()
