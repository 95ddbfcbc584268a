import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.svm import LinearSVC

from mvtui.plugin import Batch, Labels, MemoryDataset, load_state, registry, save_state
from mvtui.plugin.conformance import check_model
from mvtui.workflows.datasets.loading import load_dataset
from mvtui.workflows.training.context import create_standalone_context
from mvtui_baselines.lexicon import BUNDLED_LEXICON_PATHS
from training.lexicon import build_lexicon

TRAINED_MODELS = ["sentilex", "svm-onehot", "tfidf"]
THREE_LABELS = Labels.evenly_spaced(["negative", "neutral", "positive"])


def create_dataset(texts, classes, labels=THREE_LABELS):
    return MemoryDataset(Batch(texts, labels.encode_one_hot(np.array(classes))), labels)


def train_model(model, data, **values):
    return create_standalone_context().fit(model, data, **values)


@pytest.fixture
def vectors(tmp_path):
    words = ["vrlo", "malo", "nimalo", "dobar", "loš", "običan", "sjajan"]
    table = dict(zip(words, np.random.default_rng(0).normal(size=(len(words), 5)), strict=True))
    table = {word: (vector / np.linalg.norm(vector)).round(6) for word, vector in table.items()}
    lines = [f"{len(words)} 5", *(f"{word} {' '.join(map(str, vector))}" for word, vector in table.items())]
    (path := tmp_path / "words.vec").write_text("\n".join(lines) + "\n", encoding="utf-8")
    return path, table


@pytest.mark.parametrize("model", ["majority", *TRAINED_MODELS])
def test_conformance(model):
    assert [outcome for outcome in check_model(registry.get_model_spec(model)) if outcome.problem] == []


@pytest.mark.parametrize("model", TRAINED_MODELS)
def test_a_stored_run_reads_new_text_and_abstains_on_another_language(cli, reviews_path, model):
    cli("train", model, reviews_path, "--name", "it")
    texts = ["JUHA JE ODLICNA", "soba je grozna", "das Essen war schrecklich kalt"]
    predictions = cli("predict", "--run", "it", "--json", *texts).json
    assert [line["label"] for line in predictions] == ["positive", "negative", None]


def test_predicting_imports_no_training_library(cli, reviews_path):
    for model in ("svm-onehot", "tfidf"):
        cli("train", model, reviews_path, "--name", model)
        command = [sys.executable, "-X", "importtime", "-m", "mvtui", "predict", "--run", model, "dobra"]
        imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr
        assert "mvtui_baselines.ngrams" in imported
        assert "sklearn" not in imported and "torch" not in imported


@settings(max_examples=25)
@given(
    st.lists(
        st.tuples(st.sampled_from(["dobro", "ne valja", "!", "😀 loše", "\u200b"]), st.integers(0, 2)),
        min_size=1,
        max_size=5,
    ),
    st.sampled_from([1, 200]),
)
def test_tiny_or_repetitive_data_with_missing_classes_still_gives_distributions(rows, copies):
    data = create_dataset(*zip(*rows * copies, strict=True))
    for model in ("majority", "svm-onehot", "tfidf"):
        probabilities = train_model(model, data).predict(Batch(["", "dobro", "nepoznato"])).probabilities
        assert probabilities.shape == (3, 3) and np.allclose(probabilities.sum(axis=1), 1, atol=1e-4)


def test_majority_predicts_the_label_distribution():
    predictions = train_model("majority", create_dataset(list("abcd"), [0, 2, 2, 2])).predict(Batch(["qzx"]))
    assert predictions.probabilities.tolist() == [[0.25, 0, 0.75]] and predictions.coverage.tolist() == [1]


def test_tfidf_predicts_equally_for_spans_and_their_text(example_path):
    data = load_dataset([example_path], labelled=True)
    model, tokens = train_model("tfidf", data), data.whole().tokens()
    spans = tokens.spans(tokens.offsets[:20], tokens.offsets[:20] + tokens.lengths[:20].clip(max=3))
    retokenized = Batch([" ".join(row) for row in spans.rows()])
    assert np.allclose(
        model.predict(Batch(tokens=spans)).probabilities, model.predict(retokenized).probabilities, atol=1e-5
    )


def test_tfidf_learns_the_distributions_of_a_phrase_table():
    targets = np.array([[0.7, 0.2, 0.1], [0.1, 0.3, 0.6]], np.float32)
    batch = Batch(["vrlo loš", "baš dobar"], targets)
    model = train_model("tfidf", MemoryDataset(batch, THREE_LABELS, "phrases"), c=1000)
    assert np.allclose(model.predict(batch).probabilities, targets, atol=0.02)


def test_tfidf_negation_scope_spans_intervening_words():
    predicates = {"je dobra": 2, "je loša": 0, "nije baš dobra": 0, "nije baš loša": 2}
    texts = [f"{subject} {predicate}" for subject in ("juha", "kava", "soba") for predicate in predicates]
    model = train_model("tfidf", create_dataset(texts, [*predicates.values()] * 3), c=100)
    batch = Batch(["juha nije bila dobra", "juha nije bila loša"])
    assert model.predict(batch).probabilities.argmax(axis=1).tolist() == [0, 2]


@pytest.mark.parametrize("pretrained", [False, True])
def test_on_two_words_the_svm_is_one_on_their_joined_vectors(vectors, pretrained):
    path, table = vectors
    if not pretrained:
        table = dict(zip(table, np.eye(len(table)), strict=True))
    pairs = [(first, second) for first in table for second in table]
    classes = np.random.default_rng(1).integers(3, size=len(pairs))
    features = [np.concatenate([table[first], table[second]]) for first, second in pairs]
    expected = LinearSVC(random_state=0).fit(features, classes).predict(features)

    data = create_dataset([" ".join(pair) for pair in pairs], classes)
    name, values = ("svm-pretrained", {"vectors": path}) if pretrained else ("svm-onehot", {})
    predictions = (
        train_model(name, data, balanced=False, **values).predict(data.whole()).probabilities.argmax(axis=1)
    )
    assert predictions.tolist() == expected.tolist()


def test_the_paper_preset_learns_three_polarities_from_ten_ratings(cli, tmp_path):
    counts = {"loš": "5,4,3,0,0,0,0,0,0,0", "običan": "0,0,5,3,3,3,3,0,0,0", "dobar": "0,0,0,0,0,0,1,3,4,5"}
    lines = [f"{adverb} {word},{row}" for adverb in ("vrlo", "baš", "jako") for word, row in counts.items()]
    (table := tmp_path / "table.csv").write_text("\n".join(["phrase,1,2,3,4,5,6,7,8,9,10", *lines]), "utf-8")
    run = cli("train", "svm-onehot", table, "--preset", "paper", "--json").json[0]
    assert run["metrics"]["polarity_macro_f1"] == 1


def test_svm_pretrained_reports_missing_or_unrelated_vectors(cli, reviews_path, vectors):
    assert "Set `vectors`" in cli("train", "svm-pretrained", reviews_path, ok=False).stderr
    unrelated = cli("train", "svm-pretrained", reviews_path, "--set", f"vectors={vectors[0]}", ok=False)
    assert "no word of the training texts" in unrelated.stderr


def test_sentilex_takes_the_sign_of_the_sum_whatever_the_training_rows_say(tmp_path):
    (path := tmp_path / "lexicon.csv").write_text("word,score\nzgodan,1\nružan,-1\nstol,0\n", "utf-8")
    model = train_model("sentilex", create_dataset(["zgodan"] * 9 + ["ružan"], [0] * 9 + [2]), lexicon=path)
    batch = Batch(["zgodna", "ruznog stola", "zgodan i ružan", "zgodan zgodan ružan", "stol"])
    assert model.predict(batch).probabilities.argmax(axis=1).tolist() == [2, 0, 1, 2, 1]


def test_sentilex_picks_the_bundled_lexicon_by_the_training_texts():
    model = train_model("sentilex", create_dataset(["the food was good", "it is a bad place"], [2, 0]))
    assert model.predict(Batch(["wonderful", "dreadful"])).probabilities.argmax(axis=1).tolist() == [2, 0]


def test_a_lexicon_that_is_missing_or_useless_is_named(cli, reviews_path, tmp_path):
    assert (
        "nowhere.csv"
        in cli("train", "sentilex", reviews_path, "--set", "lexicon=nowhere.csv", ok=False).stderr
    )
    (path := tmp_path / "de.csv").write_text("word,label\nherrlich,positive\nschlecht,negative\n")
    assert (
        "rates no word" in cli("train", "sentilex", reviews_path, "--set", f"lexicon={path}", ok=False).stderr
    )


@pytest.mark.parametrize(("language", "good", "bad"), [("hr", "odlican", "grozan"), ("en", "great", "awful")])
def test_the_lexicons_can_be_rebuilt(language, good, bad):
    signs = build_lexicon(language)
    assert (signs[good], signs[bad]) == (1, -1) and BUNDLED_LEXICON_PATHS[language].is_file()


def load_without_key(spec_name, model, key, directory):
    model.save(directory)
    (path,) = directory.glob("*.npz")
    save_state(path, **{name: value for name, value in load_state(path).items() if name != key})
    return registry.get_model_spec(spec_name).load(directory)


def test_tfidf_file_without_negators_does_not_apply_later_ones(tmp_path):
    texts = ["dobro", "loše", "nije dobro", "nije loše"]
    model, batch = (
        train_model("tfidf", create_dataset(texts, [2, 0, 0, 2]), c=100),
        Batch(["cannot dobro", "nije dobro"]),
    )
    current = model.predict(batch).probabilities
    released = load_without_key("tfidf", model, "negators", tmp_path).predict(batch).probabilities
    assert (current.argmax(axis=1).tolist(), released.argmax(axis=1).tolist()) == ([0, 0], [2, 0])


def test_sentilex_file_without_a_stemmer_version_uses_version_1(tmp_path):
    (path := tmp_path / "lexicon.csv").write_text("word,score\nsladak,1\nružan,-1\nstol,0\n", "utf-8")
    model = train_model("sentilex", create_dataset(["sladak", "ružan"], [2, 0]), lexicon=path)
    released = load_without_key("sentilex", model, "stemmer_version", tmp_path)
    assert [each.predict(Batch(["slatka"])).probabilities.argmax() for each in (model, released)] == [2, 1]


def test_tfidf_trial_model_ignores_held_out_labels_and_final_model_learns_them(example_path):
    spec, data = registry.get_model_spec("tfidf"), load_dataset([example_path], labelled=True)
    batch, holdout_mask = data.whole(), np.arange(data.rows) % 10 == 0
    targets = np.where(holdout_mask[:, None], batch.targets[:, ::-1], batch.targets)
    models = [
        spec.train_with_holdout(dataset, holdout_mask, spec.configure(), create_standalone_context())
        for dataset in (data, MemoryDataset(Batch(batch.texts, targets), data.labels))
    ]
    (final, trial), (other_final, other_trial) = (
        [model.predict(batch).probabilities for model in pair] for pair in models
    )
    assert np.array_equal(trial, other_trial) and not np.allclose(final, other_final, atol=0.05)
