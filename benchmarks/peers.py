"""The peers, as a competent user of each library would write them.

python -m benchmarks.peers train tfidf|fasttext TRAIN.csv MODEL
python -m benchmarks.peers predict tfidf|fasttext MODEL IN.csv OUT.csv

Files are read and written with the `csv` module, so that no peer pays for importing pandas.
"""

import argparse
import csv
import gzip
import random
import re
import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from itertools import batched
from pathlib import Path
from typing import Any

_TOKEN = re.compile(r"\w+|[^\w\s]")
_LABEL_PREFIX = "__label__"
_ROWS_PER_BATCH = 20_000

Predictions = tuple[list[str], list[float]]
"""Each text's label, and that label's probability."""


def train_tfidf(texts: Sequence[str], labels: Sequence[str]) -> Any:
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline, make_union

    features = make_union(
        TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True),
        TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True),
    )
    classifier = LogisticRegression(C=3, class_weight="balanced", max_iter=1000)
    return make_pipeline(features, classifier).fit(texts, labels)


def predict_tfidf(model: Any, texts: Sequence[str]) -> Predictions:
    probabilities = model.predict_proba(texts)
    return model.classes_[probabilities.argmax(axis=1)].tolist(), probabilities.max(axis=1).tolist()


def _tokenize_text(text: str) -> str:
    return " ".join(_TOKEN.findall(text.lower()))


def train_fasttext(texts: Sequence[str], labels: Sequence[str], seed: int = 0) -> Any:
    import fasttext

    lines = [
        f"{_LABEL_PREFIX}{label} {_tokenize_text(text)}\n" for text, label in zip(texts, labels, strict=True)
    ]
    random.Random(seed).shuffle(lines)  # fastText reads in order, and a file may be sorted by label
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "train.txt")
        path.write_text("".join(lines), "utf-8")
        return fasttext.train_supervised(
            str(path), epoch=25, lr=0.5, wordNgrams=2, minn=3, maxn=5, dim=30, bucket=500_000, seed=seed,
            thread=2, verbose=0,
        )  # fmt: skip


def predict_fasttext(model: Any, texts: Sequence[str]) -> Predictions:
    labels, probabilities = model.predict([_tokenize_text(text) for text in texts])
    return [row[0].removeprefix(_LABEL_PREFIX) for row in labels], [float(row[0]) for row in probabilities]


def read_table(path: Path) -> dict[str, list[str]]:
    """Return the columns of a CSV file, which may be gzipped, by name."""
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8", newline="") as file:
        return {name: values for name, *values in zip(*csv.reader(file), strict=True)}


def _train_peer(peer: str, input_path: Path, model_path: Path) -> None:
    table = read_table(input_path)
    if peer == "fasttext":
        train_fasttext(table["text"], table.get("label") or table["rating"]).save_model(str(model_path))
    else:
        import joblib

        joblib.dump(train_tfidf(table["text"], table["label"]), model_path)


def _load_peer(peer: str, model_path: Path) -> Callable[[Sequence[str]], Predictions]:
    if peer == "fasttext":
        import fasttext

        return partial(predict_fasttext, fasttext.load_model(str(model_path)))
    import joblib

    return partial(predict_tfidf, joblib.load(model_path))


def _predict_file(peer: str, model_path: Path, input_path: Path, output_path: Path) -> None:
    predict = _load_peer(peer, model_path)
    with (
        input_path.open(encoding="utf-8", newline="") as input_file,
        output_path.open("w", encoding="utf-8", newline="") as output_file,
    ):
        reader, writer = csv.reader(input_file), csv.writer(output_file)
        header = next(reader)
        text_column = header.index("text")
        writer.writerow([*header, "predicted", "probability"])
        for rows in batched(reader, _ROWS_PER_BATCH, strict=False):
            results = zip(rows, *predict([row[text_column] for row in rows]), strict=True)
            writer.writerows([*row, label, f"{probability:.4f}"] for row, label, probability in results)


def main() -> None:
    parser = argparse.ArgumentParser(description="Train or run a peer.")
    commands = parser.add_subparsers(required=True)
    for name, action, paths in (
        ("train", _train_peer, "input model"),
        ("predict", _predict_file, "model input output"),
    ):
        command = commands.add_parser(name)
        command.set_defaults(action=action)
        command.add_argument("peer", choices=("tfidf", "fasttext"))
        for path in paths.split():
            command.add_argument(f"{path}_path", type=Path)
    arguments = vars(parser.parse_args())
    arguments.pop("action")(**arguments)


if __name__ == "__main__":
    main()
