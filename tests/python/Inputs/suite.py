"""Usage: heddle python suite.py RESULTS [--sample N] PYTEST_ARGUMENT...

Runs a package's own tests, or a seeded sample of them, and adds a line for each to the file RESULTS. Tests
that it already has are left out: to run some again, delete their lines, and to use more cores, start it more
than once. After a crash, a hang or a sticky error a new process goes on. This file is also its plugin.
"""

import ctypes
import faulthandler
import os
import random
import subprocess
import sys
from collections import Counter
from pathlib import Path
from typing import Any

import pytest

SECONDS = 600
SEED = 1
FIRST_STICKY_ERROR = 700
GO_ON = 75  # the status of a process that has left tests to the next
RANKS = ["passed", "skipped", "failed"]

reports: list[tuple[str, str]] = []  # of the running test: its set-up, its subtests and itself


def read(results: Path) -> dict[str, str]:
    """A test's last line holds. One that only began has ended its process."""
    lines = results.read_text().splitlines() if results.exists() else []
    return {name: outcome for name, outcome, *_ in (line.split("\t") for line in lines)}


def record(name: str, outcome: str, reason: str = "") -> None:
    with Path(os.environ["SUITE_RESULTS"]).open("a") as results:
        print(name, outcome, " ".join(reason.split())[:600], sep="\t", file=results)


@pytest.fixture(scope="class")
def initialize_from_pytest_config(request: Any) -> None:
    """numba-cuda's tests ask for this, and only the package's repository has it."""
    request.cls._dump_failed_filechecks = False


def name_of(item: Any) -> str:
    """pytest leaves out the path of a file that is not under the current folder."""
    return f"{item.path.parent.name}/{item.path.name}::{item.nodeid.partition('::')[2]}"


def pytest_addoption(parser: Any) -> None:
    parser.addoption("--sample", type=int)


def pytest_collection_modifyitems(config: Any, items: list[Any]) -> None:
    if config.option.sample:
        chosen = set(random.Random(SEED).sample(sorted(map(name_of, items)), config.option.sample))
        items[:] = [item for item in items if name_of(item) in chosen]


def pytest_collectreport(report: Any) -> None:
    if not report.passed:
        record(report.nodeid or report.longreprtext[-100:], report.outcome, report.longreprtext[-600:])


def pytest_runtest_logreport(report: Any) -> None:
    errors = [line[1:] for line in report.longreprtext.splitlines() if line.startswith("E ")]
    outcome = "passed" if hasattr(report, "wasxfail") else report.outcome
    reports.append((outcome, " ".join(errors) or report.longreprtext))


def pytest_runtestloop(session: Any) -> bool:
    driver = ctypes.CDLL("libcuda.so.1")
    for item in session.items:
        if name_of(item) in read(Path(os.environ["SUITE_RESULTS"])):
            continue
        record(name_of(item), "crashed")
        faulthandler.dump_traceback_later(SECONDS, exit=True, file=sys.__stdout__ or 1)
        reports.clear()
        item.ihook.pytest_runtest_protocol(item=item, nextitem=None)
        record(name_of(item), *max(reports, key=lambda report: RANKS.index(report[0])))
        if driver.cuCtxSynchronize() >= FIRST_STICKY_ERROR:
            os._exit(GO_ON)
    return True


def main() -> None:
    results = Path(sys.argv[1]).resolve()
    path = os.pathsep.join([os.environ["PYTHONPATH"], str(Path(__file__).parent)])
    command = [sys.executable, "-m", "pytest", "-q", "--tb=short", "-oconsider_namespace_packages=true"]
    command += ["-pno:cacheprovider", "-p", Path(__file__).stem, "--continue-on-collection-errors"]
    command += sys.argv[2:]
    environment = {**os.environ, "PYTHONPATH": path, "SUITE_RESULTS": str(results)}
    while True:
        before = len(read(results))
        subprocess.run(command, env=environment, cwd=results.parent, check=False)
        if len(read(results)) == before:
            break
    counts = Counter(read(results).values())
    print(", ".join(f"{count} {outcome}" for outcome, count in counts.most_common()), f"of {counts.total()}")


if __name__ == "__main__":
    main()
