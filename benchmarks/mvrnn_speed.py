"""The MV-RNN's training and prediction beside fastText, as whole processes with default settings.

python -m benchmarks.mvrnn_speed [train] [imdb] [predict] [explain]

Without arguments, all parts run.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import mvtui
from benchmarks import inputs
from benchmarks.common import (
    DATA_DIRECTORY,
    Timing,
    print_table,
    time_call,
    time_mvtui,
    time_python,
    use_scratch_store,
)
from mvtui.views.sentiment import render_tree

FILMS_PATH = DATA_DIRECTORY / "hr" / "films.train.csv"
BULK_ROW_COUNT = 500_000
SMALL_ROW_COUNT = 500
LONG_TEXT_CHARACTERS = 55_000


def format_timing(timing: Timing) -> str:
    return f"{timing.seconds:.2f} s ({timing.cpu_seconds:.1f} s CPU), {timing.megabytes:.0f} MB"


def format_comparison(title: str, timing: Timing, peer_timing: Timing) -> list[str]:
    return [
        title,
        format_timing(timing),
        format_timing(peer_timing),
        f"{peer_timing.seconds / timing.seconds:.1f}×",
    ]


def print_training_table(directory: Path, paths: list[Path], repeat: int) -> None:
    def iter_rows() -> Iterator[list[str]]:
        for path in paths:
            peer_timing = time_python(
                "-m", "benchmarks.peers", "train", "fasttext", path, directory / "peer", repeat=repeat
            )
            yield format_comparison(
                path.name.split(".")[0], time_mvtui("train", "mvrnn", path, repeat=repeat), peer_timing
            )

    time_mvtui("train", "mvrnn", FILMS_PATH)  # compiles the kernels
    print_table(["Training on", "`mvrnn`", "fastText", "Speed-up"], iter_rows())


def measure_training(directory: Path) -> None:
    print_training_table(directory, [FILMS_PATH, DATA_DIRECTORY / "hr" / "stars-sr.train.csv"], repeat=3)


def measure_imdb_training(directory: Path) -> None:
    print_training_table(directory, [DATA_DIRECTORY / "en" / "imdb.train.csv.gz"], repeat=1)


def measure_prediction(directory: Path) -> None:
    """Both models learn from the films set, and label the same sentences from one CSV file into another."""
    large_path = inputs.write_sentences(directory / "large.csv", BULK_ROW_COUNT)
    small_path = inputs.write_sentences(directory / "small.csv", SMALL_ROW_COUNT)
    output_path, peer = directory / "output.csv", ("-m", "benchmarks.peers")
    time_mvtui("train", "mvrnn", FILMS_PATH, "--name", "films")
    time_python(*peer, "train", "fasttext", FILMS_PATH, directory / "peer")

    def time_prediction(path: Path, *options: str, repeat: int) -> Timing:
        return time_mvtui("predict", "--file", path, "--out", output_path, "--force", *options, repeat=repeat)

    models = {"trained": ("--run", "films"), "bundled": ()}
    peer_timing = time_python(
        *peer, "predict", "fasttext", directory / "peer", large_path, output_path, repeat=2
    )
    print_table(
        [f"{BULK_ROW_COUNT:,} sentences", "`mvrnn`", "fastText", "Speed-up"],
        (
            format_comparison(name, time_prediction(large_path, *options, repeat=2), peer_timing)
            for name, options in models.items()
        ),
    )
    baseline = time_python("-c", "import numpy, typer", repeat=8).seconds
    seconds = {
        name: time_prediction(small_path, *options, repeat=8).seconds for name, options in models.items()
    }
    print_table(
        [f"{SMALL_ROW_COUNT} sentences", "`mvrnn`", "`import numpy, typer`", "Ratio"],
        (
            [name, f"{value:.2f} s", f"{baseline:.2f} s", f"{value / baseline:.1f}×"]
            for name, value in seconds.items()
        ),
    )


def measure_explanation(directory: Path) -> None:
    """Explain a long text and render its first lines, as the app does after each key."""
    predictor, text = mvtui.load(), " ".join(inputs.generate_sentences(1000))[:LONG_TEXT_CHARACTERS]
    seconds = time_call(lambda: render_tree(predictor.explain(text), max_lines=120), repeat=10)
    print_table(["Characters", "`explain`"], [[f"{len(text):,}", f"{1000 * seconds:.0f} ms"]])


PARTS = {
    "train": measure_training,
    "imdb": measure_imdb_training,
    "predict": measure_prediction,
    "explain": measure_explanation,
}


def main(part_names: list[str]) -> None:
    for name in part_names or PARTS:
        with use_scratch_store() as directory:
            PARTS[name](directory)


if __name__ == "__main__":
    main(sys.argv[1:])
