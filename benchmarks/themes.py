"""Precision and recall of defined themes on the Serbian delivery reviews.

`themes_labels.csv` is model-labelled, by reading: 700 random rows of `train`, on which the seeds were chosen,
and every row of `test`, of which it lists those with a theme. Rows count from 0.

- cold: food came cold or lukewarm.
- late: a delivery was late or too slow.
- missing: something that was ordered or due with the order did not come. A wrong dish does not count.

Run: python -m benchmarks.themes
"""

import csv
from collections.abc import Iterator
from pathlib import Path

from benchmarks.common import DATA_DIRECTORY, print_table, time_mvtui, use_scratch_store

SEEDS = {
    "cold": ["hladna", "mlaka", "ledena"],
    "late": ["kasni", "čekali", "stigla posle"],
    "missing": ["zaboravili", "nisam dobio", "stiglo bez"],
}
# What reading the hits and misses in the sample of `train` added: words, then exclusions.
REFINEMENTS = {
    "cold": (["cold"], ["nije hladna"]),
    "late": (
        ["posle sat", "spora", "sat i po", "dva sata", "late"],
        ["ne kasni", "bez kašnjenja", "jedva čekam", "ne čeka", "sporije"],
    ),
    "missing": (
        [
            *("nisu stavili", "nije doneo", "nisu poslali", "nije spakovan", "nije isporučen"),
            *("nedostaje", "fali", "bez pribora", "poslato bez"),
        ],
        ["nije falilo", "stiglo bez greške"],
    ),
}


def measure_split(split: str) -> Iterator[tuple[object, ...]]:
    with Path(__file__).with_name("themes_labels.csv").open() as file:
        records = [record for record in csv.DictReader(file) if record["file"] == split]
    labels = {int(record["row"]): record["themes"].split() for record in records}
    time_mvtui("train", "doc2feat", DATA_DIRECTORY / "hr" / f"stars-sr.{split}.csv", "--name", split)
    for theme, seeds in SEEDS.items():
        added_seeds, exclusions = REFINEMENTS[theme]
        expected_rows = {row for row, themes in labels.items() if theme in themes}
        steps = {
            "three seeds": seeds,
            "refined on train": [*added_seeds, *(f"--not={x}" for x in exclusions)],
        }
        for step, arguments in steps.items():
            time_mvtui("features", "define", split, theme, *arguments)
            rows = {
                document["row"] for document in time_mvtui("features", "docs", split, theme, "--json").json
            }
            rows = rows & labels.keys() if split == "train" else rows
            hit_count = len(rows & expected_rows)
            precision, recall = hit_count / len(rows), hit_count / len(expected_rows)
            yield split, theme, step, len(expected_rows), len(rows), f"{precision:.2f}", f"{recall:.2f}"


def main() -> None:
    with use_scratch_store():
        header = ("File", "Theme", "Definition", "Labelled", "Found", "Precision", "Recall")
        print_table(header, (row for split in ("train", "test") for row in measure_split(split)))


if __name__ == "__main__":
    main()
