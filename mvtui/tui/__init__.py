"""The Textual app: calls the workflows and renders their results."""

import gc
import os
import sys


def launch_app() -> None:
    # Imports create no garbage, and each full collection over the libraries would stall a key press.
    gc.set_threshold(100_000, 20, 100)
    # A job's result is painted in the frame after the key's echo, so the frame interval adds to its latency.
    os.environ.setdefault("TEXTUAL_FPS", "120")
    # A repaint reacquires the GIL several times, and waits this long each time while a job computes.
    sys.setswitchinterval(0.001)
    from mvtui.tui.app import MvtuiApp

    gc.freeze()
    gc.set_threshold(30_000, 20, 100)
    MvtuiApp().run()
