"""Render the screenshots in docs/images by driving the app on the bundled examples.

python -m benchmarks.screenshots
"""

import asyncio
import os
import re
import shutil
from contextlib import chdir

from benchmarks.common import ROOT, use_scratch_store
from mvtui import example
from mvtui.tui.app import MvtuiApp
from tests.tui.driver import AppDriver

SIZE = (156, 46)
PREDICT_TEXT = "Hrana nije loša, ali dostava je jako spora."
# The tag of a feature whose first word has this prefix.
TAGS_BY_PREFIX = {
    "cijen": "cijena",
    "pizz": "pizza",
    "porcij": "porcije",
    "hladn": "hladna hrana",
    "burger": "burger",
    "aplikacij": "aplikacija",
    "dostavljač": "dostavljač",
    "pakiranj": "pakiranje",
}


async def save_screenshot(driver: AppDriver, name: str) -> None:
    driver.app.clear_notifications()
    await driver.wait_until_idle()
    svg = driver.app.export_screenshot(title="mvtui", simplify=True)
    svg = re.sub(r"\s*@font-face \{.*?\}", "", svg, flags=re.DOTALL)  # so that the image fetches nothing
    svg = svg.replace("Fira Code, monospace", "Menlo, DejaVu Sans Mono, Consolas, monospace")
    path = ROOT / "docs" / "images" / f"{name}.svg"
    path.write_text(re.sub(r"terminal-\d+", name, svg), encoding="utf-8")
    print(path.relative_to(ROOT))


async def capture_pages(driver: AppDriver) -> None:
    await driver.wait_for_text("bundled, by language")
    await driver.press("ctrl+o")
    await driver.fill_fields(
        file=example.ENGLISH_REVIEWS.name, name="model-written hotel reviews", by="month"
    )
    await driver.press("enter")
    await driver.wait_for_text("enter reads")
    await driver.press("right")
    await save_screenshot(driver, "report")

    await driver.pilot.resize_terminal(130, 32)
    await driver.press("f2")
    await driver.paste_text(PREDICT_TEXT)
    await driver.press("enter", "end")
    await save_screenshot(driver, "predict")

    await driver.press("f3")
    await driver.fill_fields(file=example.REVIEWS.name, name="model-written reviews")
    await driver.wait_for_text("usable")
    await driver.press("ctrl+s")
    await driver.wait_for_text("✓ Done", "accuracy")
    await save_screenshot(driver, "train")

    await driver.press("escape")
    await driver.fill_fields(model="doc2feat", name="model-written example")
    await driver.press("ctrl+s")
    await driver.wait_for_text("✓ Done")
    await driver.press("f5", "t")
    table = driver.page.table
    for index, feature in enumerate(table.items):
        if prefixes := [prefix for prefix in TAGS_BY_PREFIX if feature.words[0][0].startswith(prefix)]:
            table.move_to(index)
            await driver.paste_text(TAGS_BY_PREFIX[prefixes[0]])
            await driver.press("enter")
    await driver.press("escape", "home", "t")
    await save_screenshot(driver, "features")


async def main() -> None:
    os.environ.pop("NO_COLOR", None)
    with use_scratch_store() as directory, chdir(directory):
        for path in (example.REVIEWS, example.ENGLISH_REVIEWS):
            shutil.copy(path, directory)
        async with MvtuiApp().run_test(size=SIZE) as pilot:
            await capture_pages(AppDriver(pilot))


if __name__ == "__main__":
    asyncio.run(main())
