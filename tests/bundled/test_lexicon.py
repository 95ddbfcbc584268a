"""Matching expressions and senses, against plain references."""

import random

import numpy as np
import pytest

from mvtui.plugin import Batch
from mvtui.workflows.model_loading import load_bundled_model

WORDS = (
    "not to die for out of this world no longer use used be a bit too small price high , . nothing add the"
)


@pytest.fixture(scope="module")
def model():
    return load_bundled_model("en").model


@pytest.fixture(scope="module")
def texts():
    rng = random.Random(0)
    return [" ".join(rng.choices(WORDS.split(), k=rng.randrange(12))) for _ in range(400)]


def find_token_starts(lexicon, entries):
    """Match the leftmost-longest expressions one token at a time."""
    edges = dict(
        zip(
            lexicon.trie_edges.tolist(),
            zip(lexicon.trie_states.tolist(), lexicon.trie_entries, strict=True),
            strict=True,
        )
    )
    start = 0
    while start < len(entries):
        yield start
        state, end = 0, start + 1
        for index in range(start, len(entries)):
            if (edge := state * len(lexicon.entry_classes) + entries[index]) not in edges:
                break
            state, phrase_entry = edges[edge]
            end = index + 1 if phrase_entry else end
        start = end


def test_expressions_match_as_in_the_reference(model, texts):
    lexicon, tokens = model.vocabulary.lexicon, Batch(texts).tokens()
    expected = [
        offset + start
        for offset, words in zip(tokens.offsets.tolist(), tokens.rows(), strict=False)
        for start in find_token_starts(lexicon, lexicon.find_entries(words).tolist())
    ]
    assert len(expected) < len(tokens.ids)
    assert lexicon.apply_context(tokens, merge_phrases=True)[1].tolist() == expected


def test_a_row_does_not_depend_on_its_neighbours(model, texts):
    separate = [model.predict(Batch([text])).probabilities[0] for text in texts]
    np.testing.assert_allclose(model.predict(Batch(texts)).probabilities, separate, atol=1e-4)


def test_the_explanation_covers_every_token_and_gives_the_prediction(model, texts):
    def list_leaves(node):
        return [leaf for child in node.children for leaf in list_leaves(child)] or [node]

    for text in filter(None, texts[:100]):
        batch = Batch([text])
        root = model.explain(batch)
        covered = [index for leaf in list_leaves(root) for index in range(leaf.start, leaf.end)]
        assert covered == list(range(len(batch.tokens().ids)))
        np.testing.assert_allclose(root.probabilities, model.predict(batch).probabilities[0], atol=1e-5)


def test_an_expression_is_one_step_of_the_explanation(model):
    root = model.explain(Batch(["the cake is to die for"]))
    assert [(child.start, child.end, child.weight) for child in root.children][-1] == (3, 6, 1)
