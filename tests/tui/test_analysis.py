import threading

import pytest

from mvtui import example
from mvtui.store import runs
from mvtui.workflows.analysis import runner
from mvtui.workflows.report import build_report
from mvtui.workflows.report.records import serialize_themes
from mvtui.workflows.tags import editing


@pytest.fixture
def monthly_files(tmp_path, monkeypatch):
    """The English example as 09.csv, 10.csv and 11.csv in the working directory."""
    monkeypatch.chdir(tmp_path)
    header, *lines = example.ENGLISH_REVIEWS.read_text(encoding="utf-8").splitlines(keepends=True)
    for month in ("09", "10", "11"):
        month_lines = (line for line in lines if f",2026-{month}-" in line)
        (tmp_path / f"{month}.csv").write_text("".join([header, *month_lines]), encoding="utf-8")


@pytest.mark.parametrize(
    ("keys", "expected_count"), [(("f6", "1"), 300), (("f4", "2"), 246)], ids=["hr", "en"]
)
async def test_empty_store_leads_to_a_report_on_an_example(open_app, keys, expected_count):
    async with open_app(keys[0]) as driver:
        await driver.wait_for_text("Croatian example", "English example", "model-written")
        await driver.press(keys[1])
        await driver.wait_for_text(f"{expected_count} reviews", "Themes by category", "Complaints", "Praise")
        assert len(driver.page.report.overall.themes) >= 8
        await driver.press("o")
        await driver.wait_for_text("Fix first", "Main complaints")


async def test_monthly_routine_turns_a_new_term_into_a_theme(open_app, store, monthly_files):
    async with open_app("ctrl+o") as driver:
        await driver.fill_fields(file="09.csv missing.csv")
        await driver.press("enter")
        await driver.wait_for_text("✗", "missing.csv")
        await driver.fill_fields(file="09.csv 10.csv", catalog="none")
        await driver.press("enter")
        await driver.wait_for_text("164 reviews")
        await driver.press("r", *"Mine", "enter", "a")
        await driver.fill_fields(file="10.csv 11.csv", name="november")
        await driver.press("enter")
        await driver.wait_for_text("november: 246 reviews")
        assert "Mine" in driver.page.report.theme_names
        await driver.press("n")
        await driver.wait_for_text("lift")
        driver.page.table.set_items(driver.page.table.items, lambda subject: "lift" in subject.name)
        await driver.press("t")
        assert "lift" in driver.page.theme_name.lower()
        await driver.press("C")
        await driver.select_choice("hotel")
        await driver.wait_for_text("Applied")
    assert "catalog" in {theme.source for theme in editing.list_tags(store, "november")}


async def test_failed_analysis_returns_to_the_filled_form(open_app, store, monthly_files):
    async with open_app("ctrl+o") as driver:
        await driver.fill_fields(file="09.csv", catalog="nonexistent")
        await driver.press("enter")
        await driver.wait_for_text("✗", "nonexistent")
        await driver.press("escape")
        assert (driver.form_values["file"], driver.form_values["catalog"]) == ("09.csv", "nonexistent")
    assert runs.list_runs(store) == []


async def test_progress_is_live_and_stopping_asks_first_and_leaves_no_run(open_app, store, monkeypatch):
    release_event = threading.Event()

    def build_report_after_release(*arguments, **options):
        release_event.wait(60)
        return build_report(*arguments, **options)

    monkeypatch.setattr(runner, "build_report", build_report_after_release)
    async with open_app("f6") as driver:
        driver.send_keys("2")
        await driver.wait_for_text("Analyzing hotel_reviews.csv", "✓ Reading reviews", "Finding themes")
        driver.send_keys("ctrl+q")
        await driver.wait_for_text("Quitting stops the analysis")
        driver.send_keys("n", "escape", "left", "enter")
        await driver.wait_for_text("Stopping")
        release_event.set()
        await driver.wait_for_text("No report yet")
    assert runs.list_runs(store) == []


async def test_reused_mentions_give_the_same_report_as_a_new_extraction(open_app, store):
    async with open_app("f6", "2") as driver:
        for keys in (["r", *"Aaa", "enter"], ["down", "r", *"Zzz", "enter"], ["x"], ["u"], ["u"]):
            await driver.press(*keys)
            assert serialize_themes(driver.page.report) == serialize_themes(build_report(store, 1))
