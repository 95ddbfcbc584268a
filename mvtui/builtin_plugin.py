"""The built-in readers, report exporters and theme catalogs, registered through the public hooks."""

from pathlib import Path

from mvtui.plugin import CatalogSpec, ExporterSpec, ReaderSpec, hookimpl, lazy

API_VERSION = 2


@hookimpl
def mvtui_catalogs() -> list[CatalogSpec]:
    paths = sorted(Path(__file__).with_name("catalogs").glob("*.toml"))
    return [CatalogSpec(path.stem, path) for path in paths]


@hookimpl
def mvtui_readers() -> list[ReaderSpec]:
    module = "mvtui.io.readers.builtin"
    return [
        ReaderSpec(
            name="workbook",
            summary="XLSX, XLS and ODS",
            suffixes=(".xlsx", ".xls", ".ods"),
            detect=lazy(f"{module}:is_workbook"),
            read=lazy(f"{module}:read_workbook"),
        ),
        ReaderSpec(
            name="parquet",
            summary="Parquet",
            suffixes=(".parquet",),
            detect=lazy(f"{module}:is_parquet"),
            read=lazy(f"{module}:read_parquet"),
        ),
        ReaderSpec(
            name="text",
            summary="CSV, TSV, JSON, JSON Lines, trees and plain text",
            suffixes=(".csv", ".tsv", ".json", ".jsonl", ".ndjson"),
            detect=lambda file: True,
            read=lazy(f"{module}:read_text_file"),
        ),
    ]


@hookimpl
def mvtui_exporters() -> list[ExporterSpec]:
    formats = {
        "html": ("One self-contained web page", (".html", ".htm")),
        "workbook": ("Sheets for the summary, the groups and the mentions", (".xlsx",)),
        "table": ("A row per theme, and per theme and group", (".csv", ".tsv", ".jsonl", ".parquet")),
    }
    return [
        ExporterSpec(
            name=name,
            summary=summary,
            suffixes=suffixes,
            write=lazy(f"mvtui.views.report.export:export_{name}"),
        )
        for name, (summary, suffixes) in formats.items()
    ]
