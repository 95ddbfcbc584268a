"""What the benchmarks share: the public data, a scratch store, timers and a table printer."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parent.parent
DATA_DIRECTORY = Path(os.environ.get("MVTUI_DATA", ROOT.parent / "shared" / "data"))


@dataclass(frozen=True)
class Timing:
    seconds: float
    cpu_seconds: float
    megabytes: float
    stdout: str

    @property
    def json(self) -> list[Any]:
        return [json.loads(line) for line in self.stdout.split("\n") if line]


@contextmanager
def use_scratch_store() -> Iterator[Path]:
    """Yield a temporary directory, which holds the store while the block runs."""
    with tempfile.TemporaryDirectory(prefix="mvtui-benchmark-") as directory:
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # as installed: with compiled modules
        os.environ["MVTUI_HOME"] = str(Path(directory, "home"))
        yield Path(directory)


# A child's peak memory starts at its parent's, so a small launcher starts and measures it.
_LAUNCHER = """
import os, subprocess, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:]).pid, 0)
kilobytes = usage.ru_maxrss / (1024 if sys.platform == "darwin" else 1)
print("\\n", time.perf_counter() - start, usage.ru_utime + usage.ru_stime, kilobytes / 1024, file=sys.stderr)
sys.exit(status != 0)
"""


def time_python(*arguments: object, repeat: int = 1) -> Timing:
    """Time a whole Python process, and return the fastest of `repeat` runs."""
    timings = []
    for _ in range(repeat):
        command = [sys.executable, "-c", _LAUNCHER, sys.executable, *map(str, arguments)]
        process = subprocess.run(command, capture_output=True, text=True, cwd=ROOT)
        if process.returncode:
            raise SystemExit(f"{arguments} failed:\n{process.stderr}")
        seconds, cpu_seconds, megabytes = map(float, process.stderr.split()[-3:])
        timings.append(Timing(seconds, cpu_seconds, megabytes, process.stdout))
    return min(timings, key=lambda timing: timing.seconds)


def time_mvtui(*arguments: object, repeat: int = 1) -> Timing:
    return time_python("-m", "mvtui", *arguments, repeat=repeat)


def time_call(work: Callable[[], object], repeat: int = 1) -> float:
    """Return the shortest duration of `repeat` calls of `work`."""
    times = []
    for _ in range(repeat):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, each row as soon as it is measured."""
    print(f"\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
