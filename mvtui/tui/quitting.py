"""Quitting: confirm it if it stops work, and report the trainings that continue."""

from typing import TYPE_CHECKING

from rich.text import Text

from mvtui.store import runs
from mvtui.tui.base import Page
from mvtui.tui.dialogs.dialog import ConfirmDialog
from mvtui.views.text import truncate_line

if TYPE_CHECKING:
    from mvtui.tui.app import MvtuiApp


class QuitDialog(ConfirmDialog):
    pass


def quit_app(app: "MvtuiApp") -> None:
    screens = (screen for stack in app.get_page_stacks().values() for screen in stack)
    task_names = [
        screen.running_task for screen in screens if isinstance(screen, Page) and screen.running_task
    ]
    if not task_names:
        app.exit(message=_describe_background_trainings(app))
    elif isinstance(app.screen, QuitDialog):
        app.exit()
    else:
        app.push_screen(QuitDialog("Quit", f"Quitting stops the {task_names[0]}.", app.exit))


def _describe_background_trainings(app: "MvtuiApp") -> Text | None:
    try:
        # Not `app.running_trainings`, which misses a training that started after the last poll.
        trainings = runs.list_running_runs(app.store) if app.store.path.exists() else []
    except Exception:  # a damaged store must not prevent quitting
        return None
    names = ", ".join(f"'{truncate_line(run.name, 40)}'" for run in trainings)
    message = f"Training goes on in the background: {names}. Start mvtui again and press F4 to follow it."
    return Text(message) if trainings else None
