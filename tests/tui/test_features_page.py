import json

import pytest

from mvtui.workflows.features.listing import list_features
from mvtui.workflows.tags import editing, review_queue


def get_feature_tags(store, run="themes"):
    return [("noise" if feature.noise else ",".join(feature.tags)) for feature in list_features(store, run)]


async def enter_tag(driver, name):
    await driver.paste_text(name)
    await driver.press("enter")


async def test_tagging_moves_to_the_next_feature_and_undo_moves_back(open_app, store, train_word_lists):
    train_word_lists()
    async with open_app("f5", "t") as driver:
        await enter_tag(driver, "jelo [/b]")
        assert get_feature_tags(store) == ["", "jelo [/b]", "", ""]  # the largest comes first
        await driver.press("ctrl+x", "j", "tab", "enter", "enter")
        assert get_feature_tags(store) == ["noise", "jelo [/b]", "jelo [/b]", "cijena"]
        await driver.wait_for_text("3 of 4 tagged, 1 noise", "That was the last", "✓ jelo [/b]")
    async with open_app("f5", "u", "u") as driver:
        assert get_feature_tags(store) == ["noise", "jelo [/b]", "", ""]
        assert driver.page.table.current.id == 2
        await driver.press("U")
        assert get_feature_tags(store) == ["noise", "jelo [/b]", "jelo [/b]", ""]


async def test_tag_input_stays_open_so_that_letters_are_not_commands(open_app, store, train_word_lists):
    train_word_lists()
    async with open_app("f5") as driver:
        driver.send_keys(*"tnut", "enter", *"usluga", "enter", *"dux", "enter", "ctrl+z", "escape", "n")
        await driver.wait_until_idle()
        assert get_feature_tags(store) == ["usluga", "nut", "noise", ""]
        await driver.wait_for_text("largest first")


async def test_keys_wait_for_the_page_to_load(open_app, store, train_word_lists):
    train_word_lists()
    editing.add_tag(store, "themes", 1, "loše")
    async with open_app() as driver:
        driver.send_keys("f5", *"/tunjevina")
        await driver.wait_until_idle()
        assert driver.page.search.value == "tunjevina"
    assert get_feature_tags(store) == ["", "loše", "", ""]


async def test_marked_features_are_tagged_in_one_change(open_app, store, train_word_lists):
    train_word_lists()
    async with open_app("f5", "space", "down", "space", "t") as driver:
        await driver.wait_for_text("Tag all 2")
        await enter_tag(driver, "oboje")
        assert get_feature_tags(store) == ["", "oboje", "oboje", ""]
    assert len(editing.get_history(store, "themes")) == 1


async def test_invalid_tag_stays_in_the_input(open_app, store, train_word_lists):
    train_word_lists()
    async with open_app("f5", "t") as driver:
        await enter_tag(driver, "12")
        await driver.wait_for_text("✗ The tag '12'")
        await driver.press("a", "enter")
        assert get_feature_tags(store)[1] == "12a"


async def test_search_ignores_diacritics(open_app, train_word_lists):
    train_word_lists()
    async with open_app("f5", "slash", *"losa", "enter") as driver:
        assert [feature.id for feature in driver.page.table.items] == [1]
        await driver.wait_for_text("Feature 1", "60 reviews")


@pytest.mark.parametrize(("query", "expected_id"), [("sok", 2), ("so", 2), ("hrana", 0)])
async def test_search_selects_the_best_hit(open_app, train_word_lists, query, expected_id):
    train_word_lists(lists="hrana pizza juha visok/loša grozna sok/sok")
    async with open_app("f5", "slash", *query) as driver:
        assert driver.page.table.current.id == expected_id


async def test_editor_shows_matches_while_a_theme_is_defined(open_app, store, train_word_lists):
    train_word_lists()
    async with open_app("f5", "d") as driver:
        await driver.fill_fields(name="piće", words="kava")
        await driver.wait_for_text("12 documents")
        await driver.fill_fields(words="kava, juha")
        await driver.wait_for_text("24 documents")
        await driver.press("tab", "tab", "tab", "tab", "x")
        await driver.wait_for_text("12 documents")
        await driver.press("escape")
        await driver.wait_for_text("not saved")
        await driver.press("n", "ctrl+s")
        await driver.wait_for_text("Theme: piće")
        await driver.press("d")
        await driver.fill_fields(name="piće", words="pizza")
        await driver.press("ctrl+s")
        await driver.wait_for_text("already a theme")
    definition = editing.get_theme(store, "themes", "piće").definition
    assert sorted(definition.words + definition.exclusions) == ["juha", "kava"] and definition.exclusions


async def test_theme_list_merges_watches_reads_and_removes(open_app, store, train_word_lists):
    train_word_lists()
    editing.add_tag(store, "themes", 0, "a"), editing.add_tag(store, "themes", 2, "b")
    async with open_app("f5", "g", "r") as driver:
        await driver.paste_text("b")
        await driver.press("enter", "!")
        (theme,) = editing.list_tags(store, "themes")
        assert (theme.name, theme.features, theme.watch) == ("b", (0, 2), True)
        await driver.wait_for_text("watched", "72")
        await driver.press("enter")
        await driver.wait_for_text("72 reviews", "on line")
        await driver.press("escape", "delete", "escape")
        await driver.wait_for_text("0 of 4 tagged")
        await driver.press("u", "h")
        await driver.wait_for_text("Tag history: 5 changes", "(undone)")


async def test_review_list_loads_pages_as_the_cursor_nears_the_end(open_app, train_word_lists, tmp_path):
    (path := tmp_path / "many.txt").write_text(
        "".join(f"hrana broj {number} [/b]\n" for number in range(450))
    )
    train_word_lists(source=path)
    async with open_app("f5", "o") as driver:
        assert len(driver.page.table.items) == 200
        await driver.press("end", "end", "end")
        await driver.wait_for_text("450 of 450", "hrana broj 449 [/b]")
        await driver.press("w")
        await driver.fill_fields(out=tmp_path / "all.jsonl")
        await driver.press("enter")
    records = [json.loads(line) for line in (tmp_path / "all.jsonl").read_text(encoding="utf-8").splitlines()]
    assert [record["text"] for record in records] == path.read_text().splitlines()


async def test_carry_opens_the_review_queue(open_app, store, train_word_lists):
    train_word_lists("old"), train_word_lists(lists="hrana pizza/juha salata/dostava usluga")
    editing.add_tag(store, "old", 0, "jelo"), editing.add_tag(store, "old", 2, "servis")
    async with open_app("f5") as driver:
        await driver.wait_for_text("'old' has tags")
        await driver.press("c")
        await driver.select_choice("old")
        await driver.wait_for_text("1 to review", "Old 0", "New 0", "New 1")
        await driver.press("y")
        await driver.wait_for_text("Nothing waits")
    assert get_feature_tags(store) == ["jelo", "jelo", "servis"]
    assert not review_queue.list_review_items(store, "themes")


async def test_export_import_and_annotate(
    open_app, store, train_word_lists, reviews_path, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    train_word_lists()
    editing.add_tag(store, "themes", 0, "jelo")
    async with open_app("f5", "w", "enter", "W", "enter", "down", "x", "I") as driver:
        assert get_feature_tags(store)[0] == ""
        await driver.fill_fields(file="tags.json")
        await driver.press("enter", "a")
        await driver.fill_fields(file=reviews_path, out="vectors.jsonl", columns="a column per tag")
        await driver.press("enter")
        await driver.wait_for_text("Wrote 120 rows to vectors.jsonl; 48")
    assert "pizza" in (tmp_path / "features.csv").read_text(encoding="utf-8")
    assert json.loads((tmp_path / "vectors.jsonl").read_text(encoding="utf-8").split("\n")[0])["jelo"] > 0.5


async def test_selected_run_is_remembered_until_it_is_deleted(open_app, cli, train_word_lists):
    train_word_lists("older"), train_word_lists("newer")
    async with open_app("f5", "ctrl+r") as driver:
        await driver.select_choice("older")
    async with open_app("f5") as driver:
        assert driver.page.run.name == "older"
    cli("runs", "delete", "older", "--yes")
    async with open_app("f5") as driver:
        assert driver.page.run.name == "newer"
