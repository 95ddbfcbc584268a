"""Themes and sentiment of reviews.

The functions are imported on first use, so that the CLI starts without them.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mvtui.api.analysis import analyze
    from mvtui.api.catalogs import apply_catalog, list_catalogs
    from mvtui.api.feedback import add_answers, correct_side, list_answers, open_feedback
    from mvtui.api.reports import report
    from mvtui.api.sentiment import evaluate, explain, load, predict
    from mvtui.api.themes import (
        annotate,
        carry,
        define,
        documents,
        features,
        hide_theme,
        merge_themes,
        redo,
        rename_theme,
        set_category,
        split_theme,
        tag,
        tags,
        undo,
    )
    from mvtui.api.training import compare, runs, train
    from mvtui.errors import MvtuiError

__all__ = [
    "MvtuiError",
    "add_answers",
    "analyze",
    "annotate",
    "apply_catalog",
    "carry",
    "compare",
    "correct_side",
    "define",
    "documents",
    "evaluate",
    "explain",
    "features",
    "hide_theme",
    "list_answers",
    "list_catalogs",
    "load",
    "merge_themes",
    "open_feedback",
    "predict",
    "redo",
    "rename_theme",
    "report",
    "runs",
    "set_category",
    "split_theme",
    "tag",
    "tags",
    "train",
    "undo",
]  # fmt: skip

_MODULES = {
    "errors": ("MvtuiError",),
    "api.catalogs": ("apply_catalog", "list_catalogs"),
    "api.analysis": ("analyze",),
    "api.feedback": ("add_answers", "correct_side", "list_answers", "open_feedback"),
    "api.reports": ("report",),
    "api.sentiment": ("evaluate", "explain", "load", "predict"),
    "api.training": ("compare", "runs", "train"),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in __all__:
            raise AttributeError(f"module 'mvtui' has no attribute '{name}'")
        module = next((module for module, names in _MODULES.items() if name in names), "api.themes")
        return getattr(import_module(f"mvtui.{module}"), name)

    def __dir__() -> list[str]:
        return __all__
