"""Conformance checks for readers, report exporters, catalogs, commands and pages."""

import asyncio
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from unittest.mock import patch

import mvtui
from mvtui.errors import MvtuiError
from mvtui.example import REVIEWS
from mvtui.io.input_file import InputFile
from mvtui.io.options import ReadOptions
from mvtui.io.readers.dispatch import run_reader
from mvtui.io.readers.spec import ReaderSpec
from mvtui.plugin.conformance.result import CheckResult, require, run_checks
from mvtui.plugin.formats import ExporterSpec
from mvtui.plugin.hooks import CatalogSpec, CommandSpec, ScreenSpec
from mvtui.plugin.workspace import Workspace

# Invalid as markup in Rich, Textual and HTML, so that a plugin that parses users' text as markup fails.
_THEME_NAME = "[/b] <č>"


@contextmanager
def _use_temporary_store() -> Iterator[None]:
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home,
        patch.dict(os.environ, MVTUI_HOME=home),
    ):
        yield


def _add_example_run() -> None:
    mvtui.define(mvtui.train("doc2feat", REVIEWS), _THEME_NAME, ["pizza"])


def _wrap_bytes(content: bytes, name: str) -> InputFile:
    return InputFile(name, Path(name).suffix.lower(), len(content), lambda: BytesIO(content))


def check_reader(spec: ReaderSpec) -> Iterator[CheckResult]:
    def check_other_formats() -> None:
        file = _wrap_bytes(REVIEWS.read_bytes(), REVIEWS.name)
        require(not spec.accepts(file), "It takes an ordinary CSV file. Narrow suffixes or detect.")

    def check_sample() -> None:
        if spec.sample is None:
            raise MvtuiError("Set sample to a small file in this format.")
        file = _wrap_bytes(spec.sample.read_bytes(), spec.sample.name)
        require(spec.accepts(file), f"suffixes or detect rejects {file.name}.")
        require(
            len(run_reader(spec, file, ReadOptions()).sample), f"read returned no record for {file.name}."
        )

    def check_damaged_files() -> None:
        assert spec.sample is not None
        content = spec.sample.read_bytes()
        for damaged_content in (b"", content[: len(content) // 2], content[:-3], b"\xff\x00" + content):
            file = _wrap_bytes(damaged_content, spec.sample.name)
            try:
                if spec.accepts(file):
                    run_reader(spec, file, ReadOptions())
            except MvtuiError:
                continue
            except Exception as error:
                raise MvtuiError(f"It raised {type(error).__name__}. Raise MvtuiError instead.") from error

    checks = {
        "reads its sample": check_sample,
        "ignores other formats": check_other_formats,
        "reports a damaged file": check_damaged_files,
    }
    return run_checks("reader", spec.name, checks)


def check_exporter(spec: ExporterSpec) -> Iterator[CheckResult]:
    def check_output() -> None:
        with _use_temporary_store():
            _add_example_run()
            findings = Workspace().build_report(by="datum")
            for suffix in spec.suffixes:
                with tempfile.TemporaryDirectory() as directory:
                    (path := Path(directory, f"report{suffix}")).touch()
                    spec.write(findings, path)
                    require(path.stat().st_size, f"write left the {suffix} file empty.")
                    require([*path.parent.iterdir()] == [path], "write must create no file besides path.")

    return run_checks("exporter", spec.name, {"writes a report": check_output})


def check_catalog(spec: CatalogSpec) -> Iterator[CheckResult]:
    from mvtui.workflows.catalogs.loading import load_catalog

    return run_checks("catalog", spec.name, {"loads": lambda: load_catalog(spec.path)})


def check_command(spec: CommandSpec) -> Iterator[CheckResult]:
    def check_options() -> None:
        import typer
        from typer.testing import CliRunner

        app = typer.Typer(rich_markup_mode=None, add_completion=False)
        app.command(spec.name)(spec.bind_workspace())
        result = CliRunner().invoke(app, ["--help"], catch_exceptions=False)
        require(result.exit_code == 0, result.output)

    return run_checks("command", spec.name, {"has valid options": check_options})


def check_screen(spec: ScreenSpec) -> Iterator[CheckResult]:
    from textual.app import App, ComposeResult

    class PageApp(App[None]):
        def compose(self) -> ComposeResult:
            yield spec.create_widget(Workspace())

    async def open_page() -> None:
        async with PageApp().run_test(size=(80, 24)) as pilot:
            await pilot.pause()

    def check_page(has_run: bool) -> None:
        with _use_temporary_store():
            if has_run:
                _add_example_run()
            asyncio.run(open_page())

    checks = {"opens with no run": lambda: check_page(False), "opens with a run": lambda: check_page(True)}
    return run_checks("screen", spec.title, checks)
