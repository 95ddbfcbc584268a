import pytest

from mvtui.io.options import ReadOptions
from mvtui.io.table import AmbiguousColumn, open_table, preview_table

TEXTS = ["Hrana je stigla topla i na vrijeme", "Čekali smo sat vremena na juhu", "Sve u svemu sasvim solidno"]
COLUMNS = {
    "text": TEXTS,
    "stars": ["5", "1", "3"],
    "words": ["poz", "neg", "neut"],
    "count": ["1", "2", "3"],
    "date": ["2026-09-01", "2.9.2026.", "2026-09-03 12:00"],
    "name": ["Ana Anić", "Ivo Ivić", "Mia Mijić"],
    "code": ["r1", "r2", "r3"],
}


@pytest.fixture
def write_columns(write_file):
    def write(**kinds):
        rows = [list(kinds), *zip(*(COLUMNS[kind] for kind in kinds.values()), strict=True)]
        return write_file("".join(",".join(row) + "\n" for row in rows))

    return write


@pytest.mark.parametrize(
    ("kinds", "text", "label"),
    [
        ({"ReviewID": "count", "ReviewText": "text", "star_rating": "stars"}, "ReviewText", "star_rating"),
        ({"autor": "name", "kada": "date", "zapis": "text", "y": "words"}, "zapis", "y"),
        ({"review": "code", "opis": "text", "Ocjena": "stars", "likes": "stars"}, "opis", "Ocjena"),
        ({"n": "count", "rater": "stars", "text": "text", "y": "stars"}, "text", "y"),
        ({"id": "stars", "text": "text", "datum": "date", "rater": "stars"}, "text", None),
        ({"opis": "text", "recenzija": "text"}, "recenzija", None),
    ],
)
def test_columns_are_found(write_columns, kinds, text, label):
    result = open_table(write_columns(**kinds))
    assert (result.text_column, result.label_column) == (text, label)


def test_a_text_column_without_a_usual_name_is_announced(write_columns, notes):
    open_table(write_columns(tekst="text", ocjena="stars"))
    assert notes == []
    open_table(write_columns(poslovnica="name", ocjena="stars"))
    assert "taking 'poslovnica' as the text" in notes[0]


def test_an_id_date_or_rater_is_never_the_label(write_columns):
    with pytest.raises(AmbiguousColumn, match="label="):
        open_table(write_columns(id="stars", text="text", datum="date", rater="stars"), labels="required")


def test_a_guessed_label_column_is_announced(write_columns, notes):
    open_table(write_columns(text="text", y="stars"))
    assert "taking 'y' as the label" in notes[0]


def test_two_label_columns_matter_only_where_labels_do(write_columns, notes):
    path = write_columns(text="text", ocjena="stars", sentiment="words")
    assert open_table(path, labels="ignore").label_column is None
    assert not notes
    assert open_table(path).label_column is None
    assert "label=" in notes[0]
    with pytest.raises(AmbiguousColumn) as error_info:
        open_table(path, labels="required")
    assert (error_info.value.option, error_info.value.candidates) == ("label", ["ocjena", "sentiment"])
    for choice in ("Sentiment", "3"):
        assert open_table(path, ReadOptions(label=choice), "required").label_column == "sentiment"


def test_two_text_columns_need_a_choice_but_can_be_previewed(write_columns):
    path = write_columns(zapis="text", opis="text", ocjena="stars")
    with pytest.raises(AmbiguousColumn, match="text=: 'zapis', 'opis'"):
        open_table(path, labels="ignore")
    preview = preview_table(path, row_count=1)
    assert (preview.rows, preview.text_column) == ([[TEXTS[0], TEXTS[0], "5"]], None)
    assert preview.ambiguous.candidates == ["zapis", "opis"]


def test_an_unknown_column_lists_the_real_ones(write_columns):
    with pytest.raises(AmbiguousColumn, match=r"no column 'txt'.*'text', 'label'"):
        open_table(write_columns(text="text", label="stars"), ReadOptions(text="txt"))


def test_repeated_and_missing_names_lose_no_column(write_file):
    assert open_table(write_file("text,x,x,,*,^a$\na,b,c,d,e,f\n")).columns == [
        "text",
        "x",
        "x_3",
        "column_4",
        "*",
        "^a$",
    ]
