import gc
from contextlib import asynccontextmanager
from pathlib import Path

import pytest

from mvtui.tui import pages
from mvtui.tui.app import MvtuiApp
from mvtui.tui.dialogs import save
from mvtui.workflows.training.request import TrainRequest
from mvtui.workflows.training.trainer import train_model
from tests.tui.driver import AppDriver


@pytest.fixture(scope="module", autouse=True)
def raise_gc_threshold():
    """As in `launch_app`: collecting Textual's many objects would take much of each test's time."""
    original_threshold = gc.get_threshold()
    gc.set_threshold(30_000, 20, 100)
    yield
    gc.set_threshold(*original_threshold)


@pytest.fixture
def open_app(store, monkeypatch):
    """`async with open_app("f4") as driver` presses F4. An unexpected error fails the test by default."""
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.setattr(save, "has_desktop", lambda: False)

    @asynccontextmanager
    async def run_app(*keys, size=(80, 24), expect_errors=False):
        async with MvtuiApp(store).run_test(size=size, notifications=True) as pilot:
            driver = AppDriver(pilot, expect_errors)
            await driver.wait_for_text("bundled, by language")
            await driver.wait_until_idle()
            await driver.press(*keys)
            yield driver
            if pilot.app.is_running and pilot.app.screen_stack:
                await driver.wait_until_idle()

    return run_app


@pytest.fixture
def snapshot(snapshot, monkeypatch):
    """Snapshots must not depend on the installed plugins' pages."""
    monkeypatch.setattr(pages, "load_plugin_pages", dict)
    return snapshot


@pytest.fixture
def train_toy(store, toy_plugin, reviews_path):
    def train(name, **settings):
        return train_model(store, TrainRequest("toy", [reviews_path], name=name, settings=settings))

    return train


@pytest.fixture
def train_word_lists(store, install_plugin, reviews_path):
    """Trains a feature model whose word lists are fixed."""
    install_plugin("lists", Path(__file__).with_name("word_lists_plugin.py").read_text(encoding="utf-8"))

    def train(name="themes", source=reviews_path, **settings):
        return train_model(store, TrainRequest("lists", [source], name=name, settings=settings))

    return train
