"""Mean KL on the test rows of the IMDB bigram table.

python -m benchmarks.bigrams
"""

from statistics import mean

from benchmarks.common import DATA_DIRECTORY, print_table, time_mvtui, use_scratch_store

SEEDS = (0, 1, 2)
TRAIN_PATH, TEST_PATH = (DATA_DIRECTORY / "en" / f"bigrams.{split}.csv" for split in ("train", "test"))


def evaluate_model(title: str, *arguments: str, seeds: tuple[int, ...] = SEEDS) -> list[str]:
    runs = [
        time_mvtui("train", *arguments, TRAIN_PATH, "--test", TEST_PATH, "--seed", seed, "--json")
        for seed in seeds
    ]
    divergences = [run.json[0]["metrics"]["kl"] for run in runs]
    return [title, f"{mean(divergences):.4f}", ", ".join(f"{kl:.4f}" for kl in divergences)]


def main() -> None:
    with use_scratch_store():
        rows = [
            evaluate_model("The training mean", "majority", seeds=SEEDS[:1]),
            evaluate_model("mvrnn, start=none", "mvrnn", "--set=start=none"),
            evaluate_model("mvrnn", "mvrnn"),
        ]
        print_table(["model", "KL", "by seed"], rows)


if __name__ == "__main__":
    main()
