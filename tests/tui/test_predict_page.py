import csv

import pytest


async def test_typing_shows_the_verdict_and_the_tree(open_app):
    async with open_app() as driver:
        await driver.press(*"vrlo dobro", "enter")
        await driver.wait_for_text("▲ positive", "├ vrlo", "└ dobro")
        await driver.press("end")
        await driver.paste_text(" qxzzy")
        await driver.wait_for_text("unknown word")


async def test_gibberish_gets_no_answer_and_no_tree(open_app):
    async with open_app() as driver:
        await driver.paste_text("qxzzy wqqx")
        await driver.wait_for_text("no answer")
        assert "└" not in driver.text


async def test_each_text_is_read_in_its_own_language(open_app):
    async with open_app() as driver:
        await driver.paste_text("Awful service.")
        await driver.wait_for_text("▼ negative", "by language: en")
        await driver.press("enter")
        await driver.paste_text("Odlična usluga.")
        await driver.wait_for_text("▲ positive", "by language: hr")


async def test_long_text_shows_the_characters_around_the_cursor(open_app):
    async with open_app() as driver:
        await driver.paste_text("Početak. " + "Hrana je dobra 😀. " * 300)
        await driver.press(*"kraj")
        assert "😀. kraj" in driver.text.split("\n")[2]
        await driver.press("home", "X")
        assert "XPočetak. Hrana" in driver.text.split("\n")[2]


@pytest.mark.parametrize(
    ("pasted", "expected"),
    [
        ("vrlo [smijeh] dobro [/b]", "vrlo [smijeh] dobro [/b]"),
        ("vrlo dobro \x1b[2J je jelo", "vrlo dobro \\x1b[2J je jelo"),
        ("prvi red\ndrugi red", "prvi red drugi red"),
    ],
)
async def test_a_pasted_text_stays_whole_and_stays_text(open_app, pasted, expected):
    async with open_app(size=(160, 50)) as driver:
        await driver.paste_text(pasted)
        await driver.press("enter")
        await driver.wait_until(
            lambda: driver.text.count(expected) == 3
        )  # the input, the tree and the history
        assert "\x1b" not in driver.text


async def test_two_models_side_by_side(open_app, train_toy):
    train_toy("mine [/b]")
    async with open_app("ctrl+t") as driver:
        await driver.select_choice("mine")
        await driver.paste_text("hrana je grozna")
        await driver.wait_for_text("bundled, by language", "mine [/b]", "has no tree", "└ grozna")
        await driver.press("ctrl+t")
        assert "mine" not in driver.text


async def test_scoring_a_file_keeps_the_form_after_an_error(open_app, reviews_path, tmp_path):
    (output_path := tmp_path / "out.csv").write_text("original")
    async with open_app("ctrl+s") as driver:
        await driver.fill_fields(file=reviews_path, out=output_path)
        await driver.press("enter")
        await driver.wait_for_text("✗", "“Replace”")
        assert output_path.read_text() == "original"
        await driver.fill_fields(replace="yes")
        await driver.press("enter")
        await driver.wait_for_text("Wrote 120 rows")
    assert len([row["polarity"] for row in csv.DictReader(output_path.open(encoding="utf-8-sig"))]) == 120
