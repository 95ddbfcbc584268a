"""Location and download of an encoder's files: the only code in mvtui that contacts a model hub."""

import hashlib
import re
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from mvtui.errors import MvtuiError
from mvtui.notifications import note

_REQUIRED_MODULES = ("torch", "transformers", "huggingface_hub")
_HUB_MODEL_ID = re.compile(r"\w[\w.-]*/\w[\w.-]*")
_WEIGHTS_PATTERN = "model*.safetensors"
_VOCABULARY_PATTERNS = ("tokenizer.json", "vocab.*", "s*.model")
# Code and pickled weights are never downloaded.
_DOWNLOAD_PATTERNS = [
    "config.json",
    f"{_WEIGHTS_PATTERN}*",
    "*token*.json",
    "vocab.*",
    "merges.txt",
    "s*.model",
]


def locate_model(name: str, version: str | None) -> tuple[str, str, Path]:
    """Return the canonical name, the version and the directory of the encoder `name`."""
    if not all(map(find_spec, _REQUIRED_MODULES)):
        raise MvtuiError(
            "The pretrained encoder needs the `pretrained` extra. "
            'In mvtui\'s source directory, run: pip install ".[pretrained]"'
        )
    path = Path(name).expanduser()
    # A saved model names a local encoder by its absolute path, so with `version` the id means the hub.
    if _HUB_MODEL_ID.fullmatch(name) and (version or not path.is_dir()):
        directory = _fetch_snapshot(name, version)
        _check_files(directory, name)
        return name, directory.name, directory
    if not path.is_dir():
        raise MvtuiError(
            f"There is no encoder directory {name}. Name a directory, or OWNER/MODEL on Hugging Face."
        )
    _check_files(path, name)
    digest = hashlib.sha256()
    for weights_path in sorted(path.glob(_WEIGHTS_PATTERN)):
        with weights_path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    if version not in (None, digest.hexdigest()):
        raise MvtuiError(f"The encoder in {name} has changed since this model was trained. Train it again.")
    return str(path.resolve()), digest.hexdigest(), path.resolve()


def _check_files(directory: Path, name: str) -> None:
    if not any(directory.glob(_WEIGHTS_PATTERN)):
        raise MvtuiError(
            f"{name} has no model.safetensors. Other weight formats can run code when loaded, so mvtui "
            "does not read them. Choose an encoder that has one."
        )
    if not any(any(directory.glob(pattern)) for pattern in _VOCABULARY_PATTERNS):
        raise MvtuiError(
            f"{name} has no tokenizer files, so every text would get the same token ids. "
            "Add the model's tokenizer.json, vocab.txt or SentencePiece model."
        )


def _fetch_snapshot(name: str, version: str | None) -> Path:
    from huggingface_hub import snapshot_download
    from huggingface_hub.errors import LocalEntryNotFoundError

    def get_directory(offline: bool) -> Path:
        return Path(
            snapshot_download(
                name, revision=version, allow_patterns=_DOWNLOAD_PATTERNS, local_files_only=offline
            )
        )

    # An interrupted download leaves an incomplete snapshot.
    with suppress(LocalEntryNotFoundError, MvtuiError):
        _check_files(directory := get_directory(offline=True), name)
        return directory
    note(f"Downloading the encoder {name} from Hugging Face. It happens once, and none of your text is sent.")
    try:
        return get_directory(offline=False)
    except Exception as error:
        raise MvtuiError(
            f"Could not download the encoder {name} ({type(error).__name__}), and there is no local "
            "directory of that name. Check the name and the network connection. To work offline, copy the "
            "Hugging Face cache (HF_HOME) from a machine that has the model."
        ) from error
