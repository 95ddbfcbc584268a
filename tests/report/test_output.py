"""Files, the terminal, the Python API and bad input."""

import csv
import re
import zipfile
from html.parser import HTMLParser
from pathlib import Path

import polars as pl
import pytest
from python_calamine import CalamineWorkbook

from mvtui.api.reports import report
from mvtui.api.sentiment import load
from mvtui.errors import MvtuiError
from mvtui.views.report import messages
from mvtui.views.report.localization import load_locale

SCRIPT = "<script>alert(1)</script>"
FORMULA, MARKUP = "=1+1 dlaka fina", f"{SCRIPT} [/b] \x1b[2J dlaka"


@pytest.fixture
def run_unsafe_report(cli, run_report, write_csv):
    """The report on reviews, tags and groups that look like formulas and markup."""
    cli("features", "define", "spring", "=1+1", "dlaka", "--watch")
    cli("tags", "rename", "spring", "food", SCRIPT)
    rows = [(FORMULA, 5, "=1+1"), (MARKUP, 1, SCRIPT), ("Hrana fina", 5, "[/b]"), (f"$title {SCRIPT}", 3, "")]
    return lambda *arguments: run_report("--file", write_csv(rows), "--by", "poslovnica", *arguments)


class ParsedPage(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.ids, self.text = set(), [], set(), ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("href", "src")]
        self.ids |= {value for name, value in attributes if name == "id"}

    def handle_data(self, data):
        self.text += data


def test_the_page_is_self_contained_and_text_stays_text(run_unsafe_report, tmp_path):
    run_unsafe_report("--out", out := tmp_path / "report.html")
    page = ParsedPage(out)
    assert "svg" in page.tags and not page.tags & {"script", "link", "img", "iframe"}
    assert page.links and set(page.links) <= {f"#{name}" for name in page.ids}
    assert FORMULA in page.text and f"$title {SCRIPT}" in page.text and "\x1b" not in page.text
    assert page.text.index("=1+1: 2 recenzije") < page.text.index("Glavne pritužbe")


def test_the_page_is_in_the_language_of_the_reviews(cli, run_report, write_csv, tmp_path):
    run_report("--out", croatian := tmp_path / "hr.html")
    assert "Što prvo popraviti: delivery" in ParsedPage(croatian).text
    path = write_csv(["The pizza was awful", "We think that the pizza is terrible"])
    cli("report", "spring", "--file", path, "--out", english := tmp_path / "en.html")
    assert "Fix first: food" in ParsedPage(english).text


def test_every_message_of_the_page_has_a_translation():
    directory = Path(messages.__file__).parent
    sources = [
        path.read_text("utf-8") for path in (*directory.glob("templates/*.jinja"), directory / "messages.py")
    ]
    used = {
        text
        for source in sources
        for text in re.findall(r'(?:\b_|translate|add_note)\(\s*"([^"]+)"[,)]', source)
    }
    translations = load_locale("hr").messages
    assert len(used) > 40 and used - translations.keys() == set() and messages.LEGEND in translations
    for english, croatian in translations.items():
        assert set(re.findall(r"{\w+}", croatian)) <= set(re.findall(r"{\w+}", english))


def test_croatian_plurals_and_separators():
    counts = [load_locale("hr").format_count(count, "row") for count in (1, 3, 12, 21, 1204, 5)]
    assert counts == ["1 redak", "3 retka", "12 redaka", "21 redak", "1.204 retka", "5 redaka"]


def test_a_page_with_200_groups_is_under_3_megabytes(cli, example_path, write_csv, tmp_path):
    cli("train", "doc2feat", example_path, "--name", "example")
    texts = pl.read_csv(example_path)["tekst"].to_list() * 20
    path = write_csv(
        [(text, 5 - index % 5, f"p{index % 200}") for index, text in enumerate(texts)], add_ids=True
    )
    cli("report", "example", "--file", path, "--by", "poslovnica", "--out", page := tmp_path / "report.html")
    assert "p199" in ParsedPage(page).text and page.stat().st_size < 3_000_000


def test_a_csv_holds_no_formula(run_unsafe_report, tmp_path):
    run_unsafe_report("--out", out := tmp_path / "report.csv")
    with out.open(encoding="utf-8-sig", newline="") as path:
        rows = list(csv.DictReader(path))
    assert not any(cell.startswith("=") for row in rows for cell in row.values())
    assert [row["kind"] for row in rows[:3]] == ["watched", "watched", "theme"]
    assert {row["text"] for row in rows[:2]} == {f"'{FORMULA}", MARKUP}


def test_a_workbook_has_three_sheets_and_no_formula(run_unsafe_report, tmp_path):
    run_unsafe_report("--out", out := tmp_path / "report.xlsx")
    with zipfile.ZipFile(out) as archive:
        assert not any(
            re.search(rb"<f[ >]", archive.read(f"xl/worksheets/sheet{number}.xml")) for number in (1, 2, 3)
        )
    workbook = CalamineWorkbook.from_path(out)
    assert workbook.sheet_names == ["Summary", "Groups", "Mentions"]
    summary, groups, mentions = (workbook.get_sheet_by_index(index).to_python() for index in range(3))
    assert FORMULA in [row[-1] for row in summary]
    assert {row[0] for row in groups} == {"group", "=1+1", SCRIPT, "[/b]", "(blank)"}
    assert mentions[0][:6] == ["row", "theme", "category", "side", "score", "clause"] and len(mentions) == 4


def test_the_terminal_shows_markup_as_text(run_unsafe_report):
    output = run_unsafe_report().stdout
    assert f"{SCRIPT} [/b] \\x1b[2J dlaka" in output and "\x1b" not in output


def test_the_table_has_the_numbers_of_the_json(run_report, get_themes, tmp_path):
    run_report("--out", out := tmp_path / "report.parquet")
    keys = ["theme", "reviews", "positive", "negative", "effect", "mean_stars"]
    assert pl.read_parquet(out)[keys].rows() == [
        tuple(map(record.get, keys)) for record in get_themes().values()
    ]


def test_reviews_are_written_with_their_own_columns(run_report, tmp_path):
    run_report("--theme", "food", "--side", "negative", "--out", out := tmp_path / "cold.csv")
    assert pl.read_csv(out).rows() == [
        ("Hrana je hladna, dostava brza", 2, "Trnje", 5, "negative", "Hrana je hladna")
    ]


def test_a_file_without_any_theme(run_report, write_csv, tmp_path):
    path = write_csv([("Hvala", 5, "a"), ("!!!", 1, "b")])
    assert "No theme: 2 reviews (100%)" in run_report("--file", path, "--by", "poslovnica").stdout
    run_report("--file", path, "--by", "poslovnica", "--out", out := tmp_path / "report.html")
    assert "Hvala" in ParsedPage(out).text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--by", "grad"], "poslovnica"),
        (["--theme", "drinks"], "food"),
        (["--theme", "food", "--unmatched"], "either"),
        (["--mentions", "--emerging"], "either"),
        (["--mentions", "--out", "mentions.html"], ".csv"),
        (["--emerging"], "no date column"),
        (["--by", "poslovnica:week"], "no dates"),
        (["--side", "negative"], "--theme"),
        (["--group", "Centar"], "--by"),
        (["--by", "poslovnica", "--group", "Split"], "Trnje"),
        (["--file", "missing.csv"], "missing.csv"),
        (["--text", "tekst"], "--file"),
        (["--out", "report.pdf"], ".html"),
        (["--lang", "en"], "one of the two"),
    ],
)
def test_an_invalid_argument_names_the_remedy(run_report, arguments, message):
    result = run_report(*arguments, ok=False)
    assert message in result.stderr and not result.stdout


def test_runs_of_the_wrong_kind_are_refused(cli, runs):
    assert "signs" in cli("report", "signs", ok=False).stderr
    assert "spring" in cli("report", "spring", "--sentiment", "spring", ok=False).stderr


def test_unusable_files_are_refused(run_report, write_csv):
    assert (
        "new.csv" in run_report("--file", write_csv([("", 1), (" ", 2)]), "--text", "tekst", ok=False).stderr
    )
    path = write_csv([("Hrana je fina", 5, f"p{number}") for number in range(300)])
    assert "more than 200" in run_report("--file", path, "--by", "poslovnica", ok=False).stderr


def test_nothing_is_replaced_without_force(run_report, write_csv, tmp_path):
    (out := tmp_path / "report.html").write_text("mine")
    assert "--force" in run_report("--out", out, ok=False).stderr and out.read_text() == "mine"
    run_report("--out", out, "--force")
    assert "food" in ParsedPage(out).text
    path = write_csv(["Hrana je fina"])
    assert "is the input" in run_report("--file", path, "--out", path, "--force", ok=False).stderr


def test_the_api_gives_what_the_command_gives(run_report, tmp_path):
    findings = report("spring", sentiment="signs", by="poslovnica")
    assert findings.records() == run_report("--by", "poslovnica", "--json").json
    assert findings.themes[0].theme == findings.table()["theme"][0] == "delivery"
    assert findings.reviews("delivery", "negative", group="Trnje")["tekst"].to_list() == ["Dostava kasni"]
    assert findings.mentions().to_dicts() == run_report("--by", "poslovnica", "--mentions", "--json").json
    assert [(item.theme.theme, item.count) for item in findings.highlights()] == [
        ("delivery", 3),
        ("food", 1),
    ]
    assert findings.reviews(None)["line"].to_list() == [8, 11]
    findings.write(out := tmp_path / "report.html")
    with pytest.raises(MvtuiError, match="already exists"):
        findings.write(out)


def test_the_api_takes_paths_lists_and_frames(runs, write_csv):
    texts, model = ["Dostava kasni", "Hrana je fina", "Dostava brza"], load("signs")
    for data in (write_csv(texts), str(write_csv(texts)), texts, pl.DataFrame({"review": texts})):
        findings = report("spring", data, sentiment=model, tags_only=True)
        assert [(record.theme, record.review_count, record.negative.count) for record in findings.themes] == [
            ("delivery", 2, 1),
            ("food", 1, 0),
        ]
