"""The page registry. A page's module is imported when the page is first opened."""

import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mvtui.tui.base import Page

PAGE_KEYS = tuple(f"f{number}" for number in range(2, 13))

_SUMMARIES = {
    "Predict": "The sentiment of a text, explained",
    "Train": "Train a model on a file",
    "Runs": "Stored runs and their results",
    "Features": "The word clusters of a run: read and tag",
    "Report": "What people praise and complain about",
    "Compare": "Every sentiment model on one split",
    "Plugins": "What is installed",
}


@dataclass(frozen=True)
class PageEntry:
    title: str
    summary: str
    create: Callable[[], "Page"]
    key: str


def get_built_in_pages() -> dict[str, PageEntry]:
    def create_page(title: str) -> "Page":
        page: Page = pkgutil.resolve_name(f"mvtui.tui.screens.{title.lower()}:{title}Page")()
        return page

    return {
        title.lower(): PageEntry(title, summary, partial(create_page, title), key)
        for (title, summary), key in zip(_SUMMARIES.items(), PAGE_KEYS, strict=False)
    }


def load_plugin_pages() -> dict[str, PageEntry]:
    """Import every plugin, and give its pages the free function keys in plugin order. Call it in a job."""
    from mvtui.plugin.registry import load_plugins
    from mvtui.tui.screens.hosted import HostedPage
    from mvtui.views.text import truncate_line

    free_keys = iter(PAGE_KEYS[len(_SUMMARIES) :])
    return {
        get_plugin_page_name(plugin.name, index): PageEntry(
            truncate_line(str(spec.title), 24),
            f"From the plugin {plugin.name}",
            partial(HostedPage, spec),
            next(free_keys, ""),
        )
        for plugin in load_plugins()
        for index, spec in enumerate(plugin.screens)
    }


def get_plugin_page_name(plugin_name: str, screen_index: int) -> str:
    return f"{plugin_name}/{screen_index}"
