"""The training pipeline: vocabulary, word vectors, centres, word lists and cutoff."""

import numpy as np

from mvtui.plugin import Context, Dataset, Floats, MvtuiError, note
from mvtui_doc2feat import Settings
from mvtui_doc2feat.clustering.kmeans import fit_distinct_centres, fit_round_robin_centres
from mvtui_doc2feat.clustering.term_weights import weight_terms
from mvtui_doc2feat.clustering.top_words import select_leading_words
from mvtui_doc2feat.corpus import spool_corpus
from mvtui_doc2feat.documents import Documents
from mvtui_doc2feat.embeddings.cooccurrence import MAX_PASSAGE_LENGTH
from mvtui_doc2feat.embeddings.spaces import MIN_CONTENT_TERMS, Space, build_space, get_max_terms
from mvtui_doc2feat.model import Doc2Feat
from mvtui_doc2feat.vocabulary import Vocabulary, get_tokenizer_name

_MIN_DISTINCT_DOCUMENTS = 3
_MIN_DIMENSIONS = 20
_MIN_FEATURES_WITHOUT_NOTE = 10
_MIN_TERMS_PER_FEATURE = 3
_MAX_CLUSTERED_TERMS = 6000
_CUTOFF_SAMPLE_SIZE = 5000
_SAMPLE_DOCUMENTS, _SAMPLE_TOKENS = 20_000, 1_000_000


def train_model(data: Dataset, settings: Settings, context: Context) -> Doc2Feat:
    with spool_corpus(data, get_tokenizer_name(settings.tokens), context) as corpus:
        min_count = settings.min_count or max(2, int(corpus.token_count**0.5 / 250))
        vocabulary = Vocabulary.from_counts(
            corpus.get_word_counts(), settings.tokens, min_count, get_max_terms(settings)
        )
        if vocabulary.is_content_term.sum() < MIN_CONTENT_TERMS:
            raise _create_small_corpus_error(min_count)
        word_sample = corpus.sample_documents(_SAMPLE_DOCUMENTS, _SAMPLE_TOKENS, context)
        passage_count = max(corpus.document_count, corpus.token_count / MAX_PASSAGE_LENGTH)
        requested_count = settings.features or _choose_feature_count(passage_count)
        dimensions = settings.dimensions or max(requested_count, _MIN_DIMENSIONS)
        space = build_space(corpus, vocabulary, settings, dimensions, context)
        vocabulary = space.vocabulary
        words = corpus.words
    word_terms = vocabulary.find_terms(words)
    sample = word_sample.map_ids(word_terms)
    if not _has_enough_distinct_passages(sample):
        raise _create_small_corpus_error(min_count)

    max_count = min(requested_count, int(vocabulary.is_content_term.sum()) // _MIN_TERMS_PER_FEATURE)
    vectors, centres = _cluster_terms(space, passage_count, max_count, settings, context)
    if len(centres) < 2:
        raise _create_small_corpus_error(min_count)
    if len(centres) < requested_count:
        note(
            f"This corpus is too small or too uniform for {requested_count} features, "
            f"so there are {len(centres)}."
        )
    elif len(centres) < _MIN_FEATURES_WITHOUT_NOTE and not settings.features:
        note(f"This corpus is small or uniform, so there are only {len(centres)} features.")

    context.progress("Ranking words", 0, 1)
    model = Doc2Feat(
        vocabulary, vectors, centres, settings.recipe, np.zeros((len(centres), 0), np.int64), cutoff=0
    )
    if settings.recipe == "themes":
        model.leading_words = select_leading_words(model, word_sample, words, word_terms)
    model.cutoff = _estimate_cutoff(model, sample) if settings.cutoff is None else settings.cutoff
    return model


def _cluster_terms(
    space: Space, passage_count: float, centre_count: int, settings: Settings, context: Context
) -> tuple[Floats, Floats]:
    """Return the term vectors that documents are summed from, and the centres."""
    if settings.recipe == "paper":
        # The C tool divides a cluster's sum by its size plus one.
        return space.vectors, fit_round_robin_centres(
            space.vectors, centre_count, settings.norm, context, size_offset=1
        )
    terms = weight_terms(space, passage_count)
    # The vectors of rarer terms are too noisy to move a centre.
    clustered = np.flatnonzero(space.vocabulary.is_content_term)[
        : max(_MAX_CLUSTERED_TERMS, 10 * centre_count)
    ]
    points = terms.directions[clustered]
    if settings.recipe == "grammar":
        centres = fit_round_robin_centres(points, centre_count, settings.norm, context)
    else:
        centres = fit_distinct_centres(
            points, terms.cluster_weights[clustered], centre_count, settings.norm, context
        )
    return terms.directions * terms.document_weights[:, None], centres


def _create_small_corpus_error(min_count: int) -> MvtuiError:
    return MvtuiError(
        f"The corpus is too small: doc2feat needs at least {_MIN_DISTINCT_DOCUMENTS} different documents, "
        f"and {MIN_CONTENT_TERMS} content words that occur {min_count} or more times.\n"
        "Add documents; clear themes take a few hundred."
    )


def _has_enough_distinct_passages(sample: Documents) -> bool:
    passages, distinct_passages = sample.split_passages(MAX_PASSAGE_LENGTH), set()
    for row in range(len(passages)):
        distinct_passages.add(passages.slice_rows(row, row + 1).ids.tobytes())
        if len(distinct_passages) >= _MIN_DISTINCT_DOCUMENTS:
            return True
    return False


def _choose_feature_count(passage_count: float) -> int:
    """Return 15 for 300 passages, 100 for 4,500, and 200 from 18,000 on."""
    return int(np.clip(min(passage_count / 20, 1.5 * passage_count**0.5), 4, 200))


def _estimate_cutoff(model: Doc2Feat, sample: Documents) -> float:
    """Return the cosine at which the median document has 2 to 5 matches, depending on `model.size`."""
    rows = np.flatnonzero(sample.lengths)
    rows = rows[:: len(rows) // _CUTOFF_SAMPLE_SIZE + 1]
    median_by_rank = np.median(np.sort(model.compute_cosines(sample.take_rows(rows)), axis=1), axis=0)[::-1]
    # Fractional, or the cutoff would jump when the corpus grows a little.
    match_count = np.clip((model.size / 8) ** 0.5, 2, 5)
    return max(round(float(np.interp(match_count, np.arange(model.size) + 1, median_by_rank)), 2), 0.1)
