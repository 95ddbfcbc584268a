"""Hyperparameters: the user's settings, and defaults that suit the kind and amount of data."""

from dataclasses import dataclass, replace

from mvtui.plugin import Dataset
from mvtui_mvrnn import Settings
from mvtui_mvrnn.preprocessing import tree_builder
from mvtui_mvrnn.training.warm_start import Pretrained

MIN_ROWS_TO_VALIDATE = 50
MAX_FEW_ROWS = 200
MAX_ROWS_TO_KEEP_VOCABULARY = 1_000
MAX_SMALL_TABLE_ROWS = 5_000
MIN_ROWS_FOR_TWO_FOLDS = 3_000
MAX_SHORT_PHRASE_TOKENS = 4
MIN_LONG_TEXT_TOKENS = 50
MAX_RATE_FACTOR = 2.5
POOL_FROM = {
    "operators": tree_builder.WORD,
    "clauses": tree_builder.BEFORE_MARK,
    "everything": tree_builder.NEVER,
}


@dataclass(frozen=True, kw_only=True)
class Hyperparameters:
    max_epochs: int
    min_epochs: int = 1
    early_stopping_epochs: int = 1  # cross-validation stops after this many epochs without a lower loss
    tolerance: float = 0.0  # a smaller relative decrease of the loss does not delay that
    batch_size: int = 16
    fold_count: int = 4
    validation_folds: int = 4  # how many of the folds are held out in turn; 0 for no cross-validation
    decays: tuple[float, ...] = (0.0,)  # the candidates for the weight decay
    dropout: float = 0.0  # of the elements of a word's vector
    word_dropout: float = 0.0  # of whole word vectors
    rate: float  # the learning rate of an n-gram's vector; the next three are multiples of it
    word_rate: float = 3.0
    matrix_rate: float = 1.0
    shared_rate: float = 1.0
    negation_rate: float = 1.0  # a multiple of `matrix_rate`
    class_bias_rate: float = 0.3
    class_ratio_exponent: float = 0.0  # a feature's rate is scaled by its log-count ratio to this power
    initial_accumulator: float = 1.0  # of AdaGrad
    balanced: bool = False  # rare classes weigh more, and the output is calibrated afterwards
    span_length_exponent: float = 0.0  # a labelled node of a tree weighs its length to this power
    label_smoothing: float = 0.0  # in a tree, the weight that a phrase's label gives each adjacent class
    gram_sizes: tuple[int, ...] = (3, 4, 5)
    min_matrix_count: int = 20  # occurrences that a word needs to get a matrix
    pool_from: int = POOL_FROM["operators"]
    contrast_scale: float = 0.6  # the ratio between successive polynomial contrasts in the output layer
    pretrained_scale: float = 0.4  # the factor on the vectors of a pretrained model
    lemma_features: bool = False  # add a feature for each entry of a pretrained lexicon that occurs
    keep_shared_weights: bool = False  # of a pretrained model, so that training starts from its answers
    keep_vocabulary: bool = False  # of a pretrained model: add and train only content words
    paper_method: bool = False


# Negation learns slowly here: whole reviews would teach that "nije jako dobro" is praise.
SENTENCES = Hyperparameters(
    max_epochs=10, rate=0.013, word_rate=4, matrix_rate=12, shared_rate=3, negation_rate=0.15,
    class_ratio_exponent=0.6, word_dropout=0.35, balanced=True, pretrained_scale=0.85, tolerance=0.002,
)  # fmt: skip
# A few rows only adjust a pretrained model: the vectors of content words, and the class bias.
FEW_SENTENCES = Hyperparameters(
    max_epochs=5, validation_folds=0, rate=0.05, word_rate=1, matrix_rate=0, shared_rate=0,
    class_bias_rate=0.04, pretrained_scale=1, keep_shared_weights=True, keep_vocabulary=True,
)  # fmt: skip
TREES = Hyperparameters(
    max_epochs=8, early_stopping_epochs=2, fold_count=10, validation_folds=2, decays=(2.0,), dropout=0.15,
    rate=0.05, word_rate=7, matrix_rate=4, shared_rate=10, initial_accumulator=0.1, span_length_exponent=0.1,
    label_smoothing=0.06, pool_from=POOL_FROM["clauses"], contrast_scale=1.0, pretrained_scale=0.7,
)  # fmt: skip
SMALL_PHRASE_TABLE = Hyperparameters(
    max_epochs=40, early_stopping_epochs=10, fold_count=5, validation_folds=5, decays=(0.1, 1, 3, 10, 30),
    rate=0.1, min_matrix_count=5, contrast_scale=0.45, pretrained_scale=0.3,
)  # fmt: skip
PHRASE_TABLE = Hyperparameters(max_epochs=12, early_stopping_epochs=2, rate=0.1, initial_accumulator=0.1)
PAPER = Hyperparameters(
    max_epochs=100, batch_size=1, validation_folds=0, rate=0.1, word_rate=1, min_matrix_count=1,
    paper_method=True,
)  # fmt: skip


def select_hyperparameters(data: Dataset, settings: Settings, start: Pretrained | None) -> Hyperparameters:
    is_small = data.rows <= MAX_SMALL_TABLE_ROWS
    if settings.method != "default":
        defaults = PAPER if is_small else replace(PAPER, max_epochs=20)
    elif start and data.kind == "sentences" and data.rows <= MAX_FEW_ROWS:
        defaults = FEW_SENTENCES
    elif data.kind == "phrases":
        defaults = SMALL_PHRASE_TABLE if is_small else PHRASE_TABLE
        if data.whole().tokens().lengths.max() <= MAX_SHORT_PHRASE_TOKENS:
            defaults = replace(defaults, pool_from=POOL_FROM["clauses"])
    elif data.kind == "trees":
        defaults = TREES
    else:
        # Pooling divides a word's gradient by the square root of the text's length.
        length_ratio = float(data.whole().tokens().lengths.mean()) / MIN_LONG_TEXT_TOKENS
        defaults = replace(SENTENCES, rate=SENTENCES.rate * min(max(length_ratio**0.5, 1), MAX_RATE_FACTOR))
        if start and data.rows <= MAX_ROWS_TO_KEEP_VOCABULARY:
            defaults = replace(defaults, pretrained_scale=1, keep_shared_weights=True, keep_vocabulary=True)

    defaults = replace(defaults, lemma_features=start is not None)
    if start and not start.is_bundled:
        defaults = replace(defaults, pretrained_scale=1, keep_shared_weights=True)
    if data.rows < MIN_ROWS_TO_VALIDATE:
        defaults = replace(defaults, validation_folds=0, decays=defaults.decays[:1])
    elif data.rows >= MIN_ROWS_FOR_TWO_FOLDS and defaults.validation_folds == 4:
        defaults = replace(defaults, fold_count=2, validation_folds=2)
    if start and defaults.keep_shared_weights:
        defaults = replace(defaults, pool_from=start.model.pool_from)
    return _apply_settings(defaults, settings)


def _apply_settings(values: Hyperparameters, settings: Settings) -> Hyperparameters:
    if settings.rate is not None:
        values = replace(values, rate=settings.rate)
    if settings.decay is not None:
        values = replace(values, decays=(settings.decay,))
    if settings.dropout is not None and values.dropout:
        values = replace(values, dropout=settings.dropout)
    elif settings.dropout is not None:
        values = replace(values, word_dropout=settings.dropout)
    if not settings.subwords:
        values = replace(values, gram_sizes=())
    if settings.compose != "auto":
        values = replace(values, pool_from=POOL_FROM[settings.compose])
    if settings.epochs is not None:
        values = replace(values, max_epochs=settings.epochs, min_epochs=settings.epochs)
        if len(values.decays) == 1 and not values.balanced:
            values = replace(values, validation_folds=0)  # nothing is left to select
    return values
