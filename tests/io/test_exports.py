"""Exports of review and survey sites, recognized by their shape."""

import json
import zipfile

import openpyxl
import pytest

from mvtui.errors import MvtuiError
from mvtui.io.options import ReadOptions
from mvtui.io.table import open_table
from mvtui.io.text_parts import find_side_spans
from mvtui.workflows.datasets.loading import load_dataset
from mvtui.workflows.datasets.validation import validate_table

BODY = "".join(f"recenzija broj {row} je ovdje,{row % 5 + 1},2026-09-{row + 1:02}\n" for row in range(12))
HEADER = "tekst,ocjena,datum\n"


@pytest.mark.parametrize(
    ("name", "row_count", "usable_count", "text_columns", "label_column"),
    [
        ("takeout-reviews.json", 12, 11, ["comment"], "starRating"),
        ("wrapped-one-line.json", 12, 11, ["comment"], "starRating"),
        ("takeout.zip", 12, 11, ["comment"], "starRating"),
        ("star-words.json", 12, 11, ["comment"], "starRating"),
        ("booking-two-columns.csv", 12, 12, ["Negative_Review", "Positive_Review"], "Reviewer_Score"),
        ("title-and-body.csv", 6, 6, ["title", "review"], "rating"),
        ("qualtrics.csv", 12, 12, ["Q2"], "Q1"),
        (
            "surveymonkey.csv",
            12,
            12,
            ["Zašto ste dali tu ocjenu?"],
            "Koliko je vjerojatno da biste nas preporučili?",
        ),
        ("google-forms.csv", 12, 12, ["Vaš komentar"], "Koliko ste zadovoljni uslugom?"),
        ("outscraper.csv", 12, 12, ["review_text"], "review_rating"),
        ("play-scraper.csv", 12, 12, ["content"], "score"),
        ("play-console.csv", 12, 9, ["Review Title", "Review Text"], "Star Rating"),
        ("totals-row.csv", 20, 20, ["tekst"], "ocjena"),
        ("semicolon-in-header.csv", 20, 20, ["tekst"], "ocjena"),
        ("lone-column-header.csv", 6, 6, ["Vaše mišljenje"], None),
    ],
)
def test_an_export_needs_no_option(
    cli, cases_directory, name, row_count, usable_count, text_columns, label_column
):
    path = cases_directory / name
    (result,) = cli("data", "check", path, "--json").json
    actual = [result[key] for key in ("rows", "usable", "text_columns", "label_column", "problem")]
    assert actual == [row_count, usable_count, text_columns, label_column, None]
    texts = load_dataset([path], labelled=False).whole().texts
    assert not any("Poštovani" in text for text in texts)
    assert len(cli("predict", "--file", path, "--json").json) == row_count


def test_check_says_what_it_recognised(cli, cases_directory):
    output = " ".join(cli("data", "check", cases_directory / "takeout.zip").stdout.split())
    for expected in ("2 of 3 files", "under the key 'reviews'", "owner's reply", "2026-09-03 to 2026-10-25"):
        assert expected in output


def test_the_pages_of_an_archive_or_a_directory_are_one_table(cases_directory, tmp_path, read_rows):
    with zipfile.ZipFile(cases_directory / "takeout.zip") as archive:
        archive.extractall(tmp_path)
    (tmp_path / "Takeout" / "reviews-page10.json").write_text("{}")
    expected = read_rows(cases_directory / "takeout-reviews.json")
    assert expected[:2] == [
        ("Juha je bila hladna i preslana.", "1"),
        ("Konobar je jako ljubazan, a hrana odlična.", "5"),
    ]
    assert read_rows(cases_directory / "takeout.zip") == read_rows(tmp_path / "Takeout") == expected


def test_pages_are_in_natural_order_and_may_lack_a_column(write_file, tmp_path, read_rows):
    for page, record in {
        10: {"comment": "treća", "stars": 1},
        2: {"stars": 5},
        1: {"comment": "prva", "stars": 5},
    }.items():
        write_file(json.dumps({"reviews": [record]}), f"export/reviews-{page}.json")
    assert read_rows(tmp_path / "export") == [("prva", "5"), ("", "5"), ("treća", "1")]


def test_only_the_original_of_a_translated_review_is_read(cases_directory, read_rows):
    texts = [text for text, _ in read_rows(cases_directory / "translated-by-google.csv")]
    assert texts == [text for text, _ in read_rows(cases_directory / "dates-epoch.csv")]
    assert read_rows(["(Translated by Google) Fine", "Dobro (original)"]) == [
        ("Fine", None),
        ("Dobro (original)", None),
    ]


def get_sides(chunk):
    spans = find_side_spans(chunk.frame, chunk.batch.texts)
    sides = [[] for _ in chunk.batch.texts]
    for row, start, end, sign in zip(*spans, strict=True):
        sides[row].append((chunk.batch.texts[row][start:end], sign))
    return sides


def test_pros_and_cons_are_one_review_with_a_side_each(cases_directory):
    (chunk,) = load_dataset([cases_directory / "booking-two-columns.csv"], labelled=False).iter_chunks()
    texts, sides = chunk.batch.texts, get_sides(chunk)
    assert (texts[0], texts[1]) == ("Great location and friendly staff", "The room was dirty and noisy")
    assert (texts[5], sides[5]) == ("Location.\nBreakfast", [("Location", 1), ("Breakfast", -1)])
    assert sides[9] == [("Quiet room and a good view", 1)]


def test_sides_are_located_after_a_title_and_in_equal_cells(write_file):
    path = write_file(
        "Naslov;Nedostaci;Prednosti\nDoručak;Doručak;Doručak!\nLijep hotel;Ništa.;Bazen i plaža\n"
    )
    (chunk,) = load_dataset([path], labelled=False).iter_chunks()
    assert chunk.batch.texts == ["Doručak.\nDoručak!\nDoručak", "Lijep hotel.\nBazen i plaža"]
    assert get_sides(chunk) == [[("Doručak!", 1), ("Doručak", -1)], [("Bazen i plaža", 1)]]


def test_a_title_is_part_of_the_review(cli, cases_directory):
    results = cli("predict", "--file", cases_directory / "title-and-body.csv", "--json").json
    assert [result["polarity"] for result in results] == ["negative", "positive"] * 3


def test_a_title_that_names_the_place_or_repeats_the_review_is_left_out(write_file, read_rows):
    rows = "".join(f"Konoba {row // 3},jelo broj {row} je fino\n" for row in range(9))
    assert read_rows(write_file("title,text\n" + rows))[0] == ("jelo broj 0 je fino", None)
    assert read_rows(write_file("title,text\nJuha je…,Juha je hladna\n")) == [("Juha je hladna", None)]


def test_text_may_be_given_several_times(cli, write_file):
    path = write_file("a,b,c\nprvi dio,drugi dio,treći dio\n")
    (checked,) = cli("data", "check", path, "--text", "c", "--text", "A", "--json").json
    assert checked["text_columns"] == ["c", "a"]
    assert load_dataset([path], ReadOptions(text=("c", "a")), labelled=False).whole().texts == [
        "treći dio.\nprvi dio"
    ]


def test_the_open_answers_of_a_survey_are_joined_but_not_its_choices(write_file, read_rows):
    header = "Gdje ste čuli za nas?,Što vam se svidjelo?,Što bismo mogli popraviti?\n"
    rows = "".join(
        f"od prijatelja ili obitelji,jelo {row} je fino,stol {row} je prljav\n" for row in range(4)
    )
    assert read_rows(write_file(header + rows))[0] == ("jelo 0 je fino.\nstol 0 je prljav", None)


@pytest.mark.parametrize(
    "reply_name", ["owner_answer", "Odgovor vlasnika", "Management Response", "response"]
)
def test_a_reply_is_never_the_review(write_file, reply_name):
    path = write_file(f"{reply_name},comment\nHvala vam na lijepim riječima i vidimo se,Fino\n")
    assert open_table(path).text_columns == ["comment"]


@pytest.mark.parametrize(
    ("content", "description"),
    [
        (HEADER + BODY + "Ukupno,3.4,\n", "a totals row"),
        (HEADER + BODY + ",,\nTOTAL:,36,\nAverage,3,\n", "a totals row"),
        (HEADER + BODY + "Ukupno recenzija: 12,,\nIzvezeno 5.10.2026.,,\n", "an export's timestamp"),
        (HEADER + ",(1-5),yyyy-mm-dd\n" + BODY, "a row of units"),
        (HEADER + ",-,\n" + BODY, "a row of units"),
        (HEADER + "Vaš dojam,Ocijenite nas,Dan posjeta\n" + BODY, "an extra header row"),
        ("```csv\n" + HEADER + BODY + "```\n", "a Markdown fence"),
        ((HEADER + "---,---,---\n" + BODY).replace(",", "|"), "a rule"),
        (HEADER + BODY.replace("recenzija broj 5", HEADER + "recenzija broj 5"), "a repeated header"),
    ],
)
def test_rows_that_are_not_reviews_are_reported_and_ignored(
    write_file, read_rows, notes, content, description
):
    assert read_rows(write_file(content)) == read_rows(write_file(HEADER + BODY, "clean.csv"))
    assert any("ignored" in note and description in note for note in notes)


@pytest.mark.parametrize(
    "content",
    [
        HEADER + BODY + "Average,3,2026-09-30\n",
        HEADER + BODY + "Total disaster,1,\n",
        HEADER + "prva recenzija,abc,\n" + BODY,
        HEADER + "prva recenzija,N/A,?\n" + BODY,
        HEADER + "(bez komentara),4,\n" + BODY,
    ],
)
def test_an_odd_first_or_last_review_is_kept(write_file, read_rows, content):
    assert len(read_rows(write_file(content))) == 13


def test_a_workbook_loses_its_subheader_and_totals(tmp_path):
    workbook = openpyxl.Workbook()
    rows = [[100 + row, f"recenzija broj {row} je ovdje", row % 5 + 1, "da"] for row in range(8)]
    header = [["ID", "Komentar", "Ocjena", None], [None, "Open-Ended Response", "Response", "Parking"]]
    for row in (*header, *rows, [None, "Prosjek", 2.6, None]):
        workbook.active.append(row)
    workbook.save(tmp_path / "a.xlsx")
    result = validate_table(tmp_path / "a.xlsx")
    assert (result.row_count, result.columns[-1], list(result.label_counts)) == (
        8,
        "Ocjena: Parking",
        list("12345"),
    )


@pytest.mark.parametrize("header", ["Što mislite o nama?", "Your feedback", "Any other comments?"])
def test_the_header_of_a_single_column_is_no_review(write_file, read_rows, header):
    assert read_rows(write_file(f"{header}\ndobro\nloše\n")) == [("dobro", None), ("loše", None)]


@pytest.mark.parametrize(("first_line", "row_count"), [("Dojmovi s ljetovanja", 3), ("Brza dostava", 4)])
def test_a_heading_above_sentences_is_told_from_a_short_review(write_file, read_rows, first_line, row_count):
    assert len(read_rows(write_file(first_line + "\nOvo je jedna cijela rečenica." * 3))) == row_count


def test_questions_about_likes_and_dislikes_are_pros_and_cons(write_file):
    path = write_file("Što vam se nije svidjelo?,Što vam se svidjelo?\nParking,Bazen\nNišta,Plaža\n")
    (chunk,) = load_dataset([path], labelled=False).iter_chunks()
    assert get_sides(chunk) == [[("Bazen", 1), ("Parking", -1)], [("Plaža", 1)]]


def test_a_reply_is_recognized_by_its_salutation(write_file):
    path = write_file("zapis;odgovor\njuha je bila hladna;Poštovani, žao nam je\n")
    assert open_table(path).text_columns == ["zapis"]


def test_a_markdown_table_is_read(write_file, read_rows):
    rows = read_rows(write_file("| tekst | ocjena |\n|---|---|\n| dobro | 5 |\n| loše | 1 |\n", "a.md"))
    assert [(text.strip(), label) for text, label in rows] == [("dobro", "5"), ("loše", "1")]


def test_a_file_without_usable_rows_has_a_problem(write_file):
    assert "no text" in validate_table(write_file("text,label\n,1\n,5\n")).problem


def test_an_archive_of_other_files_is_refused(tmp_path, read_rows):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("a.png", "x")
        archive.writestr("b.png", "x")
    with pytest.raises(MvtuiError, match="holds no table"):
        read_rows(tmp_path / "a.zip")
