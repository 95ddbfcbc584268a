import csv
from contextlib import asynccontextmanager

import pytest

from mvtui.tui.dialogs import save
from mvtui.tui.screens.report.table import get_theme_name
from mvtui.workflows.tags import editing
from mvtui.workflows.themes.definition import define_theme

REVIEWS = [
    *[("hrana je odlična, ali dostava je grozna", 4, "Centar")] * 6,
    *[("hrana je odlična", 5, "Centar")] * 3,
    *[("dostava je grozna", 1, "Luka [/b]")] * 2,
    ("dlaka [/b] u tanjuru", 5, "Luka [/b]"),
]


def write_reviews(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        distinct_rows = ((f"{text} {index}", *cells) for index, (text, *cells) in enumerate(rows))
        csv.writer(file).writerows([("text", "stars", "branch"), *distinct_rows])
    return path


@pytest.fixture
def open_report(open_app, store, train_word_lists, train_toy, tmp_path, monkeypatch):
    """Opens the Report page on two tags, with a sentiment model that is independent of the bundled ones."""
    monkeypatch.chdir(tmp_path)
    train_toy("counts")
    train_word_lists(source=write_reviews(tmp_path / "may.csv", REVIEWS), lists="hrana/dostava")
    editing.add_tag(store, "themes", 0, "jelo [/b]"), editing.add_tag(store, "themes", 1, "servis")

    @asynccontextmanager
    async def run_app(**options):
        async with open_app("f6", "M", **options) as driver:
            await driver.select_choice("counts")
            await driver.wait_for_text("12 reviews", "'counts'")
            yield driver

    return run_app


def get_theme_names(driver):
    return [name for row in driver.page.table.items if (name := get_theme_name(row))]


async def test_enter_opens_the_reviews_behind_each_number(open_report, tmp_path):
    async with open_report() as driver:
        assert get_theme_names(driver) == ["servis", "jelo [/b]"]
        await driver.press("right", "enter")
        await driver.wait_for_text("servis: reviews that complain", "1 of 8")
        await driver.press("escape", "right", "enter")
        await driver.wait_for_text("There are none")
        await driver.press("escape", "right", "enter")
        await driver.wait_for_text("1 of 6", "hrana je odlična, ali dostava je grozna")
        await driver.press("w", "enter")
        await driver.wait_for_text("Wrote selected-reviews.csv")
        await driver.press("escape", "end", "enter")
        await driver.wait_for_text("with no theme", "dlaka [/b] u tanjuru")
    rows = list(csv.DictReader((tmp_path / "selected-reviews.csv").open(encoding="utf-8-sig")))
    assert [row["stars"] for row in rows] == ["4"] * 6


async def test_click_selects_a_number(open_report):
    async with open_report() as driver:
        y, line = next((y, line) for y, line in enumerate(driver.text.split("\n")) if "│ jelo" in line)
        await driver.pilot.click(offset=(line.index("100%"), y))
        await driver.wait_for_text("enter reads the 9 that praise")


async def test_sort_and_search(open_report):
    async with open_report() as driver:
        await driver.press("s", "s")
        await driver.wait_for_text("Themes by praise")
        assert get_theme_names(driver) == ["jelo [/b]", "servis"]
        await driver.press("slash", *"SERV", "enter")
        assert get_theme_names(driver) == ["servis"] == [driver.page.theme_name]


async def test_rename_merge_hide_undo_and_redo_in_one_burst(open_report):
    async with open_report() as driver:
        driver.send_keys("r", *"usluga", "enter", "m", *"jelo", "enter")
        await driver.wait_until_idle()
        assert get_theme_names(driver) == ["jelo [/b]"]
        await driver.wait_for_text("Merged “usluga” into “jelo [/b]”")
        await driver.press("u", "home", "x")
        assert get_theme_names(driver) == ["jelo [/b]"]
        await driver.press("u", "u")
        assert get_theme_names(driver) == ["servis", "jelo [/b]"]
        await driver.press("U")
        assert get_theme_names(driver) == ["usluga", "jelo [/b]"]


async def test_hidden_theme_is_restored_from_the_theme_list(open_report):
    async with open_report() as driver:
        await driver.press("x", "g", "end")
        await driver.wait_for_text("left out")
        await driver.press("x", "escape")
        assert get_theme_names(driver) == ["servis", "jelo [/b]"]


async def test_split_edit_and_categorize(open_report, store):
    define_theme(store, "themes", "stol", ["dlaka", "tanjur"])
    async with open_report() as driver:
        await driver.press("slash", *"stol", "enter", "p", "space", "enter")
        await driver.paste_text("higijena")
        await driver.press("enter")
        assert driver.page.theme_name == "higijena"
        await driver.press("e")
        await driver.fill_fields(name="čistoća", words="dlaka, mrlja")
        await driver.press("ctrl+s", "K", *"Lokal", "enter")
        await driver.wait_for_text("│ Lokal", "▌  čistoća")
    words = {
        theme.name: theme.definition.words for theme in editing.list_tags(store, "themes") if theme.definition
    }
    assert words == {"čistoća": ("dlaka", "mrlja"), "stol": ("tanjur",)}


async def test_quotes_are_whole_and_bars_use_the_width(open_app, store, train_word_lists, tmp_path):
    text = "Dostava je bila grozna " + "i spora " * 20 + "do samog kraja"
    train_word_lists(
        source=write_reviews(tmp_path / "long.csv", [(text, 1, "A"), *REVIEWS[6:9]]), lists="dostava"
    )
    async with open_app("f6", size=(110, 50)) as driver:
        await driver.wait_for_text("kraja", "━" * 20)


async def test_grouping_and_heatmap(open_report):
    async with open_report() as driver:
        await driver.press("b")
        await driver.select_choice("branch")
        await driver.wait_for_text("2 groups")
        await driver.press("h")
        await driver.wait_for_text("Complaints by branch", "Centar", "Luka [/b]")
        await driver.press("s")
        await driver.wait_for_text("Praise by branch")
        await driver.press("escape", "left_square_bracket")
        await driver.wait_for_text("branch Luka [/b]: 3 reviews")
        await driver.press("enter")
        await driver.wait_for_text("1 of 2")


async def test_another_file_shows_what_changed(open_report, tmp_path):
    write_reviews(tmp_path / "june.csv", [("hrana je grozna", 1, "Centar")] * 30 + REVIEWS[6:9])
    async with open_report() as driver:
        await driver.press("f")
        await driver.fill_fields(file="july.csv")
        await driver.press("enter")
        await driver.wait_for_text("✗")
        assert driver.form_values["file"] == "july.csv"
        await driver.fill_fields(file="june.csv")
        await driver.press("enter")
        await driver.wait_for_text("june.csv: 33 reviews")
        await driver.press("c")
        await driver.wait_for_text("0.0% → 90.9%", "worse")
        await driver.press("escape", "f")
        await driver.fill_fields(file="")
        await driver.press("enter")
        await driver.wait_for_text("12 reviews")


async def test_saving_asks_before_replacing_and_offers_to_open(open_report, tmp_path, monkeypatch):
    (path := tmp_path / "report.html").write_text("original")
    opened_paths = []
    monkeypatch.setattr(save, "has_desktop", lambda: True)
    monkeypatch.setattr(save, "open_in_desktop", opened_paths.append)
    async with open_report() as driver:
        await driver.press("w", "enter")
        await driver.wait_for_text("✗", "“Replace”")
        assert path.read_text() == "original"
        await driver.fill_fields(replace="yes")
        await driver.press("enter")
        await driver.wait_for_text("Open?", "Wrote report.html")
        assert not opened_paths
        await driver.press("enter")
    assert opened_paths == [path] and "servis" in path.read_text(encoding="utf-8")


async def test_report_is_rebuilt_only_after_a_change_and_lists_watched_hits_first(open_report, store):
    async with open_report() as driver:
        first_report = driver.page.report
        await driver.press("f5", "f6")
        assert driver.page.report is first_report
        define_theme(store, "themes", "kosa", ["dlaka"], watch=True)
        await driver.press("f5", "f6")
        await driver.wait_for_text("Watched: kosa, 1 review")
        assert driver.text.index("dlaka [/b] u tanjuru") < driver.text.index("Themes")


async def test_invalid_option_keeps_the_report(open_app, train_word_lists):
    train_word_lists()
    async with open_app("f6") as driver:
        await driver.wait_for_text("120 reviews")
        await driver.press("t")
        await driver.wait_for_text("Not done", "120 reviews")
        assert get_theme_names(driver)


@pytest.mark.parametrize("size", [(80, 24), (160, 50)], ids=["small", "large"])
async def test_snapshot(open_report, snapshot, size):
    async with open_report(size=size) as driver:
        await driver.wait_for_text("enter reads")
        await driver.wait_until_idle()
        assert driver.text == snapshot
