"""`--file`, `--by` and `--emerging`, and the significance of their differences."""

from datetime import date, datetime

import polars as pl
import pytest

LATE, FINE = "Dostava kasni", "Hrana je fina"


def get_group_sizes(records):
    return [(group["group"], group["total_reviews"]) for group in records["food"]["groups"]]


def test_a_new_file_is_compared_with_the_run(run_report, get_themes, write_csv):
    path = write_csv([LATE] * 60, add_ids=True)
    delivery = get_themes("--file", path)["delivery"]
    assert (delivery["complaints_before"], delivery["complaints_now"]) == (0.3333, 1)
    assert delivery["complaints_change_clear"] and delivery["mean_stars"] is None
    assert any(
        "33.3% → 100.0%" in line and "worse" in line for line in run_report("--file", path).stdout.split("\n")
    )


def test_a_small_change_is_marked(run_report, get_themes, write_csv):
    path = write_csv([LATE, FINE])
    assert get_themes("--file", path)["delivery"]["complaints_change_clear"] is False
    output = run_report("--file", path).stdout
    assert any("33.3% → 50.0%" in line and "too small to trust" in line for line in output.split("\n"))
    assert "worse" not in output


def test_reviews_can_come_from_stdin(run_report):
    records = run_report("--file", "-", "--json", stdin=f"tekst\n{LATE}\n{FINE}\n").json
    assert (records[0]["theme"], records[0]["reviews"]) == ("delivery", 1)


def test_a_branch_is_one_group_however_it_is_typed(run_report, get_themes):
    assert get_group_sizes(get_themes("--by", "Poslovnica")) == [("Centar", 4), ("Trnje", 4), ("(blank)", 1)]
    records = run_report("--by", "poslovnica", "--group", "trnje", "--theme", "delivery", "--json").json
    assert sorted(record["line"] for record in records) == [4, 5]


def test_a_branch_is_compared_with_the_rest(run_report, get_themes, write_csv):
    path = write_csv(
        [(LATE, 1, "Trnje")] * 30 + [(FINE, 5, "Centar")] * 30 + [(FINE, 5, "Jarun")], add_ids=True
    )
    centar, jarun, trnje = get_themes("--file", path, "--by", "poslovnica")["delivery"]["groups"]
    assert (trnje["complaints_now"], trnje["complaints_before"]) == (1, 0)
    assert [group["complaints_change_clear"] for group in (centar, jarun, trnje)] == [True, False, True]
    assert "Trnje: 30 reviews" in run_report("--file", path, "--by", "poslovnica", "--group", "Trnje").stdout


def test_a_month_is_compared_with_the_earlier_months(get_themes, write_csv):
    rows = [(FINE, "5.12.2026.")] * 30 + [(LATE, "5.1.2027.")] * 30 + [(LATE, "5.2.2027.")] * 30
    groups = get_themes("--file", write_csv(rows, ("tekst", "datum"), add_ids=True), "--by", "mjesec")[
        "delivery"
    ]["groups"]
    assert [
        (record["group"], record.get("against"), record.get("complaints_change_clear")) for record in groups
    ] == [
        ("2026-12", None, None),
        ("2027-01", "2026-12", True),
        ("2027-02", "2026-12 – 2027-01", True),
    ]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (
            [
                *("5.1.2027.", "05.01.2027", "5. 1. 2027.", "5.1.27.", "5.1.2027. 14:30", "5/1/2027"),
                *("2027-01-05", "2027-01-31T23:30:00+01:00", "2027/01/05", "2027-01", "46392", "46392,5"),
            ],
            [("2027-01", 12)],
        ),
        (
            ["5. siječnja 2027.", "5. januar 2027", "Jan 5, 2027", "veljača 2027", "2/2027"],
            [("2027-01", 3), ("2027-02", 2)],
        ),
        (["46392", "46423"], [("2027-01", 1), ("2027-02", 1)]),
        (["1/5/2027", "1/25/2027"], [("2027-01", 2)]),
        (
            ["5.1.2027.", "6.1.2027.", "7.1.2027.", "31.2.2027.", "jučer", ""],
            [("2027-01", 3), ("(unreadable date)", 2), ("(blank)", 1)],
        ),
    ],
)
def test_dates_become_months(get_themes, write_csv, cells, expected):
    path = write_csv([(FINE, cell) for cell in cells], ("tekst", "datum"))
    assert get_group_sizes(get_themes("--file", path, "--by", "datum")) == expected


@pytest.mark.parametrize("suffix", ["xlsx", "parquet"])
@pytest.mark.parametrize("kind", [date, datetime])
def test_typed_dates_become_months(get_themes, tmp_path, suffix, kind):
    frame = pl.DataFrame({"tekst": [FINE, LATE], "kada": [kind(2027, 1, 5), kind(2027, 2, 1)]})
    (frame.write_excel if suffix == "xlsx" else frame.write_parquet)(path := tmp_path / f"dated.{suffix}")
    assert get_group_sizes(get_themes("--file", path, "--by", "kada")) == [("2027-01", 1), ("2027-02", 1)]


def test_postcodes_are_not_dates(get_themes, write_csv):
    path = write_csv([(FINE, 5, "51000"), (LATE, 1, "31000")], ("tekst", "ocjena", "pošta"))
    assert get_group_sizes(get_themes("--file", path, "--by", "posta")) == [("31000", 1), ("51000", 1)]


def test_numbers_are_grouped_into_bands(get_themes, write_csv):
    path = write_csv([(FINE, age) for age in (*range(18, 78), 99, "", "n/a")], ("tekst", "dob"))
    bands = [
        "18–19",
        *(f"{decade}0–{decade}9" for decade in range(2, 7)),
        "70–99",
        "(not a number)",
        "(blank)",
    ]
    assert get_group_sizes(get_themes("--file", path, "--by", "dob")) == list(
        zip(bands, [2, 10, 10, 10, 10, 10, 9, 1, 1], strict=True)
    )
    assert len(get_group_sizes(get_themes("--file", path, "--by", "dob:value"))) == 63


def test_identifiers_are_not_grouped_into_bands(get_themes, write_csv):
    path = write_csv([(FINE, number) for number in range(100, 130)], ("tekst", "store_id"))
    assert len(get_group_sizes(get_themes("--file", path, "--by", "store_id"))) == 30


@pytest.mark.parametrize(
    ("by", "expected"),
    [
        ("week", [("2026-W53", 2), ("2027-W01", 1), ("2027-W14", 1)]),
        ("datum:quarter", [("2026-Q4", 1), ("2027-Q1", 2), ("2027-Q2", 1)]),
    ],
)
def test_weeks_and_quarters(get_themes, write_csv, by, expected):
    path = write_csv(
        [(FINE, day) for day in ("2026-12-31", "2027-01-03", "2027-01-04", "2027-04-05")], ("tekst", "datum")
    )
    assert get_group_sizes(get_themes("--file", path, "--by", by)) == expected


def test_a_version_is_not_a_date(get_themes, write_csv):
    rows = [
        (FINE, version, f"2026-{month:02}-13 10:15:00")
        for version in ("4.1.12", "4.2.10")
        for month in (9, 10)
    ]
    path = write_csv(rows, ("content", "appVersion", "at"))
    assert get_group_sizes(get_themes("--file", path, "--by", "appVersion")) == [("4.1.12", 2), ("4.2.10", 2)]
    assert get_group_sizes(get_themes("--file", path, "--by", "month")) == [("2026-09", 2), ("2026-10", 2)]


def test_several_files_are_one_source(get_themes, write_csv):
    first, second = write_csv([LATE, FINE], name="a.csv"), write_csv(["Dostava je brza"], name="b.csv")
    assert get_themes("--file", first, "--file", second)["delivery"]["reviews"] == 2


def build_months(complaint_counts, size=100):
    """Return distinct rows of `size` reviews a month, of which `complaint_counts` complain of delivery."""
    return [
        (LATE if index < count else FINE, f"2026-{month:02}-15", f"r{month}-{index}")
        for month, count in enumerate(complaint_counts, 1)
        for index in range(size)
    ]


@pytest.mark.parametrize("repeated", [slice(None), slice(100, 114)])
def test_exact_repeats_do_not_make_a_change_significant(get_themes, write_csv, repeated):
    def is_significant(rows):
        path = write_csv(rows, ("tekst", "datum", "id"))
        return get_themes("--file", path, "--by", "month")["delivery"]["groups"][1]["complaints_change_clear"]

    rows = build_months([6, 14])
    assert not is_significant(rows) and not is_significant(rows + rows[repeated] * 4)
    assert is_significant(build_months([30, 70], size=500))


def test_identical_short_texts_still_count_as_reviews(get_themes, write_csv):
    assert get_themes("--file", write_csv([FINE, LATE, FINE]))["food"]["reviews"] == 2


def test_the_latest_month_leads_the_report_with_a_heatmap(run_report, train_features, write_csv):
    rows = [*build_months([3, 4, 2, 3, 20]), (FINE, "2026-06-01", "last")]
    train_features(write_csv(rows, ("tekst", "datum", "id")), "months")
    output = run_report("--by", "month", run="months").stdout
    top, _, heatmap = output.partition("Complaints by month")
    assert "2026-05 (100 reviews) against 2026-01 – 2026-04 (400)" in top and "3.0% → 20.0%" in top
    assert ["delivery", "3", "4", "2", "3", "↑20", "·", "▂▂▂▂█"] in [
        line.split() for line in heatmap.split("\n")
    ]
    assert "Too few reviews (under 30) for a reliable comparison: 2026-06." in output


def test_a_month_with_too_few_reviews_says_so(run_report, get_themes, write_csv):
    path = write_csv([LATE, FINE])
    assert get_themes("--file", path)["food"]["too_few_reviews"]
    assert "too few reviews" in run_report("--file", path, "--emerging").stderr


NEW_PROBLEM = ["Aplikacija se ruši", "Nova aplikacija se stalno ruši", "U aplikaciji ne mogu platiti"] * 4


@pytest.fixture
def history(runs, train_features, write_csv):
    train_features(write_csv(build_months([5] * 6), ("tekst", "datum", "id"), name="history.csv"), "history")


def test_a_new_problem_is_listed_without_a_theme(run_report, history, write_csv, tmp_path):
    path = write_csv([FINE] * 85 + [LATE] * 5 + NEW_PROBLEM, add_ids=True)
    terms = run_report("--file", path, "--emerging", "--json", run="history").json
    assert [terms[0][key] for key in ("term", "reviews", "reviews_before")] == ["aplikacija", 12, 0]
    assert terms[0]["quote"] in NEW_PROBLEM and {term["subject"] for term in terms} == {"aplikacija"}
    assert (
        "aplikacija 12 (new)"
        in run_report("--file", path, run="history").stdout.partition("Main complaints")[0]
    )
    run_report("--file", path, "--out", page := tmp_path / "report.html", run="history")
    assert "aplikacija" in page.read_text("utf-8").partition("Glavne pritužbe")[0]


def test_nothing_emerges_from_a_usual_month_or_from_repeats(run_report, history, write_csv):
    rows = [(text, f"r{index}") for index, text in enumerate([FINE] * 95 + [LATE] * 5)] + [
        (NEW_PROBLEM[0], "x")
    ] * 12
    result = run_report("--file", write_csv(rows, ("tekst", "id")), "--emerging", "--json", run="history")
    assert result.json == [] and "No word or phrase" in result.stderr


def test_emerging_terms_default_to_the_latest_month(run_report, train_features, write_csv):
    rows = build_months([5] * 4) + [
        (text, "2026-04-20", f"new{index}") for index, text in enumerate(NEW_PROBLEM)
    ]
    train_features(write_csv(rows, ("tekst", "datum", "id")), "months")
    assert run_report("--emerging", "--json", run="months").json[0]["term"] == "aplikacija"
