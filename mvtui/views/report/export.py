"""Writing a report through the exporter hook, and the built-in exporters."""

from pathlib import Path

from mvtui import limits
from mvtui.atomic_write import write_atomically
from mvtui.io.writers.tables import check_output_path, write_table
from mvtui.notifications import note
from mvtui.plugin.formats import get_export_suffixes, get_exporter
from mvtui.views.report.findings import Findings
from mvtui.workflows.report import Report, records


def write_report(report: Report, path: str | Path, *, overwrite: bool = False) -> None:
    path = Path(path).expanduser()
    check_output_path(path, inputs=report.input_paths, overwrite=overwrite, suffixes=get_export_suffixes())
    with write_atomically(path) as temporary_path:
        get_exporter(path).write(Findings(report), temporary_path)


def export_html(findings: Findings, path: Path) -> None:
    from mvtui.views.report.html import render_page

    path.write_text(render_page(findings.details), "utf-8")


def export_table(findings: Findings, path: Path) -> None:
    write_table(path, [findings.table()], overwrite=True)


def export_workbook(findings: Findings, path: Path) -> None:
    from mvtui.io.writers.xlsx import write_workbook

    report = findings.details
    sheets = {
        "Summary": [records.build_summary_frame(report, include_groups=False)],
        "Groups": [records.build_group_frame(report)],
    }
    if len(report.index.mentions) < limits.MAX_XLSX_ROWS:
        write_workbook(path, {**sheets, "Mentions": records.iter_mention_frames(report)})
    else:
        note(f"The {len(report.index.mentions):,} mentions exceed an XLSX sheet, so that sheet is omitted.")
        write_workbook(path, sheets)
