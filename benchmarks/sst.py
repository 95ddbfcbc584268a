"""The MV-RNN on the Stanford Sentiment Treebank: accuracy, and training time beside PyTorch.

python -m benchmarks.sst
"""

import os
import time
from pathlib import Path
from statistics import mean

import numpy as np

from benchmarks.common import DATA_DIRECTORY, print_table, time_call, time_mvtui, use_scratch_store
from benchmarks.torch_mvrnn import TorchTrainer
from mvtui.plugin import Dataset, registry
from mvtui.workflows.datasets.loading import load_dataset
from mvtui.workflows.training.context import create_standalone_context

SEEDS = (0, 1, 2)
TRAIN_PATH, DEV_PATH, TEST_PATH = (
    DATA_DIRECTORY / "en" / "sst" / f"{part}.txt" for part in ("train", "dev", "test")
)
ACCURACY_METRICS = {"all nodes": "node_accuracy", "sentences": "accuracy", "binary": "binary_accuracy"}


def time_epoch(data: Dataset) -> float:
    """Return the minimum time between the ends of two epochs, which includes the averaging."""
    end_times = []
    context = create_standalone_context(
        report=lambda _, done, total, metrics: metrics and end_times.append(time.perf_counter())
    )
    spec = registry.get_model_spec("mvrnn")
    spec.train(data, spec.configure(values={"epochs": 4}), context)
    return float(np.diff(end_times).min())


def time_compilation(directory: Path) -> tuple[float, bool, bool]:
    """Return the compilation time, and whether the first and the second training announce it."""
    os.environ["NUMBA_CACHE_DIR"] = str(directory / "compiled")
    first, second = (time_mvtui("train", "mvrnn", DEV_PATH, "--set=epochs=1", "--json") for _ in range(2))
    announced = (any("Compiling" in note for note in run.json[0]["notes"]) for run in (first, second))
    return first.seconds - second.seconds, *announced


def main() -> None:
    with use_scratch_store() as directory:
        compile_seconds, *announced = time_compilation(directory)
        runs = [
            time_mvtui("train", "mvrnn", TRAIN_PATH, "--test", TEST_PATH, "--seed", seed, "--json")
            for seed in SEEDS
        ]
        scores = [[100 * run.json[0]["metrics"][key] for key in ACCURACY_METRICS.values()] for run in runs]
        rows = [*zip(SEEDS, scores, strict=True), ("mean", map(mean, zip(*scores, strict=True)))]
        print_table(["seed", *ACCURACY_METRICS], ([seed, *(f"{x:.1f}" for x in row)] for seed, row in rows))

        data, settings = load_dataset([str(TRAIN_PATH)], labelled=True), runs[0].json[0]["settings"]
        epoch_seconds, fastest_run = time_epoch(data), min(runs, key=lambda run: run.seconds)
        peer = TorchTrainer(data.whole(), settings["dimensions"], settings["matrices"])
        peer_seconds = time_call(peer.train_epoch, repeat=2)
        print_table(
            ["", "seconds", ""],
            [
                ["One PyTorch epoch", f"{peer_seconds:.2f}", ""],
                ["One mvrnn epoch", f"{epoch_seconds:.2f}", f"{peer_seconds / epoch_seconds:.1f}× as fast"],
                [
                    "The whole `train mvrnn`",
                    f"{fastest_run.seconds:.1f}",
                    f"{fastest_run.seconds / peer_seconds:.1f} epochs, {fastest_run.megabytes:.0f} MB",
                ],
                ["Compiling", f"{compile_seconds:.1f}", f"announced in {sum(announced)} of 2 trainings"],
            ],
        )


if __name__ == "__main__":
    main()
