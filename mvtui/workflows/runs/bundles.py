"""Run bundles: a run and its annotations in one zip file, for another machine."""

import json
import re
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from mvtui import limits
from mvtui.atomic_write import flush_to_disk, write_atomically
from mvtui.errors import MvtuiError
from mvtui.hints import format_command
from mvtui.io.writers.tables import check_output_path
from mvtui.store import results, runs
from mvtui.store.database import Store
from mvtui.store.model_files import MANIFEST_NAME, read_verified_manifest
from mvtui.store.runs import Run, RunRef
from mvtui.workflows.model_loading import get_finished_run
from mvtui.workflows.runs.feature_serialization import dump_run, restore_run
from mvtui.workflows.sentiment.evaluation import Evaluation
from mvtui.workflows.training.request import TrainRequest

FORMAT_VERSION = 2

_HEADER_MEMBER = "bundle.json"
_FEATURES_MEMBER = "features.jsonl"
# No path component may be empty, start with a dot or hold a drive or backslash, so none escapes `model/`.
_MODEL_MEMBER = re.compile(r"model(/[^./\\:\0][^/\\:\0]*)+")
# Raised by a damaged archive, then by JSON of the wrong shape.
_DAMAGE_ERRORS = (
    zipfile.BadZipFile, zlib.error, EOFError, RuntimeError,
    msgspec.ValidationError, LookupError, TypeError, ValueError, AttributeError, OverflowError,
)  # fmt: skip


# The field names of these structs are the keys of bundle.json. They are parsed with `json` and then
# converted, because msgspec's own parser rejects the NaN and the lone surrogates that `json` writes.
class _Version(msgspec.Struct):
    format: int


class _RunRecord(msgspec.Struct):
    name: str
    model: str
    kind: Literal["sentiment", "features"]
    package: str
    created: Annotated[float, msgspec.Meta(ge=0, lt=2**35)]
    seconds: Annotated[float, msgspec.Meta(ge=0, lt=2**35)]
    seed: int
    data: str
    fingerprint: str
    rows: int
    settings: dict[str, Any]
    versions: dict[str, Any]
    metrics: dict[str, float]
    measured_on: str | None


class _Header(_Version):
    has_text: bool
    run: _RunRecord
    curves: list[tuple[str, int, str, float]]
    evaluation: dict[str, Any] | None


@dataclass(frozen=True)
class BundleResult:
    run: Run
    has_text: bool

    @property
    def description(self) -> str:
        if self.has_text:
            return "The bundle holds text from the documents."
        return "The bundle holds none of the documents' text, only the model's vocabulary."


def export_run(
    store: Store, reference: RunRef, path: Path, *, with_text: bool = False, overwrite: bool = False
) -> BundleResult:
    """Write a bundle. `with_text` adds a feature run's documents, or a sentiment run's example rows."""
    run, path = get_finished_run(store, reference), path.expanduser()
    check_output_path(path, inputs=[store.path], overwrite=overwrite, suffixes=())
    model_directory = runs.get_model_directory(store, run.id)
    model_files = [*read_verified_manifest(model_directory)["checksums"], MANIFEST_NAME]
    evaluation = results.get_evaluation(store, run.id)
    if evaluation and not with_text:
        evaluation |= {"worst": [], "typical": []}
    has_text = bool(evaluation and (evaluation["worst"] or evaluation["typical"]))
    with (
        write_atomically(path) as temporary_path,
        zipfile.ZipFile(temporary_path, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as bundle,
    ):
        for name in model_files:
            bundle.write(model_directory / name, f"model/{name}")
        if run.kind == "features":
            with bundle.open(_FEATURES_MEMBER, "w", force_zip64=True) as member:
                for record in dump_run(store, run.id, with_text):
                    has_text |= record["kind"] == "documents"
                    member.write(json.dumps(record).encode() + b"\n")
        run_record = msgspec.convert(run, _RunRecord, from_attributes=True)
        curves = results.get_curve_points(store, run.id)
        header = _Header(FORMAT_VERSION, has_text, run_record, list(curves), evaluation)
        bundle.writestr(_HEADER_MEMBER, json.dumps(header, default=msgspec.structs.asdict))
    return BundleResult(run, has_text)


def import_run(store: Store, path: Path, name: str | None = None) -> BundleResult:
    """Add a bundle's run, completely or not at all. By default it keeps its name, numbered if in use."""
    if name is not None:
        runs.validate_name(store, name)
    with _open_bundle(path.expanduser()) as bundle:
        document = json.loads(bundle.read(_HEADER_MEMBER))
        if (version := msgspec.convert(document, _Version).format) > FORMAT_VERSION:
            raise MvtuiError(
                f"{path} has bundle format {version}; this mvtui reads up to {FORMAT_VERSION}. Upgrade mvtui."
            )
        header = msgspec.convert(document, _Header)
        # The exporting machine's paths are not kept, so resuming can never read one.
        request = TrainRequest(header.run.model, ["-"]).to_json()
        columns = msgspec.structs.asdict(header.run) | {"name": None, "request": request}
        with runs.create_incomplete_run(store, **columns) as run_id:
            _extract_model(store, run_id, bundle, header.run.model)
            if header.run.kind == "features":
                with bundle.open(_FEATURES_MEMBER) as member:
                    restore_run(store, run_id, map(json.loads, member))
            _complete_run(store, run_id, header, name)
    return BundleResult(runs.get_run(store, run_id), header.has_text)


@contextmanager
def _open_bundle(path: Path) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(path) as bundle:
            size = sum(member.file_size for member in bundle.infolist())
            max_size = max(limits.RATIO_EXEMPT_BYTES, limits.MAX_COMPRESSION_RATIO * path.stat().st_size)
            if size > (max_size := min(max_size, limits.MAX_DECOMPRESSED_BYTES)):
                raise MvtuiError(
                    f"{path} unpacks to {size / 1e6:,.0f} MB; its limit is {max_size / 1e6:,.0f} MB."
                )
            for name in bundle.namelist():
                if name not in (_HEADER_MEMBER, _FEATURES_MEMBER) and not _MODEL_MEMBER.fullmatch(name):
                    raise ValueError(f"it holds the unexpected file {name!r}")
            yield bundle
    except _DAMAGE_ERRORS as error:
        raise MvtuiError(
            f"{path} is not a run bundle, or is damaged: {error}.\n"
            f"Create one with {format_command('runs export')}."
        ) from error


def _extract_model(store: Store, run_id: int, bundle: zipfile.ZipFile, model: str) -> None:
    run_directory = runs.get_run_directory(store, run_id)
    for name in filter(_MODEL_MEMBER.fullmatch, bundle.namelist()):
        path = run_directory / name
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with bundle.open(name) as member, path.open("wb") as file:
            shutil.copyfileobj(member, file)
        flush_to_disk(path)
    if read_verified_manifest(runs.get_model_directory(store, run_id))["model"] != model:
        raise ValueError("its run and its manifest name different models")


def _complete_run(store: Store, run_id: int, header: _Header, name: str | None) -> None:
    with store.transaction():
        results.add_curve_points(store, run_id, (results.CurvePoint(*point) for point in header.curves))
        if header.evaluation:
            results.save_evaluation(store, run_id, Evaluation.from_json(header.evaluation).to_json())
        name = name or runs.generate_unique_name(store, header.run.name)
        runs.validate_name(store, name)
        runs.update_run(store, run_id, name=name, status="done")
