import gzip
import signal
import sys

import polars as pl
import pytest

from mvtui.io import file_dataset
from mvtui.io.options import ReadOptions
from mvtui.io.schema.dates import parse_dates
from mvtui.io.table import wrap_frame
from mvtui.io.table_set import open_tables
from mvtui.workflows.datasets.loading import load_dataset


def format_rows(days):
    """Each day has a long review, followed by two customers who write the same word."""
    return "tekst,ocjena,datum\n" + "".join(
        f"Ovo je duga recenzija dana {day},{day % 5 + 1},2026-09-{day:02}\n"
        + f"Odlično,5,2026-09-{day:02}\n" * 2
        for day in days
    )


def test_columns_are_joined_by_meaning(write_file):
    paths = [
        write_file("tekst;ocjena;datum;Poslovnica\ndobro;5;3.9.2026.;Centar\n", "a.csv"),
        write_file("poslovnica,Date,Stars,Review,device\nTrnje,09/25/2026,1,bad,phone\n", "b.csv"),
    ]
    data = load_dataset(paths, labelled=True)
    frame = pl.concat(chunk.frame for chunk in data.iter_chunks())
    assert frame.drop("datum").to_dicts() == [
        {"tekst": "dobro", "ocjena": "5", "Poslovnica": "Centar", "source_file": "a.csv", "device": None},
        {"tekst": "bad", "ocjena": "1", "Poslovnica": "Trnje", "source_file": "b.csv", "device": "phone"},
    ]
    assert parse_dates(frame["datum"]).cast(pl.String).to_list() == ["2026-09-03", "2026-09-25"]
    assert open_tables(paths, labels="ignore").columns == data.columns == frame.columns


def test_one_text_column_is_joined_with_several(cases_directory):
    data = load_dataset(
        [cases_directory / name for name in ("dates-epoch.csv", "title-and-body.csv")], labelled=True
    )
    texts = [text for chunk in data.iter_chunks() for text in chunk.frame[data.text_column]]
    assert texts == data.whole().texts and texts[-4] == "Užasna usluga.\nVidi naslov."


@pytest.mark.parametrize("max_cached_bytes", [file_dataset.MAX_CACHED_BYTES, 0])
def test_a_review_in_two_exports_counts_once(write_file, read_rows, notes, monkeypatch, max_cached_bytes):
    monkeypatch.setattr(file_dataset, "MAX_CACHED_BYTES", max_cached_bytes)
    paths = write_file(format_rows(range(1, 11)), "a.csv"), write_file(format_rows(range(6, 16)), "b.csv")
    assert read_rows(*paths) == read_rows(write_file(format_rows(range(1, 16))))
    assert "b.csv: 15 rows (lines 2, 3," in notes[0]
    assert sum(len(chunk.frame) for chunk in open_tables(paths).iter_chunks()) == 60


def test_the_files_of_a_directory_may_overlap_too(write_file, read_rows, tmp_path):
    for name, days in {"a": range(1, 11), "b": range(6, 16)}.items():
        write_file(format_rows(days), f"exports/{name}.csv")
    assert len(read_rows(tmp_path / "exports")) == 45


def test_equal_short_reviews_in_separate_files_stay_apart(write_file, read_rows):
    paths = [
        write_file(f"tekst,ocjena\nOdlično,5\nOvo je duga recenzija mjeseca {name},1\n", f"{name}.csv")
        for name in "ab"
    ]
    assert len(read_rows(*paths)) == 4


def test_a_copy_is_found_despite_its_format_and_later_changes(write_file, read_rows):
    old = "author,text,stars,date,likes,reply\nAna,Odlično,5,3.9.2026.,0,\nIvo,Odlično,5,3.9.2026.,0,\n"
    new = "Author;text;stars;date;likes;reply\nIvo;Odlično;5,0;2026-09-03;7;Hvala\n"
    new += "Mia;Odlično;5;2026-09-03;0;\n"
    assert len(read_rows(write_file(old, "a.csv"), write_file(new, "b.csv"))) == 3


def test_new_files_extend_a_stored_corpus(write_file):
    (stored,) = load_dataset([write_file(format_rows(range(1, 11)))], labelled=False).iter_chunks()
    source = wrap_frame(stored.frame, "run", "tekst", "ocjena", stored.line_numbers)
    data = load_dataset([source, write_file(format_rows(range(9, 13)), "b.csv")], labelled=False)
    assert [(chunk.source_index, len(chunk.frame)) for chunk in data.iter_chunks()] == [(0, 30), (1, 6)]
    assert data.columns == stored.frame.columns


def test_options_survive_json_and_merge():
    options = ReadOptions.from_mapping(
        {"text": ["a", "b"], "label_order": "x, y", "scale": "0-10", "sheet": ""}
    )
    assert options == ReadOptions(text=("a", "b"), label_order=("x", "y"), scale=(0, 10))
    assert ReadOptions.from_mapping(options.to_json()) == options
    assert ReadOptions(text="c").merge_defaults(options) == ReadOptions("c", None, ("x", "y"), scale=(0, 10))


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("signal_name", ["SIGTERM", "SIGKILL"])
def test_no_temporary_file_outlives_a_signal(spawn_cli, write_file, tmp_path, monkeypatch, signal_name):
    (temporary_directory := tmp_path / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(temporary_directory))
    path = write_file(gzip.compress(format_rows([1] * 5000).encode()), "a.csv.gz")
    process = spawn_cli("predict", "--file", path)
    # The output exceeds the pipe's buffer, so the process is still reading.
    assert process.stdout.readline() and process.poll() is None
    process.send_signal(getattr(signal, signal_name))
    process.communicate(timeout=60)
    assert list(temporary_directory.iterdir()) == []
