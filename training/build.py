"""Rebuild the bundled models from their model-labelled data: python -m training.build"""

import argparse
import sys
from pathlib import Path

from mvtui.plugin import Batch, Labels, MemoryDataset
from mvtui.store.model_files import save_model
from mvtui.workflows.sentiment.encoder_head import FILE_NAME as HEAD_FILE_NAME
from mvtui.workflows.training.context import create_standalone_context
from mvtui_mvrnn import BUNDLED_DIRECTORIES, Settings
from mvtui_mvrnn.model import MVRNN
from mvtui_mvrnn.preprocessing.vocabulary import Vocabulary
from mvtui_mvrnn.training.train import train
from training.compiler import compile_vocabulary
from training.language import load_language
from training.phrases import RowCounts, RowGenerator
from training.ratings import RatedText, compute_distributions

SEED = 0
LABELS = Labels.evenly_spaced([str(rating) for rating in range(1, 11)])
SETTINGS = Settings(start="none", teacher="none", epochs=3, rate=0.05, dropout=0.0)


def train_model(rows: list[RatedText], vocabulary: Vocabulary, settings: Settings = SETTINGS) -> MVRNN:
    data = MemoryDataset(Batch([row.text for row in rows], compute_distributions(rows)), LABELS, "phrases")
    model = train(data, settings, create_standalone_context(SEED), vocabulary)
    # A text without evidence gets the class bias alone, so a symmetric one gives it a score of 0.
    class_bias = model.weights.class_bias
    class_bias[:] = (class_bias + class_bias[::-1]) / 2
    return model


def build_model(code: str, output_directory: Path, scale: float) -> None:
    language = load_language(code)
    rows = list(RowGenerator(language, SEED).generate_rows(RowCounts().scale(scale)))
    print(f"Training {code} on {len(rows):,} rows", file=sys.stderr)
    model = train_model(rows, compile_vocabulary(language))
    # Saving replaces the directory, and the encoder head does not depend on the model.
    head = (BUNDLED_DIRECTORIES[code] / HEAD_FILE_NAME).read_bytes()
    save_model(output_directory, "mvrnn", model, LABELS)
    (output_directory / HEAD_FILE_NAME).write_bytes(head)
    output_directory.chmod(0o755)
    print(output_directory)


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m training.build", description=__doc__)
    parser.add_argument("--lang", choices=list(BUNDLED_DIRECTORIES), help="build one language instead of all")
    parser.add_argument("--out", type=Path, help="write to OUT/LANG instead of replacing the bundled models")
    parser.add_argument("--scale", type=float, default=1.0, help="a factor on the number of generated rows")
    options = parser.parse_args(arguments)
    for code in [options.lang] if options.lang else BUNDLED_DIRECTORIES:
        build_model(code, options.out / code if options.out else BUNDLED_DIRECTORIES[code], options.scale)


if __name__ == "__main__":
    main()
