"""Process termination that removes temporary files and checkpoints the database."""

import atexit
import os
import signal
import sys
from contextlib import suppress
from typing import NoReturn

_received_signal: int = signal.SIGINT


def handle_termination_signals() -> None:
    """Make SIGTERM and SIGHUP raise `KeyboardInterrupt`, so that they unwind the stack as Ctrl-C does."""
    for name in ("SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)
        # An ignored signal, as under nohup, stays ignored.
        if number is not None and signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, _raise_interrupt)


def _raise_interrupt(number: int, frame: object) -> None:
    global _received_signal
    _received_signal = number
    signal.signal(number, signal.SIG_IGN)  # a repeated signal must not abort the cleanup
    raise KeyboardInterrupt


def get_interrupt_exit_code() -> int:
    """Return the shell's exit code for the signal that interrupted this process."""
    return 128 + _received_signal


def exit_without_joining_threads(exit_code: int) -> NoReturn:
    """Run the exit handlers and exit, even if a thread is still inside a long library call."""
    atexit._run_exitfuncs()
    with suppress(OSError, ValueError):
        sys.stderr.flush()
    os._exit(exit_code)
