"""Time the app in a pseudo-terminal: its start, key latencies, and each workflow at three sizes.

python -m benchmarks.app [start] [long] [keys] [labelling] [large] [features]
    [--keep DIRECTORY] [--reviews N]...

With no part named, all of them run.
"""

import argparse
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import chdir, contextmanager
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks import inputs
from benchmarks.common import DATA_DIRECTORY, print_table, time_mvtui, use_scratch_store
from benchmarks.speed import FILMS_PATH, ROW_COUNTS, SENTENCE
from benchmarks.terminal import Latency, Terminal, open_terminal
from mvtui.store import runs
from mvtui.store.database import Store
from mvtui.workflows.runs import lifecycle
from mvtui.workflows.tags import editing

IMDB_PATH = DATA_DIRECTORY / "en" / "imdb.train.csv.gz"
EMPTY_APP_SOURCE = """
from textual.app import App
from textual.widgets import Static
class Empty(App):
    def compose(self): yield Static("ready")
Empty().run()
"""
TYPED_TEXT = (
    "Hrana je bila odlična i topla, ali dostava je kasnila sat vremena i nisu donijeli sok. Nije loše."
)
LONG_TEXT_LENGTH = 55_000
WINDOW_SIZES = ((80, 24), (160, 50))
MODEL_LOADED = "bundled, by language"
VERDICT = "negative|neutral|positive|no answer"
F3, F4, F5, F6, F7 = "\x1bOR", "\x1bOS", "\x1b[15~", "\x1b[17~", "\x1b[18~"
DOWN, TAB, BACK_TAB, ENTER, ESCAPE, CTRL_O, CTRL_S = "\x1b[B", "\t", "\x1b[Z", "\r", "\x1b", "\x0f", "\x13"
LATENCY_COLUMNS = ["window", "first repaint, p95", "whole answer, median", "p95", "CPU, p95"]


def encode_paste(text: object) -> str:
    return f"\x1b[200~{text}\x1b[201~"


@contextmanager
def start_app(size: tuple[int, int]) -> Iterator[Terminal]:
    with open_terminal(size, "-m", "mvtui") as terminal:
        terminal.wait_for(MODEL_LOADED)
        terminal.drain_output(0.5)
        yield terminal


def format_latencies(name: str, size: tuple[int, int], latencies: list[Latency]) -> tuple[str, ...]:
    first_output, expected_output, cpu = np.percentile(latencies, 95, axis=0)
    values = (first_output, np.median(latencies, axis=0)[1], expected_output, cpu)
    return name, f"{size[0]}×{size[1]}", *(f"{value:.0f} ms" for value in values)


def time_start(repeat: int = 11) -> None:
    def time_process(pattern: str, *arguments: str) -> Latency:
        with open_terminal(WINDOW_SIZES[0], *arguments) as terminal:
            return terminal.wait_for(pattern)

    pairs = [
        (time_process("ready", "-c", EMPTY_APP_SOURCE), time_process("for an example", "-m", "mvtui"))
        for _ in range(repeat)
    ]
    _, wall_times, cpu_times = np.median(pairs, axis=0).T
    rows = (
        (name, f"{baseline:.0f} ms", f"{measured:.0f} ms", f"{measured / baseline:.2f}×")
        for name, (baseline, measured) in (("time", wall_times), ("CPU", cpu_times))
    )
    print_table([f"To the first screen, median of {repeat}", "empty Textual app", "mvtui", "ratio"], rows)


def time_long_text() -> None:
    """Time each letter to its echo, at a typist's pace, and then to its new verdict and tree."""
    text = " ".join(pl.read_csv(FILMS_PATH)["text"])[:LONG_TEXT_LENGTH]

    def measure_windows() -> Iterator[tuple[str, ...]]:
        for size in WINDOW_SIZES:
            with start_app(size) as terminal:
                terminal.press(encode_paste(text + " "), VERDICT)
                terminal.wait_until_idle()
                word = "neprepoznatljivostima" * 2
                echoes = [terminal.press(letter, word[: index + 1]) for index, letter in enumerate(word)]
                yield format_latencies("the letter", size, echoes)
                answers = []
                for letter in TYPED_TEXT[:20]:
                    terminal.wait_until_idle()
                    answers.append(terminal.press(letter, VERDICT))
                yield format_latencies("verdict and tree", size, answers)

    print_table([f"Predict on {LONG_TEXT_LENGTH:,} characters", *LATENCY_COLUMNS], measure_windows())


def prepare_store(home: Path, document_count: int, run_count: int) -> Store:
    """Analyze IMDB's reviews or, for more documents, their sentences. The other runs are copies of one."""
    os.environ["MVTUI_HOME"] = str(home)
    store = Store(home)
    if not runs.run_exists(store, "corpus"):
        store.ensure_directory()
        frame = pl.read_csv(IMDB_PATH)
        if document_count > len(frame):
            frame = frame.with_columns(pl.col("text").str.split(".")).explode("text")
            frame = frame.filter(pl.col("text").str.contains("[a-z]"))
        frame.sample(document_count, seed=0).write_csv(corpus_path := home / "corpus.csv")
        time_mvtui("analyze", corpus_path, "--name", "corpus")
        time_mvtui("train", "majority", FILMS_PATH, "--name", "original")
        columns = {
            name: value
            for name, value in vars(runs.get_run(store, "original")).items()
            if name not in ("id", "name")
        }
        for _ in range(run_count - 2):
            with runs.create_run(store, None, **columns) as run_id:
                runs.update_run(store, run_id, status="done")
    return store


@contextmanager
def run_background_training(store: Store) -> Iterator[None]:
    arguments = ("train", "mvrnn", FILMS_PATH, "--set", "epochs=10000", "--detach", "--json")
    run_id = time_mvtui(*arguments).json[0]["run"]
    try:
        yield
        if runs.get_run(store, run_id).status != "running":
            raise SystemExit("The training ended before the measurement did.")
    finally:
        if runs.get_run(store, run_id).status == "running":
            lifecycle.cancel_run(store, run_id)
        lifecycle.delete_run(store, run_id)


def time_keys(home: Path, document_count: int, run_count: int) -> None:
    def measure_windows() -> Iterator[tuple[str, ...]]:
        for size in WINDOW_SIZES:
            with start_app(size) as terminal:
                yield format_latencies(
                    "Predict", size, [terminal.press(letter, VERDICT) for letter in TYPED_TEXT]
                )
                terminal.press(F5, "opens them all")
                yield format_latencies(
                    "Features", size, [terminal.press(DOWN, r"\d reviews?\b") for _ in range(60)]
                )

    with run_background_training(prepare_store(home, document_count, run_count)):
        title = f"{document_count:,} documents, {run_count:,} runs, one training"
        print_table([title, *LATENCY_COLUMNS], measure_windows())


def time_labelling(home: Path, document_count: int = 25_000, answer_count: int = 40) -> None:
    """Time an answer to the next question, for the first theme of the report. The answers are undone."""
    prepare_store(home, document_count, 2)

    def measure_windows() -> Iterator[tuple[str, ...]]:
        for size in WINDOW_SIZES:
            with start_app(size) as terminal:
                terminal.press(F6, "enter reads")
                terminal.press("l", "Question 1")
                terminal.wait_until_idle()
                keys = np.random.default_rng(0).choice(["y", "n"], answer_count).tolist()
                latencies = [
                    terminal.press(key, rf"Question {number}\b") for number, key in enumerate(keys, 2)
                ]
                terminal.press("u" * answer_count, r"\b0 answers")
                yield format_latencies("Labelling", size, latencies)

    print_table([f"{document_count:,} reviews, {answer_count} answers", *LATENCY_COLUMNS], measure_windows())


def run_workflows(terminal: Terminal, path: Path, added_path: Path) -> Iterator[tuple[str, Latency]]:
    """Each latency is from the key that starts the work to its result on the screen."""

    def press(key: str, pattern: str = "") -> Latency:
        terminal.wait_until_idle()
        return terminal.press(key, pattern)

    yield "explain", press(encode_paste(SENTENCE), VERDICT)
    press(CTRL_S + encode_paste(path), "Replace")
    yield "predict", press(ENTER, r"scored\.csv:")

    press(CTRL_O + encode_paste(path), "Catalog")
    yield "analyze", press(ENTER, "enter reads")
    press("rrenamed", "Rename")
    terminal.wait_until_idle()
    yield "rename a theme", terminal.press_and_wait_until_idle(ENTER)
    press("C", "narrow")
    press("general")
    terminal.wait_until_idle()
    yield "apply a catalog", terminal.press_and_wait_until_idle(ENTER)
    yield "open the reviews", press(ENTER, "on line")
    yield "correct a theme", press("n", "Stored: it")
    yield "correct a sign", press("s", "Stored as")
    press(ESCAPE, "Teach")
    yield "open the labelling queue", press("l", "Does this review")
    yield "answer a question", press("y", "Yes: ")
    press(ESCAPE, "Teach")
    press("a" + encode_paste(added_path), "Add reviews")
    yield "add a tenth more reviews", press(ENTER, r"added: [\d,]+ reviews")
    yield "new and rising", press("n", "makes a theme of it|No word")
    press(ESCAPE, "Teach")
    press("b", "narrow")
    press("label")
    yield "group", press(ENTER, "groups by")
    yield "heatmap", press("h", "Complaints by")
    press(ESCAPE, "Teach")
    press("w", "Replace")
    yield "save the report", press(ENTER, "Wrote report")

    yield "open Train", press(F3, "dimensions")
    yield "read and tokenise", press(encode_paste(path), "usable")
    yield "train mvrnn", press(CTRL_S, "Done in")
    press(ESCAPE, "usable")
    press(TAB * 3 + ENTER, "doc2feat")
    press("d" + ENTER, "window")
    yield "train doc2feat", press(CTRL_S, "Done in")

    yield "list", press(F5, "opens them all")
    press("cold", "narrow")
    yield "carry", press(ENTER, "unmatched")
    press("/", "filter")
    yield "search", press(encode_paste("hladna"), "largest first")
    press(ENTER + "a" + encode_paste(path) + TAB + encode_paste("out.npy"), r"out\.npy")
    yield "annotate", press(ENTER, r"out\.npy;")
    terminal.wait_until_idle()
    yield "report", terminal.press_and_wait_until_idle(F6)

    press(F4, "by started")
    press("x", "With texts")
    press(TAB * 2 + ENTER + DOWN + ENTER + BACK_TAB * 2, "yes")
    yield "export", press(ENTER, r"\.mvtui\.")

    press(F7, "Folds")
    press(encode_paste(path), "usable")
    press(TAB * 3 + encode_paste("majority,sentilex,tfidf"), "tfidf")
    yield "compare", press(CTRL_S, "leads|ahead")


def measure_workflows(directory: Path, review_count: int) -> dict[str, str]:
    directory.mkdir()
    os.environ["MVTUI_HOME"] = str(directory / "home")
    frame = pl.read_csv(inputs.write_reviews(directory / "all.csv", review_count * 11 // 10))
    frame[:review_count].write_csv(path := directory / "reviews.csv")
    frame[review_count:].write_csv(added_path := directory / "added.csv")
    time_mvtui("train", "doc2feat", path, "--name", "old")
    for feature in range(10):
        editing.add_tag(Store(), "old", feature, f"tema {feature}")
    with chdir(directory), start_app(WINDOW_SIZES[1]) as terminal:
        cells = {
            name: f"{latency.expected_output_ms / 1000:.2f} s ({latency.cpu_ms / 1000:.2f})"
            for name, latency in run_workflows(terminal, path, added_path)
        }
        return cells | {"peak memory": f"{terminal.peak_megabytes:.0f} MB"}


def time_workflows(directory: Path, review_counts: Sequence[int]) -> None:
    columns = [measure_workflows(directory / str(count), count) for count in review_counts]
    rows = ([name, *(column[name] for column in columns)] for name in columns[0])
    print_table(["Time (the app's own CPU)", *(f"{count:,} reviews" for count in review_counts)], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*")
    parser.add_argument(
        "--keep", type=Path, help="Build the stores of keys, labelling and large here, and reuse them."
    )
    parser.add_argument("--reviews", type=int, action="append", help="Other sizes for the features part.")
    arguments = parser.parse_args()
    with use_scratch_store() as directory:
        stores_directory = arguments.keep or directory
        parts: dict[str, Callable[[], None]] = {
            "start": time_start,
            "long": time_long_text,
            "keys": lambda: time_keys(stores_directory / "small", 25_000, 2),
            "labelling": lambda: time_labelling(stores_directory / "small"),
            "large": lambda: time_keys(stores_directory / "large", 250_000, 1000),
            "features": lambda: time_workflows(directory, arguments.reviews or ROW_COUNTS),
        }
        if unknown_parts := set(arguments.parts) - set(parts):
            parser.error(f"there is no part '{unknown_parts.pop()}'")
        for name in arguments.parts or parts:
            parts[name]()


if __name__ == "__main__":
    main()
