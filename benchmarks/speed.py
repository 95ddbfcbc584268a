"""Time and peak memory of every workflow through every interface, at three input sizes.

python -m benchmarks.speed [quick] [workflows] [app] [doc2feat] [mvrnn] [--small]

Without a part name, all parts run. `--small` divides the sizes by ten, to try the script.
"""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks import inputs
from benchmarks.common import DATA_DIRECTORY, print_table, time_mvtui, time_python, use_scratch_store
from mvtui.example import REVIEWS

FILMS_PATH = DATA_DIRECTORY / "hr" / "films.train.csv"
SENTENCE = "Hrana nije bila loša, ali dostava je užasno kasnila."
ROW_COUNTS = (500, 5_000, 50_000)

# Per workflow: its command, and the same in Python. Both use the names that `time_workflows` provides.
WORKFLOWS = {
    "read": ("data check {file}", "load_dataset([file], labelled=True)"),
    "tokenize": (None, "Batch(texts).tokens()"),
    "train mvrnn": ("train mvrnn {file}", "mvtui.train('mvrnn', file)"),
    "train doc2feat": ("train doc2feat {file} --seed 1", "mvtui.train('doc2feat', file, seed=1)"),
    "predict": ("predict --file {file} --out {out}.csv --force", "mvtui.predict(texts)"),
    "explain": ("explain {sentence}", "mvtui.explain(sentence).records()"),
    "compare": (
        "compare {file} --models majority,sentilex,tfidf",
        "mvtui.compare(file, models=['majority', 'sentilex', 'tfidf'])",
    ),
    "list": ("features list old", "mvtui.features('old')"),
    "search": ("features list old --search hladna", "mvtui.features('old', search='hladna')"),
    "annotate": ("annotate old {file} --out {out}.npy --force", "mvtui.annotate('old', texts)"),
    "carry": ("tags carry old new", "mvtui.carry('old', 'newer')"),
    "analyze": ("analyze {file} --name analyzed", "mvtui.analyze(file)"),
    "analyze --from": ("analyze {more} --from analyzed", "mvtui.analyze(more, from_run='analyzed')"),
    "catalogs apply": ("catalogs apply new delivery", "mvtui.apply_catalog('newer', 'delivery')"),
    "report": ("report old", "mvtui.report('old')"),
    "report --mentions": (
        "report analyzed --mentions --out {out}.csv --force",
        "mvtui.report('analyzed').mentions()",
    ),
    "report --emerging": (
        "report analyzed --file {more} --emerging",
        "mvtui.report('analyzed', more).emerging()",
    ),
    "feedback next": ("feedback next old tema0", "mvtui.open_feedback('old', 'tema0').list_questions(5)"),
    "feedback add": (
        "feedback add old tema0 --yes 1 --no 2",
        "mvtui.add_answers('old', 'tema0', yes=[3], no=[4])",
    ),
    "export": (
        "runs export old {out}.zip --with-text --force",
        "export_run(Store(), 'old', out, with_text=True, overwrite=True)",
    ),
}
# The libraries are imported before timing starts, as in a notebook that is already open.
API_SCRIPT = """
import sys, time
from pathlib import Path
import mvtui
from mvtui.plugin import Batch
from mvtui.store.database import Store
from mvtui.workflows.datasets.loading import load_dataset
from mvtui.workflows.runs.bundles import export_run
functions = [getattr(mvtui, name) for name in mvtui.__all__]
file, more, out, sentence = Path(sys.argv[1]), Path(sys.argv[2]), Path(sys.argv[3] + ".zip"), sys.argv[4]
texts = load_dataset([file], labelled=False).whole().texts
start = time.perf_counter()
{call}
print(time.perf_counter() - start)
"""


def format_cell(seconds: float, megabytes: float) -> str:
    return f"{seconds:.2f} s, {megabytes:.0f} MB"


def measure_quick_commands(directory: Path, scale: float) -> None:
    time_mvtui("train", "doc2feat", REVIEWS, "--name", "example")
    commands = (
        ["--help"], ["predict", "vrlo dobro"], ["runs", "list"], ["tags", "add", "example", "0", "hladno"],
        ["features", "list", "example"],
    )  # fmt: skip

    def iter_command_rows() -> Iterator[tuple[str, ...]]:
        for command in commands:
            pairs = [
                (time_python("-c", "import numpy, typer").seconds, time_mvtui(*command).seconds)
                for _ in range(10)
            ]
            baseline, seconds = map(min, zip(*pairs, strict=True))
            cells = f"{1000 * seconds:.0f} ms", f"{1000 * baseline:.0f} ms", f"{seconds / baseline:.2f}×"
            yield f"`{' '.join(command)}`", *cells

    def iter_compilation_rows() -> Iterator[tuple[str, ...]]:
        for model in ("mvrnn", "doc2feat"):
            os.environ["NUMBA_CACHE_DIR"] = str(directory / f"numba-{model}")
            first, second = (time_mvtui("train", model, REVIEWS).seconds for _ in range(2))
            yield model, f"{first:.1f} s", f"{second:.1f} s", f"{first - second:.1f} s"
        del os.environ["NUMBA_CACHE_DIR"]

    print_table(["Command", "Time", "`import numpy, typer`", "Ratio"], iter_command_rows())
    print_table(
        ["Training on the example", "First time", "Second time", "Compiling"], iter_compilation_rows()
    )


def time_workflows(directory: Path, row_count: int) -> dict[tuple[str, str], str]:
    """Return a table cell per workflow and interface."""
    os.environ["MVTUI_HOME"] = str(directory / f"home-{row_count}")
    names = {
        "file": inputs.write_reviews(directory / "reviews.csv", row_count),
        "more": inputs.write_reviews(directory / "more.csv", row_count // 10),
        "out": directory / "out",
        "sentence": SENTENCE,
    }
    for seed, run in enumerate(("old", "new", "newer")):
        time_mvtui("train", "doc2feat", names["file"], "--name", run, "--seed", seed)
    time_python("-c", "import mvtui\nfor feature in range(10): mvtui.tag('old', feature, f'tema{feature}')")
    cells = {}
    for workflow, (command, call) in WORKFLOWS.items():
        if command:
            timing = time_mvtui(*(word.format(**names) for word in command.split()))
            cells[workflow, "CLI"] = format_cell(timing.seconds, timing.megabytes)
        timing = time_python("-c", API_SCRIPT.format(call=call), *names.values())
        cells[workflow, "Python"] = format_cell(float(timing.stdout.split()[-1]), timing.megabytes)
    return cells


def measure_workflows(directory: Path, scale: float) -> None:
    row_counts = list(dict.fromkeys(max(int(count * scale), 300) for count in ROW_COUNTS))
    columns = [time_workflows(directory, count) for count in row_counts]
    rows = ([*key, *(column[key] for column in columns)] for key in columns[0])
    print_table(["Workflow", "Interface", *(f"{count:,} reviews" for count in row_counts)], rows)


def measure_app(directory: Path, scale: float) -> None:
    print(time_python("-m", "benchmarks.app", *(["start"] if scale < 1 else [])).stdout)


def measure_doc2feat(directory: Path, scale: float) -> None:
    print(time_python("-m", "benchmarks.features_speed", *(["--small"] if scale < 1 else [])).stdout)


def measure_mvrnn(directory: Path, scale: float) -> None:
    print(time_python("-m", "benchmarks.mvrnn_speed", *(["explain"] if scale < 1 else [])).stdout)


PARTS = {
    "quick": measure_quick_commands,
    "workflows": measure_workflows,
    "app": measure_app,
    "doc2feat": measure_doc2feat,
    "mvrnn": measure_mvrnn,
}


def main(arguments: list[str]) -> None:
    for name in [name for name in PARTS if name in arguments] or PARTS:
        with use_scratch_store() as directory:
            PARTS[name](directory, 0.1 if "--small" in arguments else 1)


if __name__ == "__main__":
    main(sys.argv[1:])
