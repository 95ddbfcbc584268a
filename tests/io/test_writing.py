import csv
import datetime

import numpy as np
import openpyxl
import polars as pl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from mvtui.errors import MvtuiError
from mvtui.io.table import open_table
from mvtui.io.writers.tables import TABLE_SUFFIXES, append_result_columns, check_output_path, write_table

TEXTS = [
    "čaša, ćup i đak",
    "=1+1",
    "'=1+1",
    "- loše",
    "@ana",
    "-5",
    "",
    'dva\n"reda"',
    "<r>x</r>",
    "_x000D_",
    "007",
]


def read_texts(path):
    return [text for chunk in open_table(path, labels="ignore").iter_chunks() for text in chunk.batch.texts]


@pytest.mark.parametrize("suffix", TABLE_SUFFIXES)
@pytest.mark.parametrize("columns", [["text"], ["text", "label"]])
def test_output_reads_back(tmp_path, suffix, columns):
    frame = pl.DataFrame({"text": TEXTS, "label": "vrlo loše"}).select(columns)
    path = tmp_path / f"out{suffix}"
    assert write_table(path, [frame[:3], frame[3:]]) == len(TEXTS)
    (chunk,) = open_table(path).iter_chunks()
    assert chunk.frame.fill_null("").equals(frame)
    assert [file.name for file in tmp_path.iterdir()] == [path.name]


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.text("ač ,;\t\"\n'=-", max_size=8), min_size=1, max_size=5), st.sampled_from([".csv", ".tsv"])
)
def test_any_text_reads_back(tmp_path, texts, suffix):
    write_table(tmp_path / f"out{suffix}", [pl.DataFrame({"text": texts, "score": -0.5})], overwrite=True)
    assert read_texts(tmp_path / f"out{suffix}") == texts


def test_csv_runs_no_formula_and_keeps_numbers(tmp_path):
    path = tmp_path / "out.csv"
    write_table(path, [pl.DataFrame({"=a": ["=1+1", " +x", "@y", "-4,5"], "score": -0.5})])
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    columns = list(zip(*csv.reader(path.read_text("utf-8-sig").splitlines()), strict=True))
    assert columns == [("'=a", "'=1+1", "' +x", "'@y", "-4,5"), ("score", *["-0.5"] * 4)]


def test_xlsx_cells_have_the_right_types(tmp_path):
    day = datetime.datetime(2026, 9, 1)
    cells = {"text": "=1+1", "url": "http://a.hr", "stars": "5", "zip": "007", "score": -0.5, "day": day}
    write_table(tmp_path / "out.xlsx", [pl.DataFrame([cells])])
    row = openpyxl.load_workbook(tmp_path / "out.xlsx").active[2]
    assert [cell.value for cell in row] == ["=1+1", "http://a.hr", 5, "007", -0.5, day]
    assert "".join(cell.data_type for cell in row) == "ssnsnd"


@pytest.mark.parametrize("texts", [["a" * 40_000], ["😀" * 20_000], pl.repeat("a", 1_100_000, eager=True)])
def test_what_xlsx_cannot_hold_is_refused(tmp_path, texts):
    with pytest.raises(MvtuiError, match=r"\.csv"):
        write_table(tmp_path / "out.xlsx", [pl.DataFrame({"text": texts})])
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("suffix", TABLE_SUFFIXES)
def test_odd_columns_are_written(tmp_path, suffix):
    frame = pl.DataFrame({"text": ["a"], "*": [["=x"]], "^a$": [{"b": 1}], "raw": [b"x"], "none": [None]})
    write_table(tmp_path / f"out{suffix}", [frame])
    assert open_table(tmp_path / f"out{suffix}", labels="ignore").columns == frame.columns


@pytest.mark.parametrize("suffix", TABLE_SUFFIXES)
def test_a_failure_leaves_the_old_file(write_file, suffix):
    def frames():
        yield pl.DataFrame({"text": ["novo"]})
        raise MvtuiError("stopped")

    path = write_file("staro", f"out{suffix}")
    with pytest.raises(MvtuiError, match="stopped"):
        write_table(path, frames(), overwrite=True)
    assert [file.read_text() for file in path.parent.iterdir()] == ["staro"]


def test_bad_targets_are_refused_before_any_work(tmp_path, write_file):
    source = write_file("dobro")
    (tmp_path / "link.csv").symlink_to(source)
    for name, overwrite, message in [
        ("reviews.csv", True, "is the input"),
        ("link.csv", True, "is the input"),
        (write_file("", "old.csv").name, False, "overwrite=True"),
        ("out.docx", False, r"\.xlsx"),
        ("nowhere/out.csv", False, "no directory"),
    ]:
        with pytest.raises(MvtuiError, match=message):
            check_output_path(tmp_path / name, inputs=[source], overwrite=overwrite)


def test_a_result_never_replaces_an_input_column():
    frame = pl.DataFrame({"Label": ["a"], "mvtui_label": ["b"]})
    joined = append_result_columns(frame, {"label": ["c"], "score": np.array([np.nan])})
    assert joined.to_dicts() == [{"Label": "a", "mvtui_label": "b", "mvtui_mvtui_label": "c", "score": None}]
