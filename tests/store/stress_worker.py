"""Repeats one job until it is killed. Prints the seconds per iteration, then each tag once it is stored."""

import itertools
import sys
import time
from pathlib import Path

from mvtui import notifications
from mvtui.store.database import Store
from mvtui.workflows.tags.editing import add_tag, undo_last_change

store = Store()


def repeat_tagging(prefix):
    for index in itertools.count():
        add_tag(store, "kept", 0, tag := f"oznaka {prefix}-{index}")
        yield tag


def repeat_job(job, example_path, bundle_path):
    from mvtui.workflows.runs.bundles import import_run
    from mvtui.workflows.runs.lifecycle import delete_run
    from mvtui.workflows.tags.transfer import carry_tags
    from mvtui.workflows.training.request import TrainRequest
    from mvtui.workflows.training.trainer import train_model

    target_run = train_model(store, TrainRequest("doc2feat", [example_path])) if job == "carry" else None
    runs_to_delete = []
    while True:
        if job == "train":
            train_model(store, TrainRequest("doc2feat", [example_path]))
            train_model(store, TrainRequest("tfidf", [example_path], holdout=0))
        elif job == "import":
            import_run(store, Path(bundle_path))
        elif job == "carry":
            carry_tags(store, "source", target_run.id)
            undo_last_change(store, target_run.id)
        else:
            runs_to_delete = runs_to_delete or [import_run(store, Path(bundle_path)).run for _ in range(6)]
            delete_run(store, runs_to_delete.pop().id)
        yield None


def main(job, *arguments):
    if job == "tag-25":
        print(*itertools.islice(repeat_tagging(*arguments), 25), sep="\n")
        return
    example_path, bundle_path, prefix = arguments
    iterations = repeat_tagging(prefix) if job == "tag" else repeat_job(job, example_path, bundle_path)
    next(iterations)  # warm-up, which includes the imports
    start_time = time.monotonic()
    next(iterations)
    print(time.monotonic() - start_time, flush=True)
    for tag in iterations:
        if tag:
            print(tag, flush=True)


with notifications.suppress_notes():
    main(*sys.argv[1:])
