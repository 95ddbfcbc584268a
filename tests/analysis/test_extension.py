import polars as pl
import pytest

from mvtui.store.runs import get_run, get_run_directory, list_runs
from mvtui.workflows.report.mentions import MentionExtractor


@pytest.fixture
def new_path(cli, example_frame, tmp_path):
    """Analyse rows 0 to 249 as the run `old`. Return a file of rows 200 to 299 with other column names."""
    example_frame[:250].write_csv(tmp_path / "old.csv")
    cli("analyze", tmp_path / "old.csv", "--by", "poslovnica")
    renamed = example_frame[200:].rename({"tekst": "Review", "ocjena": "Stars", "datum": "Date"})
    renamed.with_columns(channel=pl.lit("web")).write_csv(tmp_path / "new.csv")
    return tmp_path / "new.csv"


def test_extension_keeps_the_edits_and_counts_shared_reviews_once(cli, store, new_path, example_frame):
    cli("tags", "rename", "old", "Okus", "Ukus"), cli("tags", "remove", "old", "Pizza")
    cli("tags", "add", "old", 0, "mine"), cli("feedback", "add", "old", "Cijena", "--yes", 1)
    result = cli("analyze", new_path, "--from", "old", "--json")
    assert get_run(store, "new").rows == 300 and "50 rows" in result.stderr
    names = {record["theme"] for record in result.json}
    assert {"Ukus", "mine"} <= names and not {"Okus", "Pizza"} & names
    assert len(cli("feedback", "list", "new", "--json").json) == 1
    cli("runs", "delete", "old", "--yes")
    assert result.json == cli("report", "new", "--by", "poslovnica", "--json").json
    for document in cli("features", "docs", "new", 0, "--json").json:
        expected = example_frame.row(document["row"], named=True)
        assert (document["text"], document["label"]) == (expected["tekst"], expected["ocjena"])
        assert document["columns"]["datum"] == expected["datum"]


@pytest.mark.parametrize(("change", "expected_row_count"), [(None, 50), ("edit", 300), ("damage", 300)])
def test_only_added_reviews_are_scored_unless_the_saved_mentions_are_stale(
    cli, store, new_path, monkeypatch, change, expected_row_count
):
    monkeypatch.setattr("mvtui.workflows.analysis.extension._MAX_GROWING_ROW_COUNT", 0)
    if change == "edit":
        cli("features", "define", "old", "Cijena", "umak")
    elif change == "damage":
        (get_run_directory(store, 1) / "mentions.npz").write_bytes(b"PK\x03\x04")
    batch_sizes, extract = [], MentionExtractor.extract
    monkeypatch.setattr(
        MentionExtractor,
        "extract",
        lambda self, batch: batch_sizes.append(len(batch)) or extract(self, batch),
    )
    records = cli("analyze", new_path, "--from", "old", "--json").json
    assert sum(batch_sizes) == expected_row_count
    assert records == cli("report", "new", "--json").json


def test_file_without_new_reviews_is_refused(cli, store, new_path):
    assert "no review" in cli("analyze", new_path.with_name("old.csv"), "--from", "old", ok=False).stderr
    assert len(list_runs(store)) == 1


def test_overlap_of_short_reviews_is_counted_once(cli, store, example_frame, write_texts):
    texts = [text for long_text in example_frame["tekst"] for text in (long_text, "Odlično")]
    cli("analyze", write_texts(texts[:401], "old.csv"))
    cli("analyze", write_texts(texts[200:], "new.csv"), "--from", "old")
    # At the edge of the overlap, a short review could be a copy or another customer's.
    assert abs(get_run(store, "new").rows - len(texts)) <= 1


def test_small_run_gains_the_themes_that_more_reviews_support(cli, example_frame, write_texts, get_report):
    cli("analyze", write_texts(example_frame["tekst"][:20], "old.csv"))
    result = cli("analyze", write_texts(example_frame["tekst"][20:], "new.csv"), "--from", "old")
    assert get_report("new").keys() > get_report("old").keys() and "Themes added" in result.stderr


def test_plain_feature_run_gets_named_themes_and_a_note_about_its_queue(cli, new_path, get_report):
    old_path = new_path.with_name("old.csv")
    for name, feature_count in (("fine", 12), ("coarse", 3)):
        cli("train", "doc2feat", old_path, "--name", name, "--set", f"features={feature_count}")
    for feature in range(12):
        cli("tags", "add", "fine", feature, f"tag {feature}")
    cli("tags", "carry", "fine", "coarse")
    assert "tags review new" in cli("analyze", new_path, "--from", "coarse").stderr
    assert "Cijena" in get_report("new")


def test_overlap_is_recognised_across_date_formats_and_unicode_forms(cli, store, new_path, example_frame):
    dates = pl.col("datum").str.to_date().dt.strftime("%d/%m/%Y")
    example_frame[200:].with_columns(pl.col("tekst", "poslovnica").str.normalize("NFD"), dates).write_csv(
        new_path
    )
    cli("analyze", new_path, "--from", "old")
    assert get_run(store, "new").rows == 300


def test_file_without_the_text_column_is_refused(cli, new_path, example_frame):
    example_frame[250:].drop("tekst").write_csv(new_path)
    assert "'tekst'" in cli("analyze", new_path, "--from", "old", ok=False).stderr


def test_chosen_text_column_is_remembered(cli, example_frame, tmp_path):
    frame = example_frame.select(first=pl.col("tekst").reverse(), second="tekst")
    frame[:250].write_csv(tmp_path / "old.csv"), frame[250:].write_csv(tmp_path / "new.csv")
    (
        cli("analyze", tmp_path / "old.csv", "--text", "second"),
        cli("analyze", tmp_path / "new.csv", "--from", "old"),
    )
    documents = cli("features", "docs", "new", "Vrijeme dostave", "--json").json
    assert max(document["row"] for document in documents) >= 250
    assert all(document["text"] == frame["second"][document["row"]] for document in documents)


def test_ratings_added_to_an_unrated_run_are_reported_as_unused(cli, new_path, example_frame, write_texts):
    cli("analyze", write_texts(example_frame["tekst"][:200], "unrated.csv"))
    notes = cli("analyze", new_path, "--from", "unrated").stderr
    assert "'Stars' is kept as an ordinary column" in notes and "no label" not in notes
