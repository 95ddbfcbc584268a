import csv
import io

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from mvtui.errors import MvtuiError
from mvtui.io.input_file import open_input_file
from mvtui.io.table import open_table
from mvtui.io.text_file import TextFile

CLEAN = [("loša usluga", "1"), ("dobro, ali skupo", "3"), ("čaša je čista, đak sit", "4.5")]
BODY = "loša usluga;1\ndobro, ali skupo;3\nčaša je čista, đak sit;4,5\n"
TABLE = "tekst;ocjena\n" + BODY


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1250", "iso8859-2"])
def test_any_encoding_reads_as_utf8_does(write_file, read_rows, encoding):
    assert read_rows(write_file(TABLE, encoding=encoding)) == CLEAN


@pytest.mark.parametrize("text", ["loša usluga", "odlično", "ćevapi", "Đuveč je vruć", "čaša"])
def test_a_few_words_of_windows_1250_are_detected(write_file, read_rows, text):
    assert read_rows(write_file(text, "a.txt", "cp1250")) == [(text, None)]


@pytest.mark.parametrize(
    ("text", "encoding"), [("врло добро, храна је топла", "cp1251"), ("it isn’t good – at all", "cp1252")]
)
def test_other_code_pages_are_detected(write_file, read_rows, text, encoding):
    assert read_rows(write_file(text, "a.txt", encoding)) == [(text, None)]


def test_the_only_diacritic_may_come_late(write_file, read_rows):
    assert read_rows(write_file("sve je u redu\n" * 200_000 + "loša čaša\n", encoding="cp1250"))[-1] == (
        "loša čaša",
        None,
    )


@pytest.mark.parametrize(("repeat_count", "line"), [(0, "5"), (999, "3,002")])
def test_damaged_utf8_names_the_line_instead_of_changing_every_letter(
    write_file, read_rows, repeat_count, line
):
    with pytest.raises(MvtuiError, match=rf"Line {line} .* encoding="):
        read_rows(write_file((TABLE + BODY * repeat_count).encode() + b"lo\x9ae;1\n"))


@pytest.mark.parametrize(
    "content",
    [
        BODY,
        "Recenzije\n\n" + TABLE,
        "Izvoz recenzija;\n;\n" + TABLE,
        "Izvezeno;1. 9. 2026.\n\n" + TABLE,
        "Anketa gostiju\n\nŠto mislite o nama?;Od 1 do 5\n" + BODY,
        "sep=;\n" + TABLE,
        TABLE + ";\n;\n\n",
        TABLE.replace("\n", "\r\n"),
        TABLE.replace("\n", "\r"),
        TABLE.replace("\n", "\r\r\n"),
        TABLE.replace("\n", ";;\n"),
        TABLE.replace(";", "\t"),
        TABLE.replace(";", "|"),
        TABLE.rstrip(),
        'tekst, ocjena\nloša usluga, 1\n"dobro, ali skupo", 3\n"čaša je čista, đak sit", "4,5"\n',
        "tekst,ocjena\nloša usluga,1\ndobro, ali skupo,3\nčaša je čista, đak sit,4.5\n",
        "loša usluga,1\ndobro, ali skupo,3\nčaša je čista, đak sit,4.5\n",
        "1,loša usluga\n3,dobro, ali skupo\n4.5,čaša je čista, đak sit\n",
        ",tekst,ocjena\n0,loša usluga,1\n1,dobro, ali skupo,3\n2,čaša je čista, đak sit,4.5\n",
    ],
)
def test_a_table_saved_another_way_has_the_same_rows(write_file, read_rows, content):
    assert read_rows(write_file(content)) == CLEAN


@pytest.mark.parametrize("name", ["a.txt", "a.csv"])
@pytest.mark.parametrize(
    "lines",
    [
        ["dobro, ali skupo"],
        ["Sve super, 10/10"],
        ["Cijena je 4,5"],
        ["dobro,ali skupo", "brzo,toplo i fino", "hladno,kasni"],
        ["dobro, ali skupo", "brzo, toplo i fino", "hladno, kasni"],
        ["Super, sve pohvale", "Odlično, hvala", "Loše, nikad više"],
        ["Brzo, odlično", "Toplo, super", "Hladno, loše"],
        ["Fino; malo skupo", "Toplo; brzo", "Hladno; kasni"],
        ["hrana, usluga, ocjena", "sve je bilo dobro"],
        ["Ocjena 5", "sve je bilo dobro"],
        ["dobro", "", "NA", "null", "None"],
        ['"Najbolja pizza', 'rekli su "odmah", pa ništa', "(1 zvjezdica) loše"],
        ["prvi\x85red", "drugi\u2028red\x0c"],
    ],
)
def test_one_review_a_line_stays_whole(write_file, read_rows, lines, name):
    assert read_rows(write_file("\n".join(lines) + "\n", name)) == [(line, None) for line in lines]


def test_a_single_column_keeps_its_commas(write_file, read_rows):
    rows = read_rows(write_file('tekst\ndobro,ali skupo\n"brzo, ""fino"""\n""\ncijena 4,5\n'))
    assert [text for text, _ in rows] == ["dobro,ali skupo", 'brzo, "fino"', "", "cijena 4,5"]


@pytest.mark.parametrize("first", ["komentar\tneg", "prva recenzija\tnuet", "prva recenzija\t", "prva\tN/A"])
def test_a_first_review_is_not_taken_for_a_header(write_file, read_rows, first):
    rows = read_rows(write_file(first + "\n" + "dobro\tpoz\nloše\tneg\ntako\tneut\n" * 4))
    assert len(rows) == 13
    assert rows[0][0] == first.split("\t")[0]


def test_empty_cells_keep_their_position_and_na_stays_a_word(write_file, read_rows):
    rows = read_rows(write_file("text,label\nNA,poz\n,neg\nnull,\nNone,neg\n"))
    assert rows == [("NA", "poz"), ("", "neg"), ("null", None), ("None", "neg")]


def test_a_quoted_line_break_is_one_review_and_lines_are_the_files(write_file):
    (chunk,) = open_table(write_file('text,label\n"dobro,\n\nali skupo",3\n\nloše,1\n')).iter_chunks()
    assert chunk.batch.texts == ["dobro,\n\nali skupo", "loše"]
    assert chunk.line_numbers.tolist() == [2, 6]


@pytest.mark.parametrize("delimiter", "\t;")
def test_stray_quotes_do_not_join_rows(write_file, read_rows, delimiter):
    rows = [('"Super je', "1"), ("tako tako", "0"), ('ekran od 24"', "1"), ('"', "0"), ("kraj", "1")]
    assert read_rows(write_file("".join(f"{text}{delimiter}{label}\n" for text, label in rows))) == rows


def test_unquoted_commas_are_repaired_with_a_note(write_file, read_rows, notes):
    rows = read_rows(write_file('text,label\nfino,5\ndobro, "super", hvala,4\nskupo, hladno,\n'))
    assert rows == [("fino", "5"), ('dobro, "super", hvala', "4"), ("skupo, hladno", None)]
    assert "2 rows (lines 3, 4)" in notes[0]


def test_a_surplus_goes_to_the_text_and_a_short_row_is_padded(write_file, read_rows):
    rows = read_rows(write_file("id,text,label\n1,a b,positive\n2,c, d,negative\n3,e\n"))
    assert rows == [("a b", "positive"), ("c, d", "negative"), ("e", None)]


def test_a_header_of_unknown_names_is_found_and_announced(write_file, read_rows, notes):
    rows = read_rows(write_file("zapis,grad\nhrana je dobra,Split\njuha je hladna,Pula\nsve je fino,Sisak\n"))
    assert [text for text, _ in rows] == ["hrana je dobra", "juha je hladna", "sve je fino"]
    assert "header: zapis, grad" in notes[0]


def test_quoted_cells_cross_the_blocks_of_a_large_file(write_file):
    texts = [f"recenzija {row}\n" + "riječ,\n" * 150 + "kraj" for row in range(5000)]
    table = open_table(write_file("text,label\n" + "".join(f'"{text}",1\n' for text in texts)))
    chunks = list(table.iter_chunks())
    assert len(chunks) > 1
    assert [text for chunk in chunks for text in chunk.batch.texts] == texts
    assert chunks[-1].line_numbers[-1] == 2 + 4999 * 152


CELLS = st.text(st.sampled_from(list("abč ,;\t\"\n'=|\ufeff\x85")), max_size=12)


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=6), st.sampled_from(",;\t"), st.booleans())
def test_what_the_csv_module_writes_is_read_exactly(write_file, rows, delimiter, quote_all):
    rows = [(str(index), *row) for index, row in enumerate(rows)]
    file = io.StringIO()
    writer = csv.writer(file, delimiter=delimiter, quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL)
    writer.writerows([("id", "text", "note"), *rows])
    (chunk,) = open_table(write_file(file.getvalue()), labels="ignore").iter_chunks()
    assert chunk.frame.fill_null("").rows() == rows


@pytest.mark.parametrize("width", [17, 600])
def test_a_wide_table_keeps_quoted_delimiters_and_repairs_rows(write_file, width):
    filler = ",x" * (width - 1)
    header = "text" + "".join(f",c{index}" for index in range(1, width))
    path = write_file(f'{header}\n"a, ""b"""{filler}\nc, d{filler}\n""{filler}\n')
    (chunk,) = open_table(path, labels="ignore").iter_chunks()
    assert chunk.frame.rows() == [(text, *["x"] * (width - 1)) for text in ('a, "b"', "c, d", None)]


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text("ač😀\r\n", min_size=1, max_size=30), st.integers(1, 9), st.sampled_from(["utf-8", "utf-16"]))
def test_lines_do_not_depend_on_the_block_size(write_file, text, block_size, encoding):
    text_file = TextFile(open_input_file(write_file(text, encoding=encoding)), encoding)
    lines = [pair for first, block in text_file.iter_blocks(block_size) for pair in enumerate(block, first)]
    assert lines == list(enumerate(text.splitlines(), 1))
