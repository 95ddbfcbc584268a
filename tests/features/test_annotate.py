import numpy as np
import polars as pl
import pytest
from scipy.sparse import load_npz

from mvtui import limits
from mvtui.io import table as reader
from mvtui.io.options import ReadOptions

COLD = [1 / 3, 1, 0, 0, 0, 1 / 6, 0, 0]
TEXTS = ["pizza je hladna", "hladna", "", "kasni", "fina", "a b c d e mlaka", "=1+1", "ledeno"]


@pytest.fixture
def input_path(write_table, monkeypatch):
    monkeypatch.setattr(reader, "CHUNK_CHARACTERS", 20)
    return write_table("new.csv", [(text, "mine") for text in TEXTS], ("tekst", "feature_0"))


def test_arrays_have_a_row_per_input_row(cli, run, input_path, tmp_path):
    for name in ("v.npy", "v.npz"):
        cli("annotate", run, input_path, "--out", tmp_path / name)
    dense, sparse = np.load(tmp_path / "v.npy"), load_npz(tmp_path / "v.npz")
    assert dense.shape == sparse.shape == (8, 4)
    assert dense[:, 0] == pytest.approx(COLD)
    assert (sparse.toarray() == np.where(dense >= 0.2, dense, 0)).all() and sparse.nnz == 5


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx", ".jsonl", ".parquet"])
def test_tables_keep_rows_and_columns(cli, run, input_path, tmp_path, suffix):
    cli("annotate", run, input_path, "--sparse", "--out", out := tmp_path / f"v{suffix}")
    frame = pl.concat(
        chunk.frame for chunk in reader.open_table(out, ReadOptions("tekst"), "ignore").iter_chunks()
    )
    assert frame.columns == ["tekst", "feature_0", "mvtui_feature_0", "feature_1", "feature_2", "feature_3"]
    assert frame["feature_0"].to_list() == ["mine"] * 8
    values = [None if cell in (None, "") else round(float(cell), 2) for cell in frame["mvtui_feature_0"]]
    assert values == [0.33, 1, None, 0, 0, 0, 0, 0]


def test_by_tag_takes_the_best_feature_and_defined_themes(cli, run, input_path, tmp_path):
    command = ("annotate", run, input_path, "--by-tag", "--out", tmp_path / "v.npy", "--json")
    assert "no tags" in cli(*command, ok=False).stderr
    for feature in (0, 1, 2):
        cli("tags", "add", run, feature, "bad")
    cli("tags", "noise", run, 2), cli("features", "define", run, "icy", "ledena")
    assert cli(*command).json[0]["columns"] == ["bad", "icy"]
    bad, icy = np.load(tmp_path / "v.npy").T
    assert bad == pytest.approx([1 / 3, 1, 0, 1, 0, 1 / 6, 0, 0]) and icy.tolist() == [0] * 7 + [1]


@pytest.mark.parametrize("name", ["v.npy", "v.npz", "v.csv"])
def test_failure_keeps_the_existing_output_and_leaves_no_temporary_file(
    cli, run, input_path, tmp_path, monkeypatch, name
):
    (directory := tmp_path / "out").mkdir()
    (out := directory / name).write_text("old")
    assert "--force" in cli("annotate", run, input_path, "--out", out, ok=False).stderr
    monkeypatch.setattr(limits, "MAX_DOCUMENT_CHARACTERS", 10)
    assert "limit" in cli("annotate", run, input_path, "--out", out, "--force", ok=False).stderr
    assert list(directory.iterdir()) == [out] and out.read_text() == "old"


def test_input_path_and_unknown_suffix_are_refused_as_output(cli, run, input_path):
    assert (
        "never replaced" in cli("annotate", run, input_path, "--out", input_path, "--force", ok=False).stderr
    )
    assert ".npz" in cli("annotate", run, input_path, "--out", "v.pdf", ok=False).stderr
