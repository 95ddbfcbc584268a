"""Runs a program in a pseudo-terminal, and times a key press until the output that answers it. Linux only."""

import fcntl
import os
import pty
import re
import select
import struct
import subprocess
import sys
import termios
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

KEY_INTERVAL_SECONDS = 0.1
_TIMEOUT_SECONDS = 200
_READ_SIZE = 1 << 16
_ESCAPE_SEQUENCE = re.compile(r"\x1b\[[0-9;?]*[a-zA-Z]")


class Latency(NamedTuple):
    """The time until the first output and until the expected output, and the CPU time until the latter."""

    first_output_ms: float
    expected_output_ms: float
    cpu_ms: float


class Terminal:
    def __init__(self, descriptor: int, pid: int, start_time: float) -> None:
        self._descriptor, self._pid = descriptor, pid
        self._start_time, self._start_cpu_seconds = start_time, 0.0
        self._last_output_time = start_time

    def _get_cpu_seconds(self) -> float:
        return time.clock_gettime(~self._pid << 3 | 2)  # the id that clock_getcpuclockid returns

    @property
    def peak_megabytes(self) -> float:
        return int(Path(f"/proc/{self._pid}/status").read_text().split("VmHWM:")[1].split()[0]) / 1024

    def wait_for(self, pattern: str) -> Latency:
        """Return the latency since the last key, or since the start of the program."""
        output, first_output_time = b"", 0.0
        while not (first_output_time and re.search(pattern.encode(), output)):
            timeout = self._start_time + _TIMEOUT_SECONDS - time.perf_counter()
            if timeout < 0 or not select.select([self._descriptor], [], [], timeout)[0]:
                text = " ".join(_ESCAPE_SEQUENCE.sub("", output.decode(errors="replace")).split())
                raise SystemExit(
                    f"No output matched '{pattern}' in {_TIMEOUT_SECONDS} s. The last was: {text}"
                )
            output = output[-100:] + os.read(self._descriptor, _READ_SIZE)
            first_output_time = first_output_time or time.perf_counter()
        return Latency(
            1000 * (first_output_time - self._start_time),
            1000 * (time.perf_counter() - self._start_time),
            1000 * (self._get_cpu_seconds() - self._start_cpu_seconds),
        )

    def drain_output(self, quiet_seconds: float = KEY_INTERVAL_SECONDS) -> None:
        """Read until there has been no output for `quiet_seconds`."""
        while select.select([self._descriptor], [], [], quiet_seconds)[0]:
            os.read(self._descriptor, _READ_SIZE)
            self._last_output_time = time.perf_counter()

    def wait_until_idle(self) -> None:
        """Wait until there is no output and no thread of the program is runnable."""
        task_directory, idle_count = Path(f"/proc/{self._pid}/task"), 0
        while idle_count < 2:
            self.drain_output()
            with suppress(OSError):  # a thread has just exited
                is_busy = any(") R " in (thread / "stat").read_text() for thread in task_directory.iterdir())
                idle_count = 0 if is_busy else idle_count + 1

    def press(self, key: str, pattern: str = "") -> Latency:
        self.drain_output()
        self._start_time, self._start_cpu_seconds = time.perf_counter(), self._get_cpu_seconds()
        if len(key) < 1000:
            os.write(self._descriptor, key.encode())
        else:  # a paste can exceed the terminal's buffer, and the program's output must be read meanwhile
            threading.Thread(target=os.write, args=(self._descriptor, key.encode()), daemon=True).start()
        return self.wait_for(pattern)

    def press_and_wait_until_idle(self, key: str) -> Latency:
        """Time `key` to the last output, for work that ends with no text of its own."""
        first = self.press(key)
        self.wait_until_idle()
        last_output_ms = max(1000 * (self._last_output_time - self._start_time), first.first_output_ms)
        return Latency(
            first.first_output_ms, last_output_ms, 1000 * (self._get_cpu_seconds() - self._start_cpu_seconds)
        )


@contextmanager
def open_terminal(size: tuple[int, int], *python_arguments: str) -> Iterator[Terminal]:
    controller, follower = pty.openpty()
    fcntl.ioctl(follower, termios.TIOCSWINSZ, struct.pack("4H", size[1], size[0], 0, 0))
    # With bytecode caching, as installed, and without a desktop on which to open saved files.
    removed_names = ("COLUMNS", "LINES", "NO_COLOR", "PYTHONDONTWRITEBYTECODE", "DISPLAY", "WAYLAND_DISPLAY")
    environment = {name: value for name, value in os.environ.items() if name not in removed_names}
    environment |= {"TERM": "xterm-256color", "COLORTERM": "truecolor"}
    start_time = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, *python_arguments], stdin=follower, stdout=follower, stderr=follower, env=environment
    )
    try:
        yield Terminal(controller, process.pid, start_time)
    finally:
        process.kill()
        process.wait()
        os.close(controller)
        os.close(follower)
