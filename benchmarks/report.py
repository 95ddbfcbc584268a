"""The accuracy of the report's themes and signs, and its speed.

    python -m benchmarks.report [quality] [train] [speed]

report_labels.csv is model-labelled, and was fixed before the report was tuned. It has 100 rows, counted from
0, of each `test` file. The rows were shuffled by `random.Random(0)`. The first 50 without a contrast word
("ali", "jedino") were read, and the first 86 (delivery) or 90 (stars-sr) with one. Of those read, it keeps
the first 50 that both praise and complain (stars-sr has 49), and fills up with the first of the others.
A theme that one review both praises and faults is "both": it has no right sign, and counts only for recall.

report_train_labels.csv has 240 rows of the `train` files, model-labelled in the same way, most of them with a
contrast word. `train` measures on those, and is the part that may guide a change.
"""

import csv
import sys
from collections import Counter
from collections.abc import Iterator
from itertools import product
from pathlib import Path

from benchmarks.common import DATA_DIRECTORY, print_table, time_mvtui, use_scratch_store
from mvtui import notifications
from mvtui.lang.normalization import fold
from mvtui.store.database import Store
from mvtui.workflows.features.listing import list_features
from mvtui.workflows.report import Selection, build_report
from mvtui.workflows.sentiment.prediction import load_predictor
from mvtui.workflows.tags.editing import add_tag
from mvtui.workflows.themes.definition import define_theme

LABEL_FILES = {"test": "report_labels.csv", "train": "report_train_labels.csv"}
DATASETS = ("delivery", "stars-sr")
THEME_SOURCES = ("seed words", "tagged features")
SEEDS = {
    "food": "hrana klopa jelo obrok ukus* okus preukus* neukus* bezukus* fino pizza pica meso piletina "
    "salata palačinke ćevapi pljeskavica burger giros gyros lazanje pomfrit lepinja sendvič umak sos tijesto "
    "testo tortilja roštilj juha supa čorba pasta toplo vruće hladno svježe sveže kvalitet*",
    "speed": "dostava isporuka kasn* zakasn* čekati brz* vrijeme vreme vremena minuta min sat ranije točno "
    "tačno rok",
    "portion": "porcija količina obilno obilat* ogroman",
    "price": "cijena cena skupo preskup* skuplj* jeftin* povoljn* novac pare naplat*",
    "staff": "dostavljač osoblje usluga ljubaz* neljubaz* pristojan nepristojan vozač kurir",
    "order": "zaborav* nedostaj* fali* umjesto umesto krivo pogreš* nisam_dobio nisam_dobila nismo_dobili "
    "nisu_doneli nisu_donijeli nisu_stavili niste_stavili",
}

Signs = dict[tuple[int, str], str]
"""The sign by row and theme."""


def get_seeds(theme: str) -> list[str]:
    return [seed.replace("_", " ") for seed in SEEDS[theme].split()]


def prepare_runs(store: Store, dataset: str) -> None:
    """Create the themes from `train` alone, as seed words and as tags on learned features."""
    train_path = DATA_DIRECTORY / "hr" / f"{dataset}.train.csv"
    time_mvtui("train", "mvrnn", train_path, "--name", f"{dataset} mvrnn")
    for source in THEME_SOURCES:
        time_mvtui("train", "doc2feat", train_path, "--name", f"{dataset} {source}")
    features = list_features(store, f"{dataset} tagged features", top=1)
    for theme in SEEDS:
        define_theme(store, f"{dataset} seed words", theme, get_seeds(theme))
        # A feature is tagged if its top word starts like a seed.
        prefixes = tuple(fold(seed[: max(len(seed) - 1, 4)]) for seed in get_seeds(theme))
        for feature in features:
            if any(fold(word).startswith(prefixes) for word, _ in feature.words):
                add_tag(store, f"{dataset} tagged features", feature.id, theme)


def read_labelled_rows(dataset: str, split: str) -> tuple[list[str], Signs]:
    with (DATA_DIRECTORY / "hr" / f"{dataset}.{split}.csv").open(encoding="utf-8", newline="") as file:
        texts = [row["text"] for row in csv.DictReader(file)]
    with Path(__file__).with_name(LABEL_FILES[split]).open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["file"] == dataset]
    signs = {(index, theme): row[theme] for index, row in enumerate(rows) for theme in SEEDS if row[theme]}
    return [texts[int(row["row"])] for row in rows], signs


def count_outcomes(
    store: Store, run: str, sentiment: str | None, texts: list[str], expected: Signs
) -> Counter[str]:
    report = build_report(store, run, sources=[texts], sentiment=sentiment, include_untagged=False)
    actual = {
        (quote.row, theme): quote.side
        for theme in report.theme_names
        for quote in report.get_reviews(Selection(theme))
    }
    # The whole-review baseline has the easier task: it always takes a side, while the report may say neutral.
    review_scores = load_predictor(store, sentiment).score_texts(texts).scores
    counts = Counter(expected=len(expected), actual=len(actual), matched=len(actual.keys() & expected.keys()))
    for (row, theme), sign in expected.items():
        counts["signed"] += sign != "both"
        if sign != "both" and (row, theme) in actual:
            for prefix in ("", f"{sign} "):
                counts[f"{prefix}judged"] += 1
                counts[f"{prefix}correct"] += actual[row, theme] == sign
                counts[f"{prefix}baseline"] += int((review_scores[row] > 0) == (sign == "positive"))
    return counts


def measure_quality(store: Store, split: str) -> None:
    def iter_rows() -> Iterator[tuple[str, ...]]:
        for source, model in product(THEME_SOURCES, ("bundled", "mvrnn")):
            counts = Counter[str]()
            for dataset in DATASETS:
                sentiment = None if model == "bundled" else f"{dataset} mvrnn"
                counts += count_outcomes(
                    store, f"{dataset} {source}", sentiment, *read_labelled_rows(dataset, split)
                )
            accuracies = (
                f"{counts[f'{prefix}correct'] / counts[total]:.1%} "
                f"({counts[f'{prefix}baseline'] / counts[total]:.1%}) of {counts[total]}"
                for prefix, total in (("", "judged"), ("negative ", "negative judged"), ("", "signed"))
            )
            recall = f"{counts['matched'] / counts['expected']:.1%} of {counts['expected']}"
            yield source, model, recall, f"{counts['matched'] / counts['actual']:.1%}", *accuracies

    print("\nIn brackets: the whole review's sentiment, given to the same themes.")
    sign_columns = ("Right sign, given a match", "The same, complaints only", "Right theme and sign, of all")
    print_table(("Themes", "Sentiment", "Theme recall", "Theme precision", *sign_columns), iter_rows())


def measure_speed(directory: Path) -> None:
    train_path, test_path = (DATA_DIRECTORY / "en" / f"imdb.{split}.csv.gz" for split in ("train", "test"))
    time_mvtui("train", "doc2feat", train_path, "--name", "imdb")
    output = ("--out", directory / "out.csv", "--force")
    timings = {
        "predict --file": time_mvtui("predict", "--file", test_path, *output),
        "annotate": time_mvtui("annotate", "imdb", test_path, *output),
        "report": time_mvtui("report", "imdb", *output),
        "report --file": time_mvtui("report", "imdb", "--file", test_path, *output),
    }
    reference_seconds = timings["predict --file"].seconds + timings["annotate"].seconds
    rows = (
        (
            f"`{name}`",
            f"{timing.seconds:.1f}",
            f"{timing.seconds / reference_seconds:.2f}×",
            f"{timing.megabytes:.0f} MB",
        )
        for name, timing in timings.items()
    )
    print_table(("Command", "Seconds", "Of `predict` plus `annotate`", "Peak memory"), rows)


def main(parts: list[str]) -> None:
    with use_scratch_store() as directory, notifications.suppress_notes():
        splits = [split for part, split in (("train", "train"), ("quality", "test")) if part in parts]
        for dataset in DATASETS if splits else ():
            prepare_runs(Store(), dataset)
        for split in splits:
            measure_quality(Store(), split)
        if "speed" in parts:
            measure_speed(directory)


if __name__ == "__main__":
    main(sys.argv[1:] or ["quality", "speed"])
