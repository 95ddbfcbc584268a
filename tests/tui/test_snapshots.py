"""Whole screens as text. After an intended change, check the diff and run with --snapshot-update."""

import pytest

from mvtui.workflows.tags import editing


@pytest.mark.parametrize("size", [(80, 24), (160, 50)], ids=["small", "large"])
async def test_features(open_app, store, train_word_lists, snapshot, size):
    train_word_lists()
    editing.add_tag(store, "themes", 0, "jelo")
    editing.set_noise(store, "themes", [3])
    async with open_app("f5", "down", size=size) as driver:
        await driver.wait_for_text("hrana je")
        await driver.wait_until_idle()
        assert driver.text == snapshot


async def test_predict(open_app, train_toy, snapshot):
    train_toy("counts")
    async with open_app("ctrl+r") as driver:
        await driver.select_choice("counts")
        await driver.paste_text("juha je hladna")
        await driver.wait_for_text("has no tree")
        assert driver.text == snapshot


async def test_an_empty_store(open_app, snapshot):
    async with open_app("f4") as driver:
        await driver.wait_for_text("No runs yet")
        assert driver.text == snapshot
