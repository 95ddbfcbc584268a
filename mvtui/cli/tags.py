"""`mvtui tags`."""

import json
import shlex
import sys
import time
from pathlib import Path
from typing import Annotated

import typer

from mvtui.cli.options import Force, Json, Out, RunArgument
from mvtui.cli.output import print_json, print_renderables, print_stderr, print_stdout
from mvtui.cli.review import review_tags
from mvtui.errors import MvtuiError
from mvtui.formatting import format_count
from mvtui.store.database import Store
from mvtui.workflows.features.listing import get_feature, get_feature_run
from mvtui.workflows.tags import editing
from mvtui.workflows.tags.model import parse_feature_id
from mvtui.workflows.tags.review_queue import list_review_items

app = typer.Typer()

FeatureArguments = Annotated[list[int], typer.Argument(metavar="ID...", help="Feature ids.")]
TagArgument = Annotated[str, typer.Argument(metavar="TAG", help="A tag, or the name of any theme.")]
OptionalRun = Annotated[str | None, typer.Argument(metavar="[RUN]", help="Default: the run changed last.")]
Off = Annotated[bool, typer.Option("--off", help="Reverse this.")]


def _print_result(as_json: bool, message: str, **record: object) -> None:
    if as_json:
        print_json([record])
    else:
        print_stdout(message)


@app.command("add")
def add_tag(run: RunArgument, features: FeatureArguments, tag: TagArgument, as_json: Json = False) -> None:
    """Name one or several features. A feature can have several tags."""
    store = Store()
    previous_states = [get_feature(store, run, feature, top=4) for feature in dict.fromkeys(features)]
    name = editing.add_tag(store, run, features, tag)
    for feature in previous_states:
        words, suffix = (
            ", ".join(word for word, _ in feature.words),
            ", and is no longer noise" * feature.noise,
        )
        _print_result(
            as_json, f"Feature {feature.id} ({words}) is tagged '{name}'{suffix}.", id=feature.id, tag=name
        )


@app.command("remove")
def remove_tag(
    run: RunArgument,
    arguments: Annotated[list[str], typer.Argument(metavar="[ID] TAG")],
    as_json: Json = False,
) -> None:
    """Remove a tag from a feature; without ID, remove the whole theme."""
    *feature_arguments, tag = arguments
    features = [parse_feature_id(argument) for argument in feature_arguments]
    if len(features) > 1 or None in features:
        raise MvtuiError("Give a feature id and a tag, or only a tag. Put a tag with spaces in quotes.")
    feature = features[0] if features else None
    name = editing.remove_tag(Store(), run, feature, tag)
    suffix = "" if feature is None else f" from feature {feature}"
    _print_result(as_json, f"Removed '{name}'{suffix}. `mvtui tags undo` restores it.", id=feature, tag=name)


@app.command("rename")
def rename_tag(
    run: RunArgument,
    old: Annotated[str, typer.Argument(metavar="OLD")],
    new: Annotated[str, typer.Argument(metavar="NEW")],
    as_json: Json = False,
) -> None:
    """Rename a theme. If the new name is in use, the two are merged."""
    merged = editing.rename_tag(Store(), run, old, new)
    message = f"Merged '{old}' into '{new}'." if merged else f"Renamed '{old}' to '{new}'."
    _print_result(as_json, message, tag=new, merged=merged)


@app.command("merge")
def merge_themes(
    run: RunArgument,
    tags: Annotated[list[str], typer.Argument(metavar="TAG...", help="The themes to merge.")],
    into: Annotated[
        str | None, typer.Option("--into", metavar="NAME", help="The result's name. Default: the first TAG.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Merge themes into one, with the words, features and answers of all."""
    if len(tags) + (into is not None) < 2:
        raise MvtuiError("Name at least two themes, or one and --into NAME.")
    store = Store()
    name = editing.merge_themes(store, run, tags, into or editing.get_theme(store, run, tags[0]).name)
    _print_result(as_json, f"Merged {'; '.join(tags)} into '{name}'.", tag=name, merged=tags)


@app.command("split")
def split_theme(
    run: RunArgument,
    tag: TagArgument,
    new: Annotated[str, typer.Argument(metavar="NEW", help="The name of the part that is split off.")],
    parts: Annotated[list[str], typer.Argument(metavar="WORD-OR-ID...", help="What moves to NEW.")],
    as_json: Json = False,
) -> None:
    """Split a theme that mixes two subjects, by moving words or features to a new theme."""
    from mvtui.cli.features import print_theme
    from mvtui.workflows.themes import definition

    store = Store()
    words = [part for part in parts if parse_feature_id(part) is None]
    features = [feature for feature in map(parse_feature_id, parts) if feature is not None]
    print_theme(store, run, definition.split_theme(store, run, tag, new, words, features), as_json)


@app.command("hide")
def hide_theme(run: RunArgument, tag: TagArgument, off: Off = False, as_json: Json = False) -> None:
    """Leave a theme out of reports and --by-tag."""
    name = editing.set_hidden(Store(), run, tag, not off)
    _print_result(as_json, f"'{name}' is {'no longer ' * off}hidden.", tag=name, hidden=not off)


@app.command("category")
def set_category(
    run: RunArgument,
    tag: TagArgument,
    category: Annotated[str | None, typer.Argument(metavar="[CATEGORY]", help="Default: none.")] = None,
    as_json: Json = False,
) -> None:
    """Put a theme under a new or existing category."""
    name = editing.set_category(Store(), run, tag, category)
    message = f"'{name}' has no category." if category is None else f"'{name}' is under '{category}'."
    _print_result(as_json, message, tag=name, category=category)


@app.command("noise")
def mark_noise(run: RunArgument, features: FeatureArguments, off: Off = False, as_json: Json = False) -> None:
    """Mark features as noise, which reports and --by-tag leave out."""
    editing.set_noise(Store(), run, features, not off)
    for feature in features:
        message = f"Feature {feature} is {'no longer' if off else 'marked as'} noise."
        _print_result(as_json, message, id=feature, noise=not off)


@app.command("watch")
def watch_theme(run: RunArgument, tag: TagArgument, off: Off = False, as_json: Json = False) -> None:
    """Have reports list every hit of a theme, however rare."""
    name = editing.set_watch(Store(), run, tag, not off)
    _print_result(as_json, f"'{name}' is {'no longer ' * off}watched.", tag=name, watch=not off)


@app.command("list")
def list_tags(run: RunArgument, as_json: Json = False) -> None:
    """Every named theme, with its source, its words or features, and its number of documents."""
    from mvtui.workflows.themes.search import compute_theme_statistics

    store = Store()
    has_text, themes = get_feature_run(store, run).corpus_id is not None, editing.list_tags(store, run)
    statistics = compute_theme_statistics(store, run, themes) if has_text else [None] * len(themes)
    if as_json:
        pairs = zip(themes, statistics, strict=True)
        print_json(theme.to_record() | (counts.to_record() if counts else {}) for theme, counts in pairs)
    elif themes:
        from mvtui.views.features import render_tag_table

        print_renderables(render_tag_table(themes, statistics))
    else:
        print_stderr(f"There are no tags yet. Add one with: mvtui tags add {shlex.quote(run)} ID TAG")
    if items := list_review_items(store, run):
        print_stderr(f"{format_count(len(items), 'item')} to review: mvtui tags review {shlex.quote(run)}")


@app.command("undo")
def undo_change(run: OptionalRun = None, as_json: Json = False) -> None:
    """Revert the latest change. A whole carry or import is one change."""
    store = Store()
    change = editing.undo_last_change(store, run)
    message = f"Undid in '{get_feature_run(store, change.run).name}': {change.summary}."
    _print_result(as_json, message, **change.to_record())


@app.command("redo")
def redo_change(run: OptionalRun = None, as_json: Json = False) -> None:
    """Apply the change that was undone last again."""
    store = Store()
    change = editing.redo_last_change(store, run)
    message = f"Redid in '{get_feature_run(store, change.run).name}': {change.summary}."
    _print_result(as_json, message, **change.to_record())


@app.command("history")
def list_changes(run: RunArgument, as_json: Json = False) -> None:
    """Every change to the run's themes, newest first."""
    for change in editing.get_history(Store(), run):
        timestamp = time.strftime("%Y-%m-%d %H:%M", time.localtime(change.time))
        _print_result(
            as_json, f"{timestamp}  {change.summary}{' (undone)' * change.undone}", **change.to_record()
        )


@app.command("export")
def export_tags(
    run: RunArgument,
    file: Annotated[
        Path | None, typer.Argument(metavar="[FILE]", help="A .json file. Default: stdout.")
    ] = None,
    out: Out = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Write the themes, noise marks, answers and review queue as JSON."""
    from mvtui.workflows.tags import serialization

    if file and out:
        raise MvtuiError("Name the file once: either as FILE or with --out.")
    if (path := file or out) and str(path) != "-":
        serialization.export_tags(Store(), run, path, overwrite=force)
        print_stderr(f"Wrote {path}.")
    else:
        document = serialization.build_tag_document(Store(), run)
        sys.stdout.write(json.dumps(document, indent=None if as_json else 2) + "\n")


@app.command("import")
def import_tags(
    run: RunArgument,
    file: Annotated[str, typer.Argument(metavar="FILE", help="From `tags export`; - for stdin.")],
    as_json: Json = False,
) -> None:
    """Add the themes in a file to a run with the same features. None of your own is removed."""
    from mvtui.workflows.tags import serialization

    count = serialization.import_tags(Store(), run, file)
    message = f"Added {format_count(count, 'annotation')}." if count else "The run has all of these already."
    _print_result(as_json, message, added=count)


@app.command("carry")
def carry_tags(
    old: Annotated[str, typer.Argument(metavar="OLD", help="The run that has the tags.")],
    new: Annotated[str, typer.Argument(metavar="NEW", help="The run that gets them.")],
    as_json: Json = False,
) -> None:
    """Copy themes to a newer run. Uncertain matches of tags wait for `tags review`."""
    from mvtui.views.review import format_carry_summary, render_carry_outcomes
    from mvtui.workflows.tags import transfer

    outcomes = transfer.carry_tags(Store(), old, new)
    if as_json:
        print_json(outcome.to_record() for outcome in outcomes)
    else:
        print_renderables(render_carry_outcomes(outcomes))
    print_stderr(f"{format_carry_summary(outcomes)} Run '{old}' keeps all of its tags.")
    if any(outcome.outcome == "review" for outcome in outcomes):
        print_stderr(f"Next: mvtui tags review {shlex.quote(new)}")


app.command("review")(review_tags)
