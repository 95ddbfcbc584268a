"""Pilot starts the app in its own way, so one test starts it as a user does."""

import sys

import pytest

F4 = "\x1bOS"


@pytest.mark.skipif(sys.platform != "linux", reason="the pseudo-terminal is Linux's")
def test_the_app_starts_and_answers_keys(home):
    from benchmarks.terminal import open_terminal

    with open_terminal((80, 24), "-m", "mvtui") as terminal:
        terminal.wait_for("bundled, by language")
        terminal.press("vrlo dobro", "positive")
        terminal.press(F4, "No runs yet")
    assert not (home / "app-error.log").exists()
