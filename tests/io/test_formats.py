import datetime
import gzip
import json
import zipfile

import openpyxl
import pandas as pd
import polars as pl
import pytest

from mvtui import limits
from mvtui.errors import MvtuiError
from mvtui.io.options import ReadOptions
from mvtui.io.table import open_table
from mvtui.workflows.datasets.loading import load_dataset

ROWS = [("loša usluga", "1"), ("", "1"), ("NA", "5")]
CSV = "text,label\nloša usluga,1\n,1\nNA,5\n"
RECORDS = [{"text": text or None, "label": int(label)} for text, label in ROWS]


def write_workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def write_archive(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def test_every_format_gives_the_same_rows_and_fingerprint(tmp_path, write_file, read_rows):
    pl.DataFrame(RECORDS).write_parquet(tmp_path / "a[1].parquet")
    cells = [["Recenzije"], [], ["text", "label"], *([text, float(label)] for text, label in ROWS)]
    sources = [
        write_file(CSV),
        write_file(CSV.replace(",", ";").replace(";5", ";5,0"), "b.csv", "cp1250"),
        write_file(gzip.compress(CSV.encode()), "a.csv.gz"),
        write_file("".join(json.dumps(record) + "\n" for record in RECORDS), "a.jsonl"),
        write_file(json.dumps(RECORDS, indent=2), "a.json"),
        write_archive(
            tmp_path / "a.zip", {"x/a.csv": CSV, "__MACOSX/._a.csv": "", "README.txt": "o podacima"}
        ),
        write_workbook(tmp_path / "named-wrongly.tsv", List1=cells),
        tmp_path / "a[1].parquet",
        pl.DataFrame(RECORDS),
        pd.DataFrame(RECORDS),
    ]
    assert [read_rows(source) for source in sources] == [ROWS] * len(sources)
    fingerprints = {load_dataset([source], labelled=True).fingerprint for source in sources}
    assert len(fingerprints) == 1
    for changed in (CSV.replace("NA", "Na"), CSV.replace("5", "4")):
        assert load_dataset([write_file(changed)], labelled=True).fingerprint not in fingerprints


def test_stdin_can_be_gzipped(cli):
    (result,) = cli("data", "check", "-", "--json", stdin=gzip.compress(CSV.encode())).json
    assert (result["rows"], result["usable"]) == (3, 2)


def test_a_list_is_the_texts_themselves(read_rows):
    texts = ["text", "a,b", None, "pola \ud83d"]
    assert [text for text, _ in read_rows(texts)] == ["text", "a,b", "", "pola \ufffd"]


def test_a_directory_has_a_row_per_file(tmp_path, read_rows):
    for name, text in {"pos/a.txt": "jako\ndobro\n", "neg/b.txt": "loše", ".git/c.txt": "ne"}.items():
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(text, "utf-8")
    assert read_rows(tmp_path) == [("loše", "neg"), ("jako\ndobro", "pos")]


def test_json_keys_may_come_late_and_hold_anything(write_file):
    lines = [
        '{"text": "a", "id": 1}',
        "",
        '{"text": "b\\ud83d", "id": 99999999999999999999, "x": {"y": [1]}}',
    ]
    (chunk,) = open_table(write_file("\n".join(lines))).iter_chunks()
    assert chunk.frame.rows() == [("a", "1", None), ("b\ufffd", "99999999999999999999", '{"y": [1]}')]
    assert chunk.line_numbers.tolist() == [1, 3]


def test_the_longest_sheet_is_read_unless_another_is_named(tmp_path, read_rows, notes):
    day = datetime.date(2026, 9, 1)
    reviews = [["tekst", "datum"], ["dobro", day], ["loše", day]]
    path = write_workbook(tmp_path / "a.xlsx", Upute=[["pročitaj me"]], Podaci=reviews)
    (chunk,) = open_table(path).iter_chunks()
    assert chunk.frame.rows() == [("dobro", day), ("loše", day)]
    assert "sheet=: Upute" in notes[0]
    assert read_rows(path, sheet="upute") == [("pročitaj me", None)]
    with pytest.raises(MvtuiError, match="Upute, Podaci"):
        read_rows(path, sheet="List3")


def test_a_stray_far_cell_is_refused_before_it_fills_memory(tmp_path, read_rows):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "dobro", "x"
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(MvtuiError, match="stray cell"):
        read_rows(tmp_path / "a.xlsx")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"\xef\xbb\xbf \n\n", "is empty"),
        (b"text,label\n", "no rows"),
        (b"text,label\n,1\n,2\n", "no text"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "not text"),
        (gzip.compress(CSV.encode())[:-12], "damaged"),
        (b"PK\x03\x04 not a zip", "damaged"),
        (b"\xd0\xcf\x11\xe0 not a workbook", "damaged"),
        (b"PAR1\x15 not parquet at all", "damaged"),
        (b'{"text": "a"}\n{"text": \n', "Line 2"),
        (b'// export\n{"text": "a"}\n', "Line 1"),
        pytest.param(b'{"text": ' + b"[" * 100_000, "deeper than the limit", id="deep JSON"),
        pytest.param(b"dobro\n" + b"a " * 5_000_000, "Line 2 .* limit", id="10 MB line"),
        pytest.param(b"dobro\n" + b"a " * 500_001, "line 2 .* limit of 1,000,000", id="long document"),
    ],
)
def test_bad_files_are_refused_clearly(write_file, read_rows, content, message):
    with pytest.raises(MvtuiError, match=message):
        read_rows(write_file(content))


def test_bad_names_and_options_are_refused_clearly(tmp_path, write_file, read_rows):
    with pytest.raises(MvtuiError, match="no file"):
        read_rows(tmp_path / "missing.csv")
    with pytest.raises(MvtuiError, match=r"different columns: a\.csv and b\.csv"):
        read_rows(
            write_archive(
                tmp_path / "a.zip", {"a.csv": CSV, "b.csv": "opis,grad,datum\nsve je dobro,Split,1.1.2026.\n"}
            )
        )
    for encoding in ("klingon", "hex"):
        with pytest.raises(MvtuiError, match="Unknown encoding"):
            read_rows(write_file(CSV), encoding=encoding)


def test_an_archive_past_the_limit_is_refused(tmp_path, write_file, read_rows, monkeypatch):
    monkeypatch.setattr(limits, "RATIO_EXEMPT_BYTES", 1_000_000)
    content = b"dobro\n" * 400_000
    for path in (
        write_file(gzip.compress(content), "a.gz"),
        write_archive(tmp_path / "a.zip", {"a.txt": content}),
    ):
        with pytest.raises(MvtuiError, match="decompresses to more"):
            read_rows(path)


def test_chunks_are_bounded_by_rows_and_by_size():
    assert [len(chunk.line_numbers) for chunk in open_table(["a"] * 90_000).iter_chunks()] == [30_000] * 3
    assert [len(chunk.line_numbers) for chunk in open_table(["a" * 1_000_000] * 8).iter_chunks()] == [4, 4]


@pytest.mark.parametrize(
    ("name", "encoding", "delimiter", "header", "column", "rows"),
    [
        ("messy/no-header.tsv", "utf-8-sig", "\t", 0, 0, 3063),
        ("messy/six-label-columns.tsv", "utf-8-sig", "\t", 1, 3, 188),
        ("messy/windows-1250.csv", "cp1250", ";", 1, 0, 9745),
        ("en/uci/amazon_cells_labelled.txt", "utf-8", "\t", 0, 0, 1000),
        ("en/uci/imdb_labelled.txt", "utf-8", "\t", 0, 0, 1000),
        ("en/uci/yelp_labelled.txt", "utf-8", "\t", 0, 0, 1000),
    ],
)
def test_public_files_give_their_exact_texts(
    data_directory, read_rows, name, encoding, delimiter, header, column, rows
):
    lines = (data_directory / name).read_text(encoding).rstrip("\n").split("\n")[header:]
    assert len(lines) == rows
    assert [text for text, _ in read_rows(data_directory / name)] == [
        line.split(delimiter)[column] for line in lines
    ]


def test_the_public_workbook_gives_its_exact_texts(data_directory, read_rows):
    path = data_directory / "messy/workbook-named.tsv"
    with path.open("rb") as file:
        texts = [row[0] for row in openpyxl.load_workbook(file).active.values if any(row)]
    assert len(texts) == 3157
    assert [text for text, _ in read_rows(path)] == texts


def test_public_label_columns_need_a_choice(data_directory):
    path = data_directory / "messy/six-label-columns.tsv"
    with pytest.raises(MvtuiError, match="label=: 'Annotator 1'"):
        load_dataset([path], labelled=True)
    assert load_dataset([path], ReadOptions(label="annotator 2"), labelled=True).rows == 188
