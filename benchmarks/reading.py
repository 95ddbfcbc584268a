"""Reading and writing tables, against the libraries' own readers.

python -m benchmarks.reading
"""

import json
from pathlib import Path

import polars as pl

from benchmarks.common import print_table, time_call, time_mvtui, use_scratch_store
from mvtui.example import REVIEWS
from mvtui.io.schema.dates import parse_dates
from mvtui.io.table import open_table
from mvtui.io.writers.tables import write_table

ROW_COUNT = 300_000
WIDE_ROW_COUNT = 2000


def read_texts(path: Path) -> int:
    return sum(len(chunk.batch.texts) for chunk in open_table(path, labels="ignore").iter_chunks())


def measure_formats(directory: Path, reviews: pl.DataFrame) -> None:
    csv_path, lines_path, document_path = (directory / name for name in ("a.csv", "a.jsonl", "a.json"))
    reviews.write_csv(csv_path)
    reviews.write_ndjson(lines_path)
    document_path.write_text(json.dumps({"reviews": reviews.to_dicts()}), "utf-8")
    dates = reviews["datum"].str.to_date().dt.strftime("%d.%m.%Y.")
    jobs = {
        "read CSV": (lambda: read_texts(csv_path), lambda: pl.read_csv(csv_path)["tekst"].to_list()),
        "read JSON Lines": (
            lambda: read_texts(lines_path),
            lambda: pl.read_ndjson(lines_path)["tekst"].to_list(),
        ),
        "read wrapped JSON": (
            lambda: read_texts(document_path),
            lambda: pl.read_json(document_path)["reviews"][0].struct.field("tekst").to_list(),
        ),
        "parse dates": (lambda: parse_dates(dates), lambda: dates.str.to_date("%d.%m.%Y.")),
        "write CSV": (
            lambda: write_table(directory / "out.csv", [reviews], overwrite=True),
            lambda: reviews.write_csv(directory / "out.csv"),
        ),
    }
    print_table(
        [f"{ROW_COUNT:,} reviews", "mvtui, s", "Polars, told the format, s"],
        ([name, *(f"{time_call(job, repeat=2):.2f}" for job in pair)] for name, pair in jobs.items()),
    )


def measure_width(directory: Path, reviews: pl.DataFrame, column_count: int) -> list[object]:
    path = directory / "wide.csv"
    columns = {f"c{index}": pl.col("poslovnica") for index in range(column_count - 1)}
    reviews.head(WIDE_ROW_COUNT).select("tekst", **columns).write_csv(path)
    timing = time_mvtui("predict", "--file", path, "--out", directory / "out.csv", "--force", repeat=2)
    return [f"{column_count:,}", f"{timing.seconds:.2f}", f"{timing.cpu_seconds:.2f}"]


def main() -> None:
    reviews = pl.read_csv(REVIEWS).sample(ROW_COUNT, with_replacement=True, seed=0)
    with use_scratch_store() as directory:
        measure_formats(directory, reviews)
        print_table(
            [f"`predict --file`, {WIDE_ROW_COUNT:,} rows: columns", "s", "CPU s"],
            (measure_width(directory, reviews, column_count) for column_count in (100, 1000, 10_000)),
        )


if __name__ == "__main__":
    main()
