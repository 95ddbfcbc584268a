import numpy as np
import pytest

from mvtui.example import ENGLISH_REVIEWS

DELIVERY_TIME = "Vrijeme dostave"


@pytest.fixture
def edited_run(cli, run):
    cli("tags", "rename", run, "vrijeme dostave", "Kašnjenje")
    cli("tags", "merge", run, "Okus", "Temperatura hrane", "--into", "Doživljaj")
    cli("tags", "category", run, "Cijena", "Novac")
    cli("tags", "hide", run, "Pizza")
    cli("feedback", "add", run, "Cijena", "--yes", 1)
    return run


def test_generated_themes_can_be_edited_and_restored(cli, run, get_report, request):
    before = get_report(run)
    after = get_report(request.getfixturevalue("edited_run"))
    assert before.keys() - after.keys() == {DELIVERY_TIME, "Okus", "Temperatura hrane", "Pizza"}
    assert after["Kašnjenje"]["reviews"] == before[DELIVERY_TIME]["reviews"]
    assert after["Doživljaj"]["reviews"] > before["Okus"]["reviews"]
    assert (after["Doživljaj"]["category"], after["Cijena"]["category"]) == ("Hrana", "Novac")
    assert "edited theme" in cli("runs", "delete", run, ok=False).stderr
    for _ in cli("tags", "history", run, "--json").json:
        cli("tags", "undo", run)
    assert get_report(run) == before


def test_defined_theme_absorbs_the_theme_that_repeats_it(cli, run, get_report):
    before = get_report(run)
    result = cli("features", "define", run, "delivery time", "kasni", "čekali", "brza", "sat", "minuta")
    assert f"absorbed the theme '{DELIVERY_TIME}'" in result.stderr
    after = get_report(run)
    assert before.keys() ^ after.keys() == {DELIVERY_TIME, "delivery time"}
    assert after["delivery time"]["source"] == "defined"
    assert after["delivery time"]["category"] == before[DELIVERY_TIME]["category"]
    cli("tags", "undo", run)
    assert get_report(run) == before


def test_narrow_theme_absorbs_nothing(cli, run, get_report):
    names = get_report(run).keys()
    cli("features", "define", run, "hair", "dlaka")
    assert get_report(run).keys() >= names - {"Ispravnost hrane"}
    assert cli("features", "show", run, "hair", "--json").json[0]["words"] == ["dlaka"]


def test_split_moves_the_seeds_that_match_a_word(cli, run, get_report):
    before = get_report(run)["Temperatura hrane"]
    cli("tags", "split", run, "Temperatura hrane", "Hladno", "hladna")
    after = get_report(run)
    assert after["Hladno"]["category"] == before["category"]
    assert 0 < after["Temperatura hrane"]["reviews"] < before["reviews"]


def test_answers_apply_to_documents_and_vectors(cli, run, example_path, tmp_path):
    def get_rows():
        return {document["row"] for document in cli("features", "docs", run, "Cijena", "--json").json}

    denied_row = min(get_rows())
    confirmed_row = min(set(range(300)) - get_rows())
    cli("feedback", "add", run, "Cijena", "--no", denied_row, "--yes", confirmed_row)
    rows = get_rows()
    assert confirmed_row in rows and denied_row not in rows
    result = cli("annotate", run, example_path, "--by-tag", "--out", tmp_path / "vectors.npy", "--json")
    column = np.load(tmp_path / "vectors.npy")[:, result.json[0]["columns"].index("Cijena")]
    assert set(np.flatnonzero(column).tolist()) == rows


@pytest.mark.parametrize("method", ["carry", "tag file", "bundle"])
def test_edits_survive_a_transfer(cli, edited_run, get_report, example_path, tmp_path, method):
    if method == "bundle":
        cli("runs", "export", edited_run, tmp_path / "run.zip", "--with-text")
        cli("runs", "import", tmp_path / "run.zip", "--name", "copy")
    else:
        cli("analyze", example_path, "--name", "copy")
    if method == "carry":
        cli("tags", "carry", edited_run, "copy")
    elif method == "tag file":
        cli("tags", "import", "copy", "-", stdin=cli("tags", "export", edited_run).stdout)
    assert get_report("copy") == get_report(edited_run)


def test_part_of_a_broader_theme_takes_only_its_own_words(cli, get_report):
    cli("analyze", ENGLISH_REVIEWS, "--name", "hotel")
    before = get_report("hotel")["Building and grounds"]["reviews"]
    assert cli("features", "define", "hotel", "Lift", "lift", "--json").json[0]["words"] == ["lift"]
    after = get_report("hotel")
    assert 0 < after["Building and grounds"]["reviews"] < before
