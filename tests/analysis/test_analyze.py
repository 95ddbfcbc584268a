import polars as pl
import pytest

import mvtui
from mvtui.errors import Cancelled
from mvtui.example import ENGLISH_REVIEWS
from mvtui.store.runs import list_runs


def test_analyze_prints_the_report_of_the_run_that_it_stores(cli, example_path, tmp_path):
    result = cli("analyze", example_path, "--by", "poslovnica", "--out", tmp_path / "report.html", "--json")
    assert "'delivery'" in result.stderr and "(recenzije)" in result.stderr
    assert result.json == cli("report", "recenzije", "--by", "poslovnica", "--json").json
    assert result.json == cli("report", "recenzije", "--json").json
    themes = {record["theme"]: record for record in result.json}
    assert 8 <= len(themes) <= 40
    assert (themes["Okus"]["category"], themes["Okus"]["source"]) == ("Hrana", "catalog")
    assert "Okus" in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "nothing to undo" in cli("tags", "undo", ok=False).stderr
    cli("features", "list", "recenzije"), cli("runs", "delete", "recenzije")


def test_api_gives_the_same_report_as_the_cli(cli, run, example_frame):
    findings = mvtui.analyze(example_frame)
    counts = [(record["theme"], record["reviews"]) for record in cli("report", run, "--json").json]
    assert [(record["theme"], record["reviews"]) for record in findings.records()] == counts


def test_cluster_gives_the_same_report(cli, run, example_path):
    distributed = pytest.importorskip("distributed")
    options = {"n_workers": 1, "processes": False, "dashboard_address": None, "protocol": "tcp://"}
    with distributed.LocalCluster(host="127.0.0.1", **options) as cluster:
        result = cli("analyze", example_path, "--scheduler", cluster.scheduler_address, "--json")
    assert result.json == cli("report", run, "--json").json


def test_twenty_reviews_get_catalog_themes_and_a_note(cli, example_frame, write_texts):
    result = cli("analyze", write_texts(example_frame["tekst"][:20]), "--json")
    assert {record["source"] for record in result.json} == {"catalog"}
    assert "too few to discover" in result.stderr and "features" not in result.stderr


def test_unknown_domain_gets_general_and_discovered_themes(cli, telescope_texts, write_texts):
    result = cli("analyze", write_texts(telescope_texts), "--json")
    assert "'general'" in result.stderr
    names = {record["theme"].removesuffix("s"): record["source"] for record in result.json}
    discovered = dict.fromkeys(("Tripod", "Eyepiece", "Focuser", "Mirror", "Star chart"), "discovered")
    assert {name: source for name, source in names.items() if source == "discovered"} == discovered
    assert names["Price"] == "catalog"


def test_mixed_language_file_gets_one_set_of_themes(cli, example_frame, write_texts):
    english_texts = ["The food was cold and the delivery was late."] * 10
    cli("analyze", write_texts([*english_texts, *example_frame["tekst"]]), "--name", "mixed")
    mentions = cli("report", "mixed", "--mentions", "--json").json
    english_themes = {mention["theme"] for mention in mentions if mention["row"] < 10}
    assert "Vrijeme dostave" in english_themes
    assert english_themes <= {mention["theme"] for mention in mentions if mention["row"] >= 10}


def test_english_corpus_gets_english_names(cli):
    assert "Cleanliness" in {record["theme"] for record in cli("analyze", ENGLISH_REVIEWS, "--json").json}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--by", "absent"], "absent"),
        (["--catalog", "absent"], "absent"),
        (["--from", "absent"], "no run"),
        (["--out", "report.docx"], ".html"),
        (["--name", "12"], "number"),
    ],
)
def test_bad_option_leaves_no_run(cli, store, example_path, options, message):
    assert message in cli("analyze", example_path, *options, ok=False).stderr
    assert list_runs(store) == []


def test_broken_catalog_is_refused_with_its_line(cli, store, example_path, tmp_path):
    (path := tmp_path / "mine.toml").write_text("format = 1\n\n[themes.price\n")
    assert "line 3" in cli("analyze", example_path, "--catalog", path, ok=False).stderr
    assert list_runs(store) == []


@pytest.mark.parametrize(
    "texts", [["ok"], ["1 2 3", "4 5 6"] * 40, [f"qx{n % 9}z vbn wrt" for n in range(9)]]
)
def test_text_without_any_theme_gets_an_error_and_leaves_no_run(store, texts):
    with pytest.raises(mvtui.MvtuiError, match=r"too small|No theme"):
        mvtui.analyze(pl.DataFrame({"text": texts}))
    assert list_runs(store) == []


@pytest.mark.parametrize("stage", ["Finding themes", "Scoring reviews"])
def test_cancelling_leaves_no_run(store, example_path, stage):
    def cancel_at_stage(progress):
        if progress.stage == stage:
            raise Cancelled

    with pytest.raises(Cancelled, match="No run"):
        mvtui.analyze(example_path, progress=cancel_at_stage)
    assert list_runs(store) == [] and not store.query("SELECT 1 FROM documents")
