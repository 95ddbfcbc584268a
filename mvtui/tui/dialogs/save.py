"""Saving a file, and opening it afterwards in the system's default application."""

import os
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from shutil import which

from mvtui.tui.base import BaseScreen
from mvtui.tui.dialogs.dialog import ConfirmDialog
from mvtui.tui.dialogs.form import FormDialog
from mvtui.tui.widgets.fields import Field, FileField, FormValues, create_overwrite_field

_OPENABLE_SUFFIXES = {".html", ".htm", ".xlsx", ".csv", ".tsv"}


def open_save_form(
    screen: BaseScreen,
    title: str,
    default_name: str,
    write: Callable[..., object],
    *extra_fields: Field,
    help_text: str = "",
) -> None:
    """Ask for a path, and call `write(path, overwrite=...)` in a job."""

    def save_file(values: FormValues) -> Path:
        write(path := Path(values["out"]), overwrite=values["replace"] == "yes")
        return path

    path_field = FileField("out", "Write to", default_name, help_text=help_text)
    fields = [path_field, create_overwrite_field(), *extra_fields]
    screen.open_screen(
        FormDialog(
            title, "Write", fields, save_file, lambda path: offer_to_open(screen, path, f"Wrote {path}.")
        )
    )


def offer_to_open(screen: BaseScreen, path: Path, message: str) -> None:
    """Show `message` and, if a desktop application could display `path`, ask whether to open it."""
    if path.suffix.lower() in _OPENABLE_SUFFIXES and has_desktop():
        open_path = partial(screen.run_job, "open", partial(open_in_desktop, path.absolute()))
        screen.open_screen(ConfirmDialog("Open", message, open_path, is_destructive=False))
    else:
        screen.shell.show_message(message)


def has_desktop() -> bool:
    if sys.platform in ("win32", "darwin"):
        return "SSH_CONNECTION" not in os.environ
    # Without a display, xdg-open would start a text browser in the app's own terminal.
    return bool((os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")) and which("xdg-open"))


def open_in_desktop(path: Path) -> None:
    if sys.platform == "win32":
        os.startfile(path)
    else:
        command = ["open" if sys.platform == "darwin" else "xdg-open", str(path)]
        null = subprocess.DEVNULL
        subprocess.Popen(command, stdin=null, stdout=null, stderr=null, start_new_session=True)
