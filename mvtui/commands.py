"""The built-in commands. The CLI imports each target on demand, and plugins cannot take these names."""

from typing import NamedTuple


class BuiltinCommand(NamedTuple):
    target: str
    """A function or a Typer group, as `module:attribute` relative to `mvtui.cli`."""
    summary: str


BUILTIN_COMMANDS = {
    "analyze": BuiltinCommand("analyze:analyze", "Turn reviews into a report with named themes."),
    "predict": BuiltinCommand("predict:predict", "Predict the sentiment of texts."),
    "explain": BuiltinCommand("predict:explain", "Show how a text's sentiment was computed."),
    "train": BuiltinCommand("train:train", "Train a model and store the run."),
    "evaluate": BuiltinCommand("evaluate:evaluate", "Evaluate a run on labelled texts."),
    "compare": BuiltinCommand("compare:compare", "Train every sentiment model on one split."),
    "features": BuiltinCommand("features:app", "List, search, define and export features."),
    "tags": BuiltinCommand("tags:app", "Name features, and carry the names between runs."),
    "catalogs": BuiltinCommand("catalogs:app", "List, show and apply catalogs of ready themes."),
    "feedback": BuiltinCommand("feedback:app", "Correct a theme, so that it learns from the answers."),
    "annotate": BuiltinCommand("annotate:annotate", "Convert documents to feature vectors."),
    "report": BuiltinCommand("report:report", "Report praise and complaints by theme."),
    "data": BuiltinCommand("data:app", "Check a file, or mine phrases from it."),
    "runs": BuiltinCommand("runs:app", "Manage stored runs."),
    "plugins": BuiltinCommand("plugins:app", "List, create and check plugins."),
}
