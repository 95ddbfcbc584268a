import subprocess
import sys
import threading
from pathlib import Path

import pytest

from mvtui.plugin import registry
from mvtui.store import runs
from mvtui.tui import key_queue, themes
from mvtui.tui.screens.runs import RunsPage

EXAMPLE_PLUGIN_PATH = Path(__file__).parents[2] / "examples" / "mvtui-tokens" / "mvtui_tokens.py"
PLUGIN_TEMPLATE = """
from textual.widget import Widget
from textual.widgets import Static
from mvtui.plugin import ScreenSpec, hookimpl

API_VERSION = 1

class Extra(Widget, can_focus=True):
    {}

@hookimpl
def mvtui_screens():
    return [ScreenSpec("Extra [/b]", Extra)]
"""
FAILING_METHODS = {
    "create": "def __init__(self): raise SystemExit('on purpose')",
    "compose": "def compose(self): raise ValueError('on purpose')",
    "mount": "def on_mount(self): raise ValueError('on purpose')",
    "render": "def render(self): raise ValueError('on purpose')",
    "timer": "def on_mount(self): self.set_interval(0.01, lambda: int('on purpose'))",
    "worker": "def on_mount(self): self.run_worker(lambda: int('on purpose'), thread=True)",
    "styles": "DEFAULT_CSS = 'Extra { on purpose }'",
}


def test_the_first_page_imports_nothing_heavy():
    script = "import sys, mvtui.tui.app, mvtui.tui.screens.predict; print(*sys.modules)"
    module_names = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout
    assert not {"numpy", "polars", "pluggy", "plotext", "sqlite_utils"} & set(module_names.split())


async def test_a_page_in_the_background_follows_the_theme_and_the_window(open_app):
    async with open_app("f8", "f2", "ctrl+l") as driver:
        await driver.pilot.resize_terminal(160, 50)
        await driver.press("f8")
        await driver.wait_until(lambda: driver.page.has_class("-wide"))
        assert driver.page.table.styles.background.hex == themes.LIGHT.background.upper()


@pytest.mark.parametrize("size", [(80, 24), (30, 8)])
async def test_every_page_and_its_help_open_on_an_empty_store(open_app, size):
    async with open_app(size=size) as driver:
        for name in [*list(driver.app.pages)[1:], "predict"]:
            await driver.press("ctrl+n", "f1")
            await driver.wait_for_text(f"Help: {driver.app.pages[name].title}")
            await driver.press("escape")


async def test_the_palette_runs_a_command_of_the_page(open_app, train_toy):
    train_toy("mine")
    async with open_app("f4", "ctrl+p", *"rename") as driver:
        await driver.wait_for_text("another name")
        await driver.press("enter")
        await driver.wait_for_text("Rename mine")


async def test_the_colour_scheme_is_remembered(open_app):
    async with open_app("ctrl+l"):
        pass
    async with open_app() as driver:
        assert driver.app.current_theme is themes.LIGHT


async def test_a_damaged_store_is_reported_and_predict_still_works(open_app, home):
    home.mkdir()
    (home / "mvtui.db").write_text("not a database, but long enough to be read as one " * 9)
    async with open_app() as driver:
        for key in ("f4", "f5", "f6"):
            await driver.press(key)
            await driver.wait_for_text("damaged")
        await driver.press("f2", "down")
        await driver.wait_for_text("└")


async def test_an_exception_in_an_action_is_shown_and_logged(open_app, train_toy, home, monkeypatch):
    train_toy("mine")
    monkeypatch.setattr(RunsPage, "action_sort", lambda self: 1 / 0)
    async with open_app("f4", "s", expect_errors=True) as driver:
        await driver.wait_for_text("ZeroDivisionError")
        await driver.press("enter")
        await driver.wait_for_text("✓ Done")
    assert "Traceback" in (home / "app-error.log").read_text()


async def test_plugins_show_their_failures_and_their_pages(open_app, install_plugin):
    install_plugin("broken", "raise ImportError('no [/b] luck')")
    install_plugin("extra", PLUGIN_TEMPLATE.format("def compose(self): yield Static('hello from a plugin')"))
    async with open_app("f8", size=(160, 50)) as driver:
        driver.page.table.set_items(driver.page.table.items, lambda plugin: plugin.name == "broken")
        await driver.wait_for_text("✗ failed to load", "no [/b] luck", "Extra [/b]")
        driver.page.table.set_items(driver.page.table.items, lambda plugin: plugin.name == "extra")
        await driver.press("enter")
        await driver.wait_for_text("hello from a plugin")


async def test_the_example_screen_plugin_shows_clauses_as_text(open_app, install_plugin):
    if "tokens" not in (plugin.name for plugin in registry.load_plugins()):
        install_plugin("tokens", EXAMPLE_PLUGIN_PATH.read_text(encoding="utf-8"))
    async with open_app() as driver:
        await driver.wait_for_text("Tokens")
        await driver.press("ctrl+p", *"tokens")
        await driver.wait_for_text("From the plugin tokens")
        await driver.press("enter")
        await driver.paste_text("Fino, ali [/b] kasni")
        await driver.wait_for_text("fino", "ali · [ · / · b · ] · kasni")
        await driver.press("f4")
        await driver.wait_for_text("No runs yet")


@pytest.mark.parametrize("failure", FAILING_METHODS)
async def test_a_failing_plugin_page_does_not_affect_other_pages(open_app, install_plugin, failure):
    install_plugin("extra", PLUGIN_TEMPLATE.format(FAILING_METHODS[failure]))
    async with open_app(expect_errors=True) as driver:
        await driver.paste_text("dobro")
        await driver.wait_until(lambda: "extra/0" in driver.app.pages)
        driver.app.call_later(driver.app.switch_page, "extra/0")
        await driver.wait_until(lambda: driver.app.unexpected_errors and not driver.page.query("Extra"))
        await driver.wait_for_text("Extra [/b] failed")
        await driver.press("f4")
        await driver.wait_for_text("No runs yet")
        await driver.press("f2")
        await driver.paste_text(" jelo")
        await driver.wait_for_text("└ jelo")


async def test_plugin_page_gets_a_key_and_all_keys_stay_visible_at_80_columns(open_app, install_plugin):
    install_plugin("extra", PLUGIN_TEMPLATE.format("def compose(self): yield Static('hello from a plugin')"))
    async with open_app() as driver:
        await driver.wait_until(lambda: "extra/0" in driver.app.pages)
        await driver.press(driver.app.pages["extra/0"].key)
        await driver.wait_for_text("hello from a plugin")
        navigation, *_, footer = driver.text.split("\n")
        assert all(f"F{number} " in navigation for number in range(2, 10)) and "^q Quit" in footer


async def test_plugin_page_reads_the_selected_run(open_app, install_plugin, train_word_lists):
    train_word_lists("older"), train_word_lists("newer")
    methods = "def __init__(self, workspace): super().__init__(); self.workspace = workspace\n"
    methods += "    def render(self): return f'selected: {self.workspace.get_run().name}'"
    install_plugin("extra", PLUGIN_TEMPLATE.format(methods).replace("API_VERSION = 1", "API_VERSION = 2"))
    async with open_app("f5", "ctrl+r") as driver:
        await driver.select_choice("older")
        await driver.wait_until(lambda: "extra/0" in driver.app.pages)
        await driver.press(driver.app.pages["extra/0"].key)
        await driver.wait_for_text("selected: older")


async def test_page_key_does_not_wait_for_a_page_that_is_still_loading(open_app, monkeypatch):
    release_event = threading.Event()
    monkeypatch.setattr(runs, "list_runs", lambda store: release_event.wait(60) and [])
    monkeypatch.setattr(key_queue, "_INTERRUPT_DELAY_SECONDS", 0.05)
    async with open_app() as driver:
        driver.send_keys("f4", "s", "f8")
        await driver.wait_until(lambda: driver.app.current_mode == "plugins", timeout=30)
        release_event.set()
