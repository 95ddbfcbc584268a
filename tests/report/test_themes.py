"""Each theme's numbers, and the reviews behind them."""

from collections import Counter

import numpy as np
import polars as pl
import pytest

from mvtui.workflows.tags.editing import set_category


def test_a_two_sided_review_counts_for_one_theme_and_against_the_other(get_themes, write_csv):
    records = get_themes("--file", write_csv(["Hrana je odlična, ali dostava kasni"]))
    assert [records["food"][key] for key in ("reviews", "positive", "negative")] == [1, 1, 0]
    assert [records["delivery"][key] for key in ("reviews", "positive", "negative")] == [1, 0, 1]


def test_the_bundled_model_separates_the_two_sides(cli, runs, write_csv):
    path = write_csv(["Hrana je odlična, ali dostava kasni"])
    records = {record["theme"]: record for record in cli("report", "spring", "--file", path, "--json").json}
    assert (records["food"]["positive"], records["delivery"]["negative"]) == (1, 1)


def test_a_concession_keeps_its_own_side(cli, runs, write_csv):
    path = write_csv(["Pizza je dobra iako je dostava loša."])
    mentions = cli("report", "spring", "--file", path, "--mentions", "--json").json
    assert {mention["theme"]: mention["side"] for mention in mentions} == {
        "food": "positive",
        "delivery": "negative",
    }


def test_each_row_is_scored_in_its_own_language(cli, runs, write_csv):
    path = write_csv(["The pizza was really awful", "Pizza je bila jako ukusna", "The pizza is wonderful"])
    mentions = cli("report", "spring", "--file", path, "--mentions", "--json").json
    assert [mention["side"] for mention in mentions] == ["negative", "positive", "positive"]
    forced = cli("report", "spring", "--file", path, "--mentions", "--json", "--lang", "hr").json
    assert forced[2]["side"] != "positive"


def test_every_side_is_the_polarity_that_predict_gives_its_clause(cli, example_path, write_csv):
    cli("train", "doc2feat", example_path)
    mentions = cli("report", 1, "--mentions", "--json", "--lang", "hr").json
    path = write_csv([mention["clause"] for mention in mentions])
    predictions = cli("predict", "--file", path, "--json", "--lang", "hr").json
    pairs = {(mention["side"], row["polarity"]) for mention, row in zip(mentions, predictions, strict=True)}
    assert {pair for pair in pairs if pair[0] in ("negative", "positive")} == {
        ("negative",) * 2,
        ("positive",) * 2,
    }


def test_a_watched_clause_does_not_borrow_the_sign_of_its_neighbour(cli, run_report):
    cli("features", "define", "spring", "hair", "dlaka", "--watch")
    (quote,) = run_report("--theme", "hair", "--json").json
    assert quote["side"] != "positive" and quote["clause"] == "samo dlaka u juhi"


def test_a_complaint_word_of_one_theme_does_not_count_against_another(cli, run_report, write_csv):
    cli("features", "define", "spring", "late", "kasni")
    cli("features", "define", "spring", "cold", "hladna")
    path = write_csv(["Hrana kasni", "Grozna hrana kasni", "Hladna hrana"])
    mentions = run_report("--file", path, "--mentions", "--json").json
    sides = [mention["side"] for mention in mentions if mention["theme"] == "food"]
    assert sides == ["neutral", "negative", "negative"]
    assert {mention["side"] for mention in mentions if mention["theme"] != "food"} == {"negative"}


def test_a_pros_or_cons_column_gives_a_neutral_clause_its_side(run_report, write_csv):
    rows = [("Pizza", "Dostava", 7), ("No Negative", "Pizza", 10), ("Dostava kasni", "Nothing", 3)]
    path = write_csv(rows, ("Negative_Review", "Positive_Review", "Reviewer_Score"))
    mentions = run_report("--file", path, "--mentions", "--json").json
    assert {(mention["row"], mention["theme"], mention["side"]) for mention in mentions} == {
        (0, "food", "negative"),
        (0, "delivery", "positive"),
        (1, "food", "positive"),
        (2, "delivery", "negative"),
    }


def test_counts_shares_and_stars(get_themes):
    food, delivery = (get_themes()[name] for name in ("food", "delivery"))
    assert [food[key] for key in ("reviews", "positive", "negative", "neutral_reviews")] == [5, 0.6, 0.2, 1]
    assert [delivery[key] for key in ("reviews", "positive", "negative")] == [4, 0.25, 0.75]
    assert (food["positive_low"], food["positive_high"]) == (0.2307, 0.8824)
    assert (food["mean_stars"], delivery["mean_stars"]) == (3.8, 3)
    assert (food["hidden_complaints"], delivery["hidden_complaints"]) == (0, 2)
    assert (food["total_reviews"], food["effect"], delivery["effect"]) == (9, 0.2222, -0.2222)


def test_the_theme_with_the_most_complaints_is_first_despite_its_praise(get_themes, write_csv):
    assert list(get_themes()) == ["delivery", "food", "dostavljač", "cijena"]
    path = write_csv(["Hrana je fina"] * 50 + ["Hrana je hladna"] * 5 + ["Dostava kasni"] * 4)
    assert list(get_themes("--file", path))[:2] == ["food", "delivery"]


def test_a_category_counts_each_review_once(store, run_report, get_themes):
    for theme in ("food", "delivery"):
        set_category(store, "spring", theme, "Order")
    assert [(record["category"], record["source"]) for record in get_themes().values()][1:3] == [
        ("Order", "tag"),
        (None, "discovered"),
    ]
    lines = [line.split() for line in run_report().stdout.partition("All themes")[2].split("\n")]
    index = lines.index(["Order", "6", "4", "4"])
    assert [line[0] for line in lines[index + 1 : index + 3]] == ["delivery", "food"]


def test_phrases_unite_word_orders_and_keep_negation(cli, get_themes, write_csv):
    texts = (
        ["Hladna pizza"] * 4
        + ["Pizza je bila hladna"] * 2
        + ["Pizza nije topla nego grozna"] * 3
        + ["Fina pizza"] * 9
    )
    food = get_themes("--file", write_csv(texts))["food"]
    assert food["negative_phrases"][0] == {"phrase": "hladna pizza", "reviews": 6}
    assert food["positive_phrases"] == [{"phrase": "fina pizza", "reviews": 9}]
    assert all("nije" in entry["phrase"] for entry in food["negative_phrases"] if "topla" in entry["phrase"])


def test_a_phrase_that_is_chosen_on_a_sample_is_counted_exactly(get_themes, write_csv):
    path = write_csv(["Hladna pizza", "Hrana je grozna", "Pizza je bila hladna"] * 1001)
    assert [entry["reviews"] for entry in get_themes("--file", path)["food"]["negative_phrases"]] == [
        2002,
        1001,
    ]


def test_the_star_cost_is_adjusted_for_other_themes(run_report, get_themes, write_csv):
    """Cold food costs 2 stars. Late delivery costs none, but mostly comes with cold food."""
    rng, rows = np.random.default_rng(0), []
    for _ in range(600):
        is_cold = rng.random() < 0.3
        is_late = rng.random() < (0.8 if is_cold else 0.3)
        text = "Hvala. " + "Hrana je hladna. " * is_cold + "Dostava kasni." * is_late
        rows.append((text, 4 - 2 * is_cold + rng.integers(-1, 2)))
    path = write_csv(rows, add_ids=True)
    records = get_themes("--file", path)
    assert 1.7 < records["food"]["star_cost_low"] < 2 < records["food"]["star_cost_high"] < 2.3
    assert records["delivery"]["star_cost_low"] < 0 < records["delivery"]["star_cost_high"]
    assert records["cijena"]["star_cost"] is None and next(iter(records)) == "delivery"
    assert "Fix first: food" in run_report("--file", path).stdout


def test_inseparable_themes_get_no_star_cost(get_themes, write_csv):
    rows = [("Hrana je hladna. Dostava kasni.", 1), ("Hvala", 5), ("Hvala", 3)] * 20
    records = get_themes("--file", write_csv(rows, add_ids=True))
    assert records["food"]["star_cost"] is None and records["delivery"]["star_cost"] is None


def test_the_mentions_add_up_to_the_counts(run_report, get_themes, tmp_path):
    mentions = run_report("--mentions", "--json").json
    assert mentions[0] | {"score": None} == {
        "row": 0,
        "theme": "delivery",
        "category": None,
        "side": "negative",
        "score": None,
        "clause": "ali dostava kasni.",
        "line": 2,
        "label": "4",
    }
    counts = Counter((mention["theme"], mention["side"]) for mention in mentions)
    for name, record in get_themes().items():
        assert all(
            counts[name, side] == record[f"{side}_reviews"] for side in ("negative", "neutral", "positive")
        )
    run_report("--mentions", "--by", "poslovnica", "--out", path := tmp_path / "mentions.parquet")
    assert pl.read_parquet(path).drop("group").to_dicts() == mentions
    assert "2 of 10 mentions" in run_report("--mentions", "--limit", 2).stderr


def test_untagged_features_can_be_left_out(cli, get_themes):
    assert list(get_themes("--tags-only")) == ["delivery", "food"]
    cli("tags", "noise", "spring", 2)
    assert "dostavljač" not in get_themes()


def test_quotes_are_the_clauses_as_typed(get_themes):
    delivery = get_themes()["delivery"]
    assert delivery["positive_quotes"] == ["dostava brza"]
    assert sorted(delivery["negative_quotes"]) == ["Dostava kasni", "ali dostava kasni."]


@pytest.mark.parametrize(
    ("text", "side"),
    [
        ("Pizza fina, pizza odlična", "positive"),
        ("Hrana je hladna i bezukusna", "negative"),
        ("Pizza je stigla, užas", "neutral"),
        ("Pizza, užas", "negative"),
        ("Pizza, naravno, je fina", "positive"),
        ("Fina juha, kruh i pizza", "positive"),
        ("Fina juha, pizza", "neutral"),
        ("Pizza je stigla, ali dostava kasni", "neutral"),
        ("pizza xa xb xc", "unread"),
    ],
)
def test_a_review_takes_one_side_on_a_theme(run_report, write_csv, text, side):
    records = run_report("--file", write_csv([text]), "--theme", "food", "--json").json
    assert [(record["text"], record["side"]) for record in records] == [(text, side)]


def test_every_number_leads_to_as_many_reviews(run_report, get_themes):
    food = get_themes()["food"]
    for side in ("positive", "negative", "neutral", "unread"):
        assert len(run_report("--theme", "food", "--side", side, "--json").json) == food[f"{side}_reviews"]
    hidden = run_report("--theme", "DELIV", "--side", "hidden", "--json").json
    assert sorted((record["line"], record["label"]) for record in hidden) == [(2, "4"), (3, "5")]
    assert all(record["text"][record["start"] : record["end"]] == record["clause"] for record in hidden)


def test_reviews_with_no_theme_are_counted_and_can_be_read(run_report, get_themes):
    assert get_themes()["food"]["no_theme_reviews"] == 2
    assert [record["line"] for record in run_report("--unmatched", "--json").json] == [8, 11]
    output = run_report("--unmatched", "--limit", 1)
    assert "Hvala vam" in output.stdout and "dlaka" not in output.stdout and "1 of 2 reviews" in output.stderr
    overview = run_report().stdout
    assert "No theme: 2 reviews" in overview and "no text: 1 row" in overview


def test_every_watched_hit_is_listed_above_the_ranking(cli, run_report, get_themes, write_csv):
    cli("features", "define", "spring", "hair", "dlaka", "--watch")
    assert [(hit["line"], hit["label"]) for hit in get_themes()["hair"]["hits"]] == [(11, "5")]
    path = write_csv([f"Fina, samo dlake broj {number}." for number in range(45)] + ["Hrana je fina"])
    header = run_report("--file", path).stdout.partition("Main complaints")[0]
    assert all(f"broj {number}." in header for number in range(45))


def test_a_watched_theme_with_no_hit_says_so(cli, run_report):
    cli("features", "define", "spring", "glass", "staklo", "--watch")
    assert "Watched: glass, 0 reviews" in run_report().stdout


def test_row_numbers_hold_across_chunks(run_report, write_csv):
    rows = [f"Hrana je fina {number}" for number in range(40_000)] + ["Dostava kasni"]
    records = run_report("--file", write_csv(rows), "--theme", "delivery", "--json").json
    assert [(record["line"], record["text"]) for record in records] == [(40_002, "Dostava kasni")]


def test_real_models_on_the_example(cli, example_path):
    cli("train", "doc2feat", example_path)
    cli("features", "define", 1, "late", "kasni", "čekali")
    records = {record["theme"]: record for record in cli("report", 1, "--by", "month", "--json").json}
    assert records["late"]["negative"] > 0.6
    for record in records.values():
        assert sum(group["reviews"] for group in record["groups"]) == record["reviews"]
    cli("tags", "add", 1, 0, "first")
    alone, among_all = (
        [
            (record["theme"], record["reviews"], record["negative"])
            for record in records.json
            if record["tagged"]
        ]
        for records in (cli("report", 1, "--tags-only", "--json"), cli("report", 1, "--json"))
    )
    assert len(alone) == 2 and alone == among_all


@pytest.mark.parametrize(
    "text",
    [
        "Hrana je fina :) dostava kasni",
        "Hrana je fina 😀 dostava kasni",
        "Hrana je fina (dostava kasni)",
        "Hrana je fina samo što dostava kasni",
        "Hrana je fina i dostava kasni sat vremena",
    ],
)
def test_clauses_split_without_a_comma(get_themes, write_csv, text):
    records = get_themes("--file", write_csv([text]))
    assert (records["food"]["positive"], records["delivery"]["negative"]) == (1, 1)


def test_a_clause_does_not_reach_into_the_next_review(get_themes, write_csv):
    records = get_themes("--file", write_csv(["Hrana je fina :)", "dostava samo", "malo kasni"]))
    assert (records["food"]["positive"], records["delivery"]["neutral_reviews"]) == (1, 1)


def test_a_feature_that_names_no_subject_is_left_out_until_tagged(cli, runs, write_csv):
    path = write_csv(["Odlična hrana", "Super", "Hladna hrana"])
    cli("train", "listed", path, "--name", "plain", "--set", "lists=odlična super|hladna")
    output = cli("report", "plain", "--sentiment", "signs", "--json")
    assert [(record["theme"], record["no_theme_reviews"]) for record in output.json] == [("hladna", 2)]
    assert "no subject: 1 untagged feature (odlična, super)" in output.stderr
    cli("tags", "add", "plain", 0, "praise")
    assert cli("report", "plain", "--sentiment", "signs", "--json").json[-1]["theme"] == "praise"


def test_a_feature_that_repeats_a_tag_is_not_shown_twice(cli, run_report, get_themes):
    assert "dostavljač  " in run_report().stdout
    cli("features", "define", "spring", "staff", "dostavljač")
    assert [get_themes()[name]["repeats"] for name in ("dostavljač", "staff")] == ["staff", None]
    assert "dostavljač  " not in run_report().stdout
