"""The stems that a theme can learn, with the features through which one answer generalizes to other stems."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mvtui.arrays import Floats, Ints, Mask
from mvtui.lang import Language, find_majority_language, is_content_word, stem_vocabulary
from mvtui.plugin.models import HasVectors
from mvtui.store.database import Store
from mvtui.text.phrase_matcher import Lexicon, TokenBlock
from mvtui.text.seeds import parse_seed
from mvtui.text.tokens import Tokens, factorize_strings
from mvtui.workflows.catalogs.selection import detect_catalogs
from mvtui.workflows.features.corpus import open_stored_corpus
from mvtui.workflows.features.listing import FeatureRun
from mvtui.workflows.features.model import FeatureModel


@dataclass(frozen=True)
class CatalogSeed:
    """A one-word seed of the catalog theme with index `theme`, and the `stems` that it matches."""

    seed: str
    theme: int
    stems: Ints


@dataclass(frozen=True)
class StemVocabulary:
    """Word `i` of `lexicon` occurs `word_counts[i]` times and has the stem `word_stems[i]`.

    Per stem: `is_learnable` excludes function words, `embeddings` are centred unit vectors or zeros, and
    `theme_memberships` has a column per theme of the catalogs that fit `sample`. `theme_categories` maps
    those themes to their categories.
    """

    lexicon: Lexicon
    word_counts: Ints
    word_stems: Ints
    is_learnable: Mask
    embeddings: Floats
    theme_memberships: Floats
    theme_categories: Floats
    catalog_seeds: list[CatalogSeed]
    sample: TokenBlock
    stems_by_word: dict[str, int]

    def __len__(self) -> int:
        return len(self.is_learnable)

    def get_token_stems(self, tokens: Tokens) -> Ints:
        """Return the stem of each token, or −1 for a word outside the vocabulary."""
        return np.array([self.stems_by_word.get(word, -1) for word in tokens.words], np.int32)[tokens.ids]


def build_stem_vocabulary(
    store: Store, run: FeatureRun, model: FeatureModel, answer_tokens: Tokens
) -> StemVocabulary:
    """Cover the words of the run's corpus, or else of its model, and those of `answer_tokens`."""
    vectors = model.model.word_vectors() if isinstance(model.model, HasVectors) else None
    counts: Counter[str] = Counter()
    if run.corpus_id is not None:
        corpus = open_stored_corpus(store, run.id)
        counts.update(dict(zip(corpus.vocabulary[0].words, corpus.vocabulary[1].tolist(), strict=True)))
        sample = corpus.sample.block
    else:
        counts.update(dict.fromkeys(vectors.words if vectors else (), 2))
        sample = TokenBlock.from_tokens(
            Tokens.join([Tokens.from_rows([word] for word in counts), answer_tokens])
        )
    counts |= Counter(word for row in answer_tokens.rows() for word in row)
    lexicon, word_counts = Lexicon(list(counts)), np.array(list(counts.values()), np.int64)
    language = find_majority_language(sample.languages)

    folded_counts: Counter[str] = Counter()
    for word, count in zip(lexicon.folded, word_counts.tolist(), strict=True):
        folded_counts[word] += count
    stems = dict(zip(folded_counts, stem_vocabulary(folded_counts, language), strict=True))
    stem_names, word_stems = factorize_strings(stems[word] for word in lexicon.folded)
    stems_by_word = dict(zip(lexicon.words, word_stems.tolist(), strict=True))

    seeds, memberships, categories = _match_catalogs(sample, language, lexicon, word_stems, len(stem_names))
    # A word that occurs once teaches nothing, and a bundle without text must not reveal it.
    is_repeated = (np.bincount(word_stems, word_counts) > 1)[word_stems].tolist()
    is_content = [
        repeated and word.isalpha() and is_content_word(word, language)
        for word, repeated in zip(lexicon.words, is_repeated, strict=True)
    ]
    is_learnable = (np.bincount(word_stems, word_counts * is_content) > 1) | memberships.any(axis=1)
    embeddings = np.zeros((len(stem_names), vectors.vectors.shape[1] if vectors else 0), np.float32)
    if vectors:
        _fill_embeddings(embeddings, [stems_by_word.get(word, -1) for word in vectors.words], vectors.vectors)
    return StemVocabulary(
        lexicon, word_counts, word_stems, is_learnable, embeddings, memberships, categories, seeds, sample,
        stems_by_word,
    )  # fmt: skip


def _match_catalogs(
    sample: TokenBlock, language: Language, lexicon: Lexicon, word_stems: Ints, stem_count: int
) -> tuple[list[CatalogSeed], Floats, Floats]:
    themes = [theme for catalog in detect_catalogs(sample) for theme in catalog.themes.values()]
    seeds, memberships = [], np.zeros((stem_count, len(themes)), np.float32)
    for index, theme in enumerate(themes):
        for seed in theme.words.get(language, ()):
            phrase = parse_seed(seed, language)[0]
            if len(phrase) == 1:
                seeds.append(CatalogSeed(seed, index, np.unique(word_stems[lexicon.find_term(phrase[0])])))
                memberships[seeds[-1].stems, index] = 1
    names, categories = factorize_strings(theme.category or str(theme.names) for theme in themes)
    return seeds, memberships, np.eye(len(names), dtype=np.float32)[categories]


def _fill_embeddings(embeddings: Floats, stems: Sequence[int], vectors: Floats) -> None:
    """Give each stem the vector of its first word, which is its most frequent one in most models."""
    known_stems, indices = np.unique(stems, return_index=True)
    selected = normalize_rows(vectors[indices[known_stems >= 0]])
    if len(selected):
        embeddings[known_stems[known_stems >= 0]] = normalize_rows(selected - selected.mean(axis=0))


def normalize_rows(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9))
