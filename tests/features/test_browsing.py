import json

import numpy as np
import pytest

from mvtui.errors import MvtuiError
from mvtui.io import table as reader
from mvtui.io.word2vec_format import read_vectors
from mvtui.views.features import render_highlighted_text
from mvtui.views.scatter import render_cosine_plot
from mvtui.workflows import parallel
from mvtui.workflows.features.export import iter_export_text
from mvtui.workflows.features.model import load_feature_model
from mvtui.workflows.themes.search import find_matching_documents


def get_ids(result):
    return [feature["id"] for feature in result.json]


def test_list_counts_documents_and_averages_only_known_labels(cli, run):
    cold, late, praise, _ = cli("features", "list", run, "--json", "--top", 1).json
    assert cold["words"] == [["hladna", 1.0]]
    assert (cold["documents"], cold["mean_label"], cold["negative"]) == (3, -0.75, 1)
    assert (late["documents"], late["mean_label"]) == (1, -1)
    assert (praise["documents"], praise["mean_label"], praise["positive"]) == (2, 0.75, 1)
    assert "hladna mlaka" in cli("features", "list", run).stdout


def test_sorting_and_searching(cli, run):
    cli("tags", "add", run, 0, "Đački obrok")
    list_command = ("features", "list", run, "--json")
    assert get_ids(cli(*list_command, "--sort", "size")) == [0, 3, 2, 1]
    assert get_ids(cli(*list_command, "--sort", "good"))[0] == 2
    assert get_ids(cli(*list_command, "--sort", "bad"))[0] == 0
    assert get_ids(cli(*list_command, "--sort", "untagged"))[-1] == 0
    assert get_ids(cli(*list_command, "--search", "CEKANJE", "--top", 1)) == [1]
    assert get_ids(cli(*list_command, "--search", "djacki")) == [0]


def test_unlabelled_corpus_has_no_mean_label(cli, train_listed, write_table, texts):
    train_listed("plain", "hladna|kasni", write_table(rows=[[text] for text in texts], header=["tekst"]))
    assert cli("features", "list", "plain", "--json").json[0]["mean_label"] is None
    assert "no labels" in cli("features", "list", "plain", "--sort", "bad", ok=False).stderr
    assert "Pizza" in cli("features", "show", "plain", 0).stdout


def test_documents_come_best_first_with_marks_lines_and_columns(cli, run):
    first, second, third = cli("features", "docs", run, 0, "--json").json
    assert (first["text"], first["cosine"], first["marks"]) == ("HLADNA", 1, [[0, 6]])
    assert (second["row"], second["line"], second["label"], second["marks"]) == (0, 2, "1", [[9, 15]])
    assert second["columns"] == {"ocjena": "1", "poslovnica": "Centar"}
    assert third["label"] is None


def test_pages_neither_overlap_nor_skip_among_ties(store, train_listed, write_table):
    train_listed(
        "ties", "hladna", write_table(rows=[("hladna" + " x" * (row % 3), "1", "") for row in range(51)])
    )
    pages = [find_matching_documents(store, "ties", 0, offset=offset, limit=7) for offset in range(0, 60, 7)]
    assert [record.row for page in pages for record in page] == sorted(range(51), key=lambda row: row % 3)


@pytest.mark.parametrize("command", ["show", "docs"])
def test_text_is_never_markup_or_an_escape_code(cli, run, command):
    cli("tags", "add", run, 0, "[bold]x")
    for subject in (0, "[bold]x"):
        output = cli("features", command, run, subject).stdout
        assert "[/b]" in output and "\x1b" not in output
    assert "[bold]x" in cli("tags", "list", run).stdout


def test_errors_name_the_valid_values(cli, run):
    assert "0 to 3" in cli("features", "show", run, 4, ok=False).stderr
    assert "0 to 3" in cli("features", "docs", run, 10**30, ok=False).stderr
    assert "no tag or theme 'x'" in cli("features", "docs", run, "x", ok=False).stderr
    assert (
        "no word vectors" in cli("features", "export", run, "--format=space", "--out=s.txt", ok=False).stderr
    )


def test_long_document_is_truncated_around_its_highlights():
    text = "word " * 200 + "hladna" + " word" * 200
    output = render_highlighted_text(text, [(1000, 1006)], max_length=60)
    assert output.plain.startswith("…word") and output.plain.endswith("…") and len(output) <= 62
    assert [output.plain[span.start : span.end] for span in output.spans] == ["hladna"]


def test_the_plot_puts_documents_on_their_side_of_the_cutoff():
    good, bad, _, ticks = render_cosine_plot(
        np.array([0.9, 0.0]), np.array([1.0, -1.0]), 0.3, 40
    ).plain.split("\n")
    assert good.index("·") > good.index("│") and bad.index("·") < bad.index("│")
    assert len(good) == 40 and ticks.split() == ["cos", "0.00", "0.30", "0.90"]


def test_export_in_the_c_tools_formats_and_as_a_table(cli, run, tmp_path):
    export = ("features", "export", run)
    assert cli(*export).stdout.startswith("\nFeature 0\nhladna 1.000000\nmlaka 0.500000\n\nFeature 1\n")
    dense = cli(*export, "--format", "dense").stdout.splitlines()
    assert len(dense) == 8 and dense[1] == "1.000000;0.000000;0.000000;0.000000"
    assert "Document 1\n 0 1.000000\nDocument 2\n\nDocument 3\n" in cli(*export, "--format", "sparse").stdout
    cli(*export, "--out", out := tmp_path / "features.jsonl")
    assert json.loads(out.read_text(encoding="utf-8").split("\n")[0])["words"] == "hladna, mlaka"
    assert "--force" in cli(*export, "--out", out, ok=False).stderr


def test_exported_space_and_centres_give_the_features_cosines(cli, store, example_path, tmp_path):
    cli("train", "doc2feat", example_path, "--name", "real", "--set", "dimensions=200")
    cli("features", "export", "real", "--format", "space", "--out", tmp_path / "s.bin")
    cli("features", "export", "real", "--format", "centres", "--out", tmp_path / "f.txt")
    space, centres = read_vectors(tmp_path / "s.bin"), read_vectors(tmp_path / "f.txt")
    assert centres.words[:2] == ["0", "1"]
    for feature, centre in enumerate(centres.vectors):
        for word, cosine in load_feature_model(store, "real").get_top_words(feature, 5):
            vector = space.vectors[space.words.index(word)]
            assert vector @ centre / np.linalg.norm(vector) == pytest.approx(cosine, abs=0.01)


def test_deleting_the_run_during_an_export_is_an_error(cli, store, train_listed, monkeypatch):
    monkeypatch.setattr(reader, "CHUNK_CHARACTERS", 20)
    monkeypatch.setattr(parallel, "get_thread_count", lambda: 1)
    train_listed("deleted")
    lines = iter_export_text(store, "deleted", "dense")
    next(lines)
    cli("runs", "delete", "deleted", "--yes")
    with pytest.raises(MvtuiError, match="deleted"):
        list(lines)
