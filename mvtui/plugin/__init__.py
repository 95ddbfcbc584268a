"""The public plugin API: everything that a plugin may import from mvtui."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from mvtui.arrays import Floats, Ints, Mask, offsets_of, ranges, row_sums
from mvtui.data.batch import Batch, Trees
from mvtui.data.dataset import Dataset, MemoryDataset
from mvtui.data.labels import Labels
from mvtui.data.word_vectors import WordVectors
from mvtui.errors import Cancelled, MvtuiError
from mvtui.formatting import format_count
from mvtui.hints import format_command, format_option, format_setting
from mvtui.io.readers.spec import ReaderSpec
from mvtui.lang import (
    LANGUAGES,
    STEMMER_VERSION,
    STORED_LANGUAGE_NAMES,
    UNDETERMINED,
    Language,
    LanguageRules,
    detect_corpus_language,
    detect_languages,
    find_majority_language,
    find_stem_candidates,
    get_rules,
    is_content_word,
    is_generic_sentiment_word,
    parse_language,
    resolve_languages,
    stem_vocabulary,
    stem_word,
)
from mvtui.lang.normalization import fold, normal
from mvtui.native.kernel import NativeKernel
from mvtui.notifications import note
from mvtui.plugin.formats import ExporterSpec
from mvtui.plugin.hooks import API_VERSION, CatalogSpec, CommandSpec, ScreenSpec, hookimpl
from mvtui.plugin.kernels import jit
from mvtui.plugin.models import (
    Context,
    Explains,
    Features,
    HasCentres,
    HasVectors,
    Model,
    Node,
    Predictions,
    Sentiment,
)
from mvtui.plugin.settings import NoSettings, setting
from mvtui.plugin.spec import ModelSpec, lazy
from mvtui.plugin.state import load_state, save_state
from mvtui.plugin.workspace import Workspace
from mvtui.text.encoder import DEFAULT_ENCODER, TextEncoder, load_encoder
from mvtui.text.segmentation import Break, breaks
from mvtui.text.tokenizers import WHITESPACE, WORDS
from mvtui.text.tokens import Tokens, WordCounter
from mvtui.word_cache import WordCache

if TYPE_CHECKING:
    from mvtui.io.input_file import InputFile
    from mvtui.io.options import ReadOptions
    from mvtui.store.runs import Run
    from mvtui.views.report.findings import Findings
    from mvtui.workflows.tags.model import Theme

__all__ = [
    "API_VERSION", "DEFAULT_ENCODER", "LANGUAGES", "STEMMER_VERSION", "STORED_LANGUAGE_NAMES", "UNDETERMINED",
    "WHITESPACE", "WORDS", "Batch", "Break", "Cancelled", "CatalogSpec", "CommandSpec", "Context", "Dataset",
    "Explains", "ExporterSpec", "Features", "Findings", "Floats", "HasCentres", "HasVectors", "InputFile",
    "Ints", "Labels", "Language", "LanguageRules", "Mask", "MemoryDataset", "Model", "ModelSpec",
    "MvtuiError", "NativeKernel", "NoSettings", "Node", "Predictions", "ReadOptions", "ReaderSpec", "Run",
    "ScreenSpec", "Sentiment", "TextEncoder", "Theme", "Tokens", "Trees", "WordCache", "WordCounter",
    "WordVectors",
    "Workspace", "breaks", "detect_corpus_language", "detect_languages", "find_majority_language",
    "find_stem_candidates", "fold", "format_command", "format_count", "format_option", "format_setting",
    "get_rules", "hookimpl", "is_content_word", "is_generic_sentiment_word", "jit", "lazy", "load_encoder",
    "load_state", "normal", "note", "offsets_of", "parse_language", "ranges", "resolve_languages", "row_sums",
    "save_state", "setting", "stem_vocabulary", "stem_word",
]  # fmt: skip

# Imported on first use, because most commands import this package and need none of them.
_LAZY_MODULES = {
    "Findings": "views.report.findings",
    "InputFile": "io.input_file",
    "ReadOptions": "io.options",
    "Run": "store.runs",
    "Theme": "workflows.tags.model",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _LAZY_MODULES:
            raise AttributeError(f"module 'mvtui.plugin' has no attribute '{name}'")
        return getattr(import_module(f"mvtui.{_LAZY_MODULES[name]}"), name)
