from mvtui.workflows.datasets.loading import load_dataset

REVIEWS = """tekst,ocjena
"Vrlo dobro, vrlo DOBRO",5
vrlo dobro i jako fino,4
nije baš vrlo,1
dobro. Vrlo loše,1
"""


def test_check_reports_usable_skipped_and_duplicate_rows(cli, write_file):
    rows = "".join(f"{row},tekst {row},{'poz' if row % 2 else 'neg'}\n" for row in range(20))
    path = write_file(f"id,text,label\n{rows}20,,poz\n21,bez oznake,\n22,tipfeler,pot\n23,TEKST 1!,neg\n")
    (result,) = cli("data", "check", path, "--json").json
    assert [result[key] for key in ("text_column", "label_column", "rows", "usable")] == [
        "text",
        "label",
        24,
        21,
    ]
    assert result["labels"] == {"neg": 11, "poz": 10}
    assert [(skipped["reason"], skipped["lines"]) for skipped in result["skipped"]] == [
        ("no text", [22]),
        ("no label", [23]),
        ("the label 'pot' looks like a typo of 'poz'", [24]),
    ]
    assert (result["duplicate_lines"], result["conflicts"]) == ([25], 1)


def test_check_escapes_markup_and_names_the_missing_option(cli, write_file):
    output = cli(
        "data", "check", write_file("text,label\nvrlo [smijeh] x [/b]\x1b[2J,[red]A\ndrugi,B\n")
    ).stdout
    assert "vrlo [smijeh] x [/b]\\x1b[2J" in output
    assert "[red]A" in output
    assert "--label-order" in output


def test_check_refuses_a_missing_file(cli):
    assert "no file" in cli("data", "check", "missing.csv", ok=False).stderr


def test_mine_counts_pairs_inside_clauses_and_rows(cli, write_file, tmp_path):
    out = tmp_path / "phrases.csv"
    cli("data", "mine", write_file(REVIEWS), "--out", out, "--min-count", 2)
    assert out.read_text("utf-8-sig") == "phrase,1,2,3,4,5\nvrlo dobro,0,0,0,1,2\n"
    assert load_dataset([out], labelled=True).whole().counts.tolist() == [3]
    assert "--force" in cli("data", "mine", write_file(REVIEWS), "--out", out, ok=False).stderr


def test_mine_keeps_only_the_allowed_first_words(cli, write_file, tmp_path):
    out, first = tmp_path / "phrases.csv", write_file("bas\n", "first.txt")
    cli(
        "data",
        "mine",
        write_file(REVIEWS),
        "--out",
        out,
        "--min-count",
        1,
        "--first",
        "Jako,i",
        "--first-file",
        first,
    )
    assert load_dataset([out], labelled=True).whole().texts == ["baš vrlo", "i jako", "jako fino"]


def test_mine_fails_if_no_bigram_is_frequent_enough(cli, write_file, tmp_path):
    assert (
        "--min-count"
        in cli("data", "mine", write_file(REVIEWS), "--out", tmp_path / "a.csv", ok=False).stderr
    )
