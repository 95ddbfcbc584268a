from mvtui.io.options import ReadOptions
from mvtui.store import runs
from mvtui.workflows.runs import lifecycle


async def test_from_a_file_to_predicting_with_the_run(open_app, store, toy_plugin, reviews_path):
    async with open_app("f3") as driver:
        await driver.paste_text(str(reviews_path))
        await driver.wait_for_text("120 rows", "auto: text", "auto: label", "hrana je dobra")
        await driver.fill_fields(model="toy", name="mine", setting__steps="many")
        await driver.press("ctrl+s")
        await driver.wait_for_text("steps must be an integer")
        assert driver.form_values["name"] == "mine" and runs.list_runs(store) == []

        await driver.fill_fields(setting__steps=3)
        await driver.press("ctrl+s")
        await driver.wait_for_text("✓ Done", "loss 1.000", "accuracy")
        await driver.press("enter")
        await driver.wait_for_text("─ mine ─")
    assert runs.get_run(store, "mine").settings["steps"] == 3


async def test_a_training_outlives_the_app_and_can_be_cancelled_and_resumed(
    open_app, store, toy_plugin, reviews_path, capsys
):
    try:
        async with open_app("f3") as driver:
            await driver.fill_fields(
                file=reviews_path, model="toy", setting__steps=100_000, setting__pause=0.05
            )
            await driver.press("ctrl+s")
            await driver.wait_for_text("counting", "left")
            await driver.press(*"/data/city.csv", "enter")  # a path, typed on the run screen by mistake
            assert len(runs.list_running_runs(store)) == 1
            driver.send_keys("ctrl+q")
            await driver.wait_until(lambda: not driver.app.is_running)
        assert "Training goes on" in capsys.readouterr().err
        async with open_app("f4") as driver:
            await driver.wait_for_text("running")
            await driver.press("c", "left", "enter")
            await driver.wait_for_text("cancelled")
            await driver.press("g")
            await driver.wait_for_text("running")
    finally:
        for run in runs.list_running_runs(store):
            lifecycle.cancel_run(store, run.id)


async def test_only_the_focused_field_is_highlighted(open_app):
    async with open_app("f3", "tab") as driver:
        assert [field.key for field in driver.page.query("Field.-focused")] == ["text"]


async def test_a_failed_training_shows_its_error(open_app, toy_plugin, reviews_path):
    async with open_app("f3") as driver:
        await driver.fill_fields(file=reviews_path, model="toy", setting__fail="true")
        await driver.press("ctrl+s")
        await driver.wait_for_text("ZeroDivisionError", "to resume")


async def test_the_preview_follows_the_chosen_columns(open_app, tmp_path):
    rows = [
        f"tekst [/b] broj {index} je ovdje,{index % 5 + 1},{('loše', 'dobro')[index % 2]}"
        for index in range(20)
    ]
    (path := tmp_path / "[b].csv").write_text("\n".join(["text,rating,[i]dojam", *rows]), encoding="utf-8")
    async with open_app("f3", size=(160, 50)) as driver:
        await driver.fill_fields(file=tmp_path / "none.csv")
        await driver.wait_for_text("✗")
        await driver.fill_fields(file=path)
        await driver.wait_for_text("20 rows", "[b].csv", "tekst [/b] broj 3")
        await driver.fill_fields(label="[i]dojam")
        await driver.wait_until(lambda: "dobro █" in driver.text or "dobro ━" in driver.text)


async def test_a_file_without_labels_suggests_a_features_model(open_app, tmp_path):
    (path := tmp_path / "plain.txt").write_text("hrana je dobra\ndostava kasni\n", encoding="utf-8")
    async with open_app("f3") as driver:
        await driver.fill_fields(file=path)
        await driver.wait_until(lambda: driver.form_values["model"] == "doc2feat")


async def test_browsing_and_completing_a_path(open_app, reviews_path, monkeypatch):
    monkeypatch.chdir(reviews_path.parent)
    reviews_path.with_name("revenue.csv").touch()
    async with open_app("f3", "r", "tab", "tab") as driver:
        assert driver.form_values["file"] == "rev"
        await driver.wait_for_text("revenue.csv reviews.csv")
        await driver.press("i", "tab")
        assert driver.form_values["file"] == "reviews.csv"
        await driver.fill_fields(file="")
        await driver.press("ctrl+o")
        await driver.select_choice("reviews")
        assert driver.form_values["file"] == str(reviews_path)


async def test_compare_ranks_the_models_and_stores_them(open_app, store, toy_plugin, reviews_path):
    async with open_app("f7") as driver:
        await driver.fill_fields(file=reviews_path, models="toy, nobody")
        await driver.press("ctrl+s")
        await driver.wait_for_text("Unknown sentiment model 'nobody'")
        await driver.press("escape")
        await driver.fill_fields(models="majority, toy")
        await driver.press("ctrl+s")
        await driver.wait_for_text("toy is ahead")
        await driver.press("u")
        await driver.wait_for_text(f"─ {runs.list_runs(store)[0].name} ─")
    assert [run.model for run in runs.list_runs(store)] == ["toy", "majority"]


async def test_several_files_text_columns_and_a_scale_reach_the_run(
    open_app, store, toy_plugin, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    for month in ("may", "june"):
        rows = [f"naslov {month},hrana broj {index} je tu,{index % 3 + 1}" for index in range(15)]
        (tmp_path / f"{month}.csv").write_text("\n".join(["a,b,stars", *rows]), encoding="utf-8")
    async with open_app("f3") as driver:
        await driver.fill_fields(file="may.csv june.csv")
        await driver.wait_for_text("the first of 2 files", "15 rows")
        await driver.fill_fields(text="a", more_text="b", scale="1-5", model="toy")
        await driver.press("ctrl+s")
        await driver.wait_for_text("✓ Done")
    run = runs.get_run(store, 1)
    assert run.rows == 30
    assert ReadOptions.from_mapping(run.request["options"]) == ReadOptions.from_mapping(
        {"text": ["a", "b"], "scale": "1-5"}
    )
