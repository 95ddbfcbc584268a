from mvtui.store import results, runs
from mvtui.store.results import CurvePoint


def get_run_names(driver):
    return [run.name for run in driver.page.table.items]


async def test_filter_and_sort(open_app, train_toy):
    for name in ("čaša", "alfa", "čaj"):
        train_toy(name)
    async with open_app("f4") as driver:
        assert get_run_names(driver) == ["čaj", "alfa", "čaša"]
        await driver.press("s")
        assert get_run_names(driver) == ["alfa", "čaj", "čaša"]
        await driver.press("slash", "c", "a", "s", "enter")
        assert get_run_names(driver) == ["čaša"]


async def test_rename_and_delete(open_app, store, train_toy):
    train_toy("other"), train_toy("first")
    async with open_app("f4", "r") as driver:
        await driver.paste_text("other")
        await driver.press("enter")
        await driver.wait_for_text("already a run named")
        await driver.fill_fields(name="x [/b]")
        await driver.press("enter")
        await driver.wait_for_text("x [/b]")
        await driver.press("d")
        await driver.wait_for_text("for good")
        await driver.press("enter")
        assert runs.run_exists(store, "x [/b]")
        await driver.press("d", "y")
        await driver.wait_until(lambda: get_run_names(driver) == ["other"])


async def test_open_evaluate_export_and_import(open_app, store, train_toy, reviews_path, tmp_path):
    train_toy("mine")
    async with open_app("f4", "enter", size=(160, 50)) as driver:
        await driver.wait_for_text("predicted →", "steps=2")
        await driver.press("v")
        await driver.fill_fields(file=reviews_path)
        await driver.press("enter")
        await driver.wait_for_text("mine on 120 rows")
        await driver.press("escape", "x")
        await driver.fill_fields(out=tmp_path / "run.mvtui")
        await driver.press("enter", "escape", "i")
        await driver.fill_fields(file=tmp_path / "run.mvtui", name="copy")
        await driver.press("enter")
        await driver.wait_until(lambda: get_run_names(driver) == ["copy", "mine"])
        assert driver.page.run.name == "copy"


async def test_marked_runs_show_only_the_settings_that_differ(open_app, train_toy):
    train_toy("short", steps=2), train_toy("long", steps=7)
    async with open_app("f4", "space", "space", "equals_sign", size=(160, 50)) as driver:
        await driver.wait_for_text("● short", "x long", "loss", "steps")
        assert "pause" not in driver.text


async def test_a_click_moves_the_cursor_and_a_second_opens_the_run(open_app, train_toy):
    train_toy("older"), train_toy("newer")
    async with open_app() as driver:
        await driver.pilot.click("Navigation", offset=(26, 0))
        await driver.wait_for_text("older")
        for _ in range(2):
            await driver.pilot.click("VirtualTable", offset=(12, 3))
        await driver.wait_for_text("older: toy on reviews.csv")


async def test_curves_share_one_step_axis_when_stages_count_steps_differently(open_app, store, train_toy):
    run = train_toy("mine")
    results.add_curve_points(
        store,
        run.id,
        [
            *(
                CurvePoint("Cross-validating", step, metric, 1 / step)
                for step in (100, 200)
                for metric in ("loss", "held_out")
            ),
            *(CurvePoint("Training", step, "loss", 1 / step) for step in (3000, 9000)),
        ],
    )
    async with open_app("f4", "enter", size=(160, 50)) as driver:
        await driver.wait_for_text("training loss", "validation loss")
        axes = [line.split("││")[0] for line in driver.text.split("\n") if " 150 " in line.split("││")[0]]
        assert len(axes) == 2 and "9,000" not in driver.text
