"""`mvtui tags review`: prompts in a terminal, and lists or takes decisions as options in a script."""

import re
import sys
from typing import Annotated

import typer

from mvtui.cli.options import Json, RunArgument
from mvtui.cli.output import create_console, print_json, print_renderables, print_stderr, print_stdout
from mvtui.errors import MvtuiError
from mvtui.formatting import format_count
from mvtui.store.database import Store
from mvtui.workflows.tags import review_queue

_FEATURE_IDS = r"\d{1,9}(?:[ ,]+\d{1,9})*"
_PROMPT = "[a]ccept ✓, [r]eject, [s]kip, [q]uit, or the ids of other features"


def review_tags(
    run: RunArgument,
    accept: Annotated[
        list[str] | None,
        typer.Option("--accept", metavar="ITEM[=ID,ID]", help="For the proposed features, or for these."),
    ] = None,
    reject: Annotated[list[int] | None, typer.Option("--reject", metavar="ITEM", help="Drop it.")] = None,
    accept_all: Annotated[bool, typer.Option("--accept-all", help="Accept every other proposal.")] = False,
    list_only: Annotated[bool, typer.Option("--list", help="Show the queue and ask nothing.")] = False,
    as_json: Json = False,
) -> None:
    """Resolve the splits, merges and uncertain matches that `tags carry` queued."""
    store = Store()
    if accept or reject or accept_all:
        accepted = [_parse_acceptance(argument) for argument in accept or ()]
        for item, features in review_queue.resolve_review_items(
            store, run, accepted, reject or (), accept_all
        ):
            _print_decision(item, features, as_json)
    elif as_json:
        print_json(item.to_record() for item in review_queue.list_review_items(store, run))
    else:
        from mvtui.views.review import render_review_item

        is_interactive = not list_only and sys.stdin.isatty() and sys.stdout.isatty()
        for item in review_queue.list_review_items(store, run):
            print_renderables(render_review_item(item, create_console().width), "")
            if is_interactive and not _prompt_for_decision(store, run, item.id):
                break
    if item_count := len(review_queue.list_review_items(store, run)):
        hint = "Resolve one with --accept ITEM or --reject ITEM."
        print_stderr(f"{format_count(item_count, 'item')} to review. {hint}")
    else:
        print_stderr("The review queue is empty.")


def _parse_integers(text: str) -> list[int]:
    return [int(digits) for digits in re.findall(r"\d+", text)]


def _parse_acceptance(argument: str) -> tuple[int, list[int]]:
    if not re.fullmatch(rf"\d{{1,9}}(={_FEATURE_IDS})?", argument):
        raise MvtuiError(f"'{argument}' names no item. Write --accept 3, or --accept 3=17,21 for features.")
    item_id, *features = _parse_integers(argument)
    return item_id, features


def _print_decision(item: review_queue.ReviewItem, features: list[int], as_json: bool) -> None:
    if as_json:
        print_json([{"id": item.id, "accepted": bool(features), "features": features}])
    elif features:
        print_stdout(f"Put {item.title} on feature {', '.join(map(str, features))}.")
    else:
        print_stdout(f"Rejected {item.title}.")


def _prompt_for_decision(store: Store, run: str, item_id: int) -> bool:
    """Prompt until the answer is valid, and return False if the user quits."""
    while True:
        try:
            answer: str = typer.prompt(_PROMPT, default="s", err=True).strip().lower()
        except typer.Abort:
            return False
        try:
            if answer == "r":
                review_queue.reject_review_item(store, run, item_id)
            elif answer == "a" or re.fullmatch(_FEATURE_IDS, answer):
                review_queue.accept_review_item(store, run, item_id, _parse_integers(answer))
            elif answer not in ("s", "q"):
                continue
            return answer != "q"
        except MvtuiError as error:
            print_stderr(str(error))
