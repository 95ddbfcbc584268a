import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from mvtui.plugin import Batch, Labels, MemoryDataset

LABELS = Labels.evenly_spaced(["bad", "fair", "good"])


def create_dataset(texts, classes):
    return MemoryDataset(Batch(texts, LABELS.encode_one_hot(np.array(classes))), LABELS)


def get_texts(data):
    return [text for batch in data.batches() for text in batch.texts]


@given(st.lists(st.tuples(st.integers(0, 30), st.integers(0, 2)), min_size=1), st.integers(0, 9))
def test_a_split_keeps_every_row_and_copies_stay_together(rows, seed):
    texts = [f"recenzija {number}" for number, _ in rows]
    classes = [label for _, label in rows]
    train, held_out = create_dataset(texts, classes).split(0.3, seed)
    assert sorted(get_texts(train) + get_texts(held_out)) == sorted(texts)
    assert not set(get_texts(train)) & set(get_texts(held_out))
    assert set(train.whole().classes) == set(classes)


def test_copies_are_matched_despite_case_punctuation_and_diacritics():
    folds = create_dataset(["Loše!", "lose", "LOŠE .", "dobro"], [0, 0, 0, 2]).folds(4, seed=0)
    assert folds[0] == folds[1] == folds[2] != folds[3]


def test_the_holdout_is_stratified():
    classes = [0] * 2000 + [1] * 100 + [2] * 400
    _, held_out = create_dataset([f"tekst {row}" for row in range(2500)], classes).split(0.1, seed=3)
    assert np.bincount(held_out.whole().classes).tolist() == [200, 10, 40]
