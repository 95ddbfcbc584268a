"""Loading a model by run, directory or language."""

from pathlib import Path
from typing import TYPE_CHECKING, Literal

from mvtui.errors import MvtuiError, create_unknown_name_error
from mvtui.hints import format_command
from mvtui.plugin import registry
from mvtui.store import runs
from mvtui.store.model_files import MANIFEST_NAME, SavedModel, load_model

if TYPE_CHECKING:
    from mvtui.store.database import Store

DEFAULT_LANGUAGE = "hr"

_COMMANDS_BY_KIND = {"sentiment": ("predict", "evaluate"), "features": ("report", "annotate")}


def get_bundled_directories() -> dict[str, Path]:
    """Return the bundled models by language. Where two plugins bundle a language, the first wins."""
    specs = reversed(registry.get_model_specs().values())
    return {language: directory for spec in specs for language, directory in spec.bundled.items()}


def load_bundled_model(language: str = DEFAULT_LANGUAGE) -> SavedModel:
    directories = get_bundled_directories()
    if language not in directories:
        raise create_unknown_name_error("language", language, directories)
    return load_model(directories[language])


def get_finished_run(store: "Store", reference: runs.RunRef, kind: str | None = None) -> runs.Run:
    """Return the run if its status is `done` and it is of `kind`."""
    run = runs.get_run(store, reference)
    if kind not in (None, run.kind):
        commands = " or ".join(map(format_command, _COMMANDS_BY_KIND[run.kind]))
        raise MvtuiError(f"Run '{run.name}' is not a {kind} model. It gives {run.kind}: use {commands}.")
    if run.status != "done":
        command = format_command("runs watch" if run.status == "running" else "runs resume", run.id)
        raise MvtuiError(f"Run '{run.name}' has no model: it is {run.status}. Try {command}.")
    return run


def load_run_model(
    store: "Store", reference: runs.RunRef, kind: Literal["sentiment", "features"]
) -> SavedModel:
    run = get_finished_run(store, reference, kind)
    try:
        return load_model(runs.get_model_directory(store, run.id))
    except MvtuiError:
        runs.get_run(store, run.id)  # reports a concurrent deletion as such, and not as a damaged model
        raise


def is_model_directory(store: "Store", reference: runs.RunRef | Path) -> bool:
    """Return whether `reference` is a model directory. A run of the same name takes precedence."""
    if not (Path(str(reference)) / MANIFEST_NAME).is_file():
        return False
    return isinstance(reference, Path) or not (store.path.exists() and runs.run_exists(store, reference))
