"""Model directories: the plugin's files, and a manifest with their checksums."""

import json
import shutil
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mvtui.atomic_write import flush_to_disk
from mvtui.data.labels import Labels
from mvtui.errors import MvtuiError, format_error
from mvtui.plugin import registry
from mvtui.plugin.models import Model

FORMAT_VERSION = 1
MANIFEST_NAME = "model.json"


@dataclass(frozen=True)
class SavedModel:
    """A loaded model. It is pickled as its files, so that a Dask worker loads it as this process did."""

    name: str
    directory: Path
    model: Model
    labels: Labels | None

    def __reduce__(self) -> tuple[Any, ...]:
        files = {name: (self.directory / name).read_bytes() for name in _list_files(self.directory)}
        return _load_from_bytes, (files,)


def save_model(directory: Path, name: str, model: Model, labels: Labels | None) -> None:
    """Write `model` to `directory` atomically, replacing what an interrupted attempt left there."""
    temporary_directory = directory.with_name(f"{directory.name}.part")
    shutil.rmtree(temporary_directory, ignore_errors=True)
    temporary_directory.mkdir(mode=0o700, parents=True)
    try:
        model.save(temporary_directory)
        files = _list_files(temporary_directory)
        manifest = {
            "format": FORMAT_VERSION,
            "model": name,
            "package": registry.get_model_provider(name).package,
            "labels": labels and {"names": labels.names, "values": labels.values},
            "checksums": {file: _compute_checksum(temporary_directory / file) for file in files},
        }
        (temporary_directory / MANIFEST_NAME).write_text(json.dumps(manifest, indent=1) + "\n", "utf-8")
        for file in (*files, MANIFEST_NAME):
            flush_to_disk(temporary_directory / file)
        shutil.rmtree(directory, ignore_errors=True)
        temporary_directory.rename(directory)
    finally:
        shutil.rmtree(temporary_directory, ignore_errors=True)


def create_temporary_copy(name: str, model: Model, labels: Labels | None) -> SavedModel:
    """Save and reload a `model` that was trained outside the store."""
    return _load_from_temporary_directory(lambda directory: save_model(directory, name, model, labels))


def read_verified_manifest(directory: Path) -> dict[str, Any]:
    try:
        manifest: dict[str, Any] = json.loads((directory / MANIFEST_NAME).read_bytes())
        if manifest["format"] > FORMAT_VERSION:
            raise MvtuiError(
                f"{directory} has model format {manifest['format']}, and this mvtui reads up to "
                f"{FORMAT_VERSION}. Upgrade mvtui."
            )
        files = _list_files(directory)
        for file, checksum in manifest["checksums"].items():
            if file not in files or _compute_checksum(directory / file) != checksum:
                raise _create_damage_error(directory, f"{file} is missing or has changed")
    except (FileNotFoundError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise _create_damage_error(directory, f"{MANIFEST_NAME} is missing or unreadable") from error
    return manifest


def load_model(directory: Path) -> SavedModel:
    manifest = read_verified_manifest(directory)
    try:
        name, labels = manifest["model"], manifest["labels"]
        if message := registry.get_missing_plugin_message(name, manifest["package"]):
            raise MvtuiError(message)
        labels = labels and Labels(tuple(labels["names"]), tuple(labels["values"]))
        return SavedModel(name, directory, registry.get_model_spec(name).load(directory), labels)
    except MvtuiError:
        raise
    except Exception as error:
        raise MvtuiError(
            f"The {manifest.get('model')} model in {directory} failed to load. {format_error(error)}"
        ) from error


def _create_damage_error(directory: Path, cause: str) -> MvtuiError:
    return MvtuiError(
        f"The model in {directory} is damaged: {cause}.\nTrain it again, or import it from a bundle."
    )


def _list_files(directory: Path) -> list[str]:
    return sorted(path.relative_to(directory).as_posix() for path in directory.rglob("*") if path.is_file())


def _compute_checksum(path: Path) -> int:
    return zlib.crc32(path.read_bytes())


def _load_from_bytes(files: dict[str, bytes]) -> SavedModel:
    def write_files(directory: Path) -> None:
        for name, content in files.items():
            (directory / name).parent.mkdir(parents=True, exist_ok=True)
            (directory / name).write_bytes(content)

    return _load_from_temporary_directory(write_files)


def _load_from_temporary_directory(write_files: Callable[[Path], None]) -> SavedModel:
    """Load what `write_files` writes. The directory is removed when the model is garbage-collected."""
    import tempfile
    import weakref

    parent = tempfile.mkdtemp(prefix="mvtui-")
    try:
        write_files(Path(parent, "model"))
        saved_model = load_model(Path(parent, "model"))
    except BaseException:
        shutil.rmtree(parent, ignore_errors=True)
        raise
    weakref.finalize(saved_model, shutil.rmtree, parent, ignore_errors=True)
    return saved_model
