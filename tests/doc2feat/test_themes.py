"""The default recipe, on the example reviews."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from mvtui.plugin import Batch, Features, HasCentres, HasVectors, MemoryDataset, fold, load_state, save_state
from mvtui.workflows.training.context import create_standalone_context
from mvtui_doc2feat import corpus


def get_words(model, feature, top=10):
    return [word for word, _ in model.words(feature, top)]


def find_best_feature(model, text):
    return int(model.transform(Batch([text])).argmax())


def test_model_implements_the_protocols(model):
    assert isinstance(model, Features) and isinstance(model, HasVectors) and isinstance(model, HasCentres)
    space = model.word_vectors()
    assert len(space.words) == len(set(space.words)) == len(space.vectors) == len(space.counts)


def test_distinct_themes_get_distinct_features(model):
    themes = ["hladna", "kasni", "dostavljač", "porcija", "cijene", "aplikacija", "pakiranje", "nedostaje"]
    features = [find_best_feature(model, word) for word in themes]
    assert len(set(features)) == len(themes)
    for term, feature in zip(model.vocabulary.find_terms(themes), features, strict=True):
        assert term in model.vocabulary.find_terms(get_words(model, feature, 3))


def test_lists_have_no_stop_word_and_one_form_per_term(model):
    for feature in range(model.size):
        words = get_words(model, feature, 50)
        assert len(set(model.vocabulary.find_terms(words))) == 50 and not {
            "je",
            "i",
            "su",
            "za",
            "ali",
        } & set(words)
        assert words[:4] == get_words(model, feature, 4)


def test_a_listed_cosine_is_the_cosine_to_the_centre(model):
    space = model.word_vectors()
    for word, cosine in model.words(2, 15):
        vector = space.vectors[space.words.index(word)]
        assert cosine == pytest.approx(vector @ model.get_centres()[2] / np.linalg.norm(vector), abs=1e-5)


def test_a_theme_matches_its_documents(model, texts):
    is_match = model.transform(Batch(texts))[:, find_best_feature(model, "hladna")] >= model.cutoff
    is_cold = np.array(["hlad" in text.lower() or "mlak" in text.lower() for text in texts])
    assert (is_match & is_cold).sum() >= 0.8 * max(is_match.sum(), is_cold.sum())


def test_median_document_has_few_matches(model, texts):
    assert 1 <= np.median((model.transform(Batch(texts)) >= model.cutoff).sum(axis=1)) <= 4


def test_spelling_and_unseen_forms_do_not_matter(model):
    assert "hladnima" not in model.word_vectors().words
    rows = model.transform(
        Batch(["hladan dostavljač", "HLADAN dostavljac", "хладан достављач", "hladnima dostavljačima"])
    )
    assert rows[0].any() and np.allclose(rows, rows[0], atol=1e-6)


def test_texts_without_content_keep_their_rows_and_match_nothing(model):
    rows = model.transform(Batch(["", "qwzx!!! 123", "hladna pizza", "je"]))
    assert not rows[:2].any() and rows[2].max() >= model.cutoff > rows[3].max()
    assert model.transform(Batch([])).shape == (0, model.size)


def test_a_row_does_not_depend_on_its_batch(model, texts):
    values = model.transform(Batch(texts * 5))
    assert np.allclose(values[-len(texts) :], values[: len(texts)], atol=1e-6)
    clause = Batch(tokens=Batch(texts).tokens().take(np.array([7])))
    assert np.allclose(model.transform(clause), values[7], atol=1e-6)


def test_seed_threads_and_labels_change_nothing(spec, model, texts):
    labels = np.eye(2)[np.arange(len(texts)) % 2]
    context = replace(create_standalone_context(seed=7), threads=3)
    other = spec.train(MemoryDataset(Batch(texts, labels)), spec.configure("themes"), context)
    assert np.array_equal(other.centres, model.centres)


def test_many_small_blocks_give_the_same_model(train_model, model, texts, monkeypatch):
    monkeypatch.setattr(corpus, "_BLOCK_TOKENS", 200)
    assert np.allclose(train_model(texts).transform(Batch(texts)), model.transform(Batch(texts)), atol=0.01)


def test_most_themes_recur_with_a_quarter_more_documents(train_model, model, texts):
    earlier = train_model(texts[:240])
    old, new = (trained.transform(Batch(texts)) >= trained.cutoff for trained in (earlier, model))
    intersections, unions = (
        join(old[:, :, None], new[:, None]).sum(axis=0) for join in (np.minimum, np.maximum)
    )
    assert ((intersections / unions).max(axis=1) > 0.5).mean() >= 0.7


def test_saved_model_gives_equal_output_without_heavy_imports(spec, model, texts, tmp_path):
    model.save(tmp_path)
    loaded = spec.load(tmp_path)
    assert np.array_equal(loaded.transform(Batch(texts)), model.transform(Batch(texts)))
    assert loaded.words(0, 20) == model.words(0, 20) and loaded.cutoff == model.cutoff
    script = """
import sys, pathlib, mvtui.plugin, mvtui_doc2feat
model = mvtui_doc2feat.mvtui_models()[0].load(pathlib.Path(sys.argv[1]))
model.words(0, 5), model.word_vectors(), model.transform(mvtui.plugin.Batch(["hladna pizza"]))
print(*{"numba", "gensim", "sklearn"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script, tmp_path], text=True).strip() == ""


def test_cold_food_is_one_feature_in_real_reviews(cli, data_directory):
    cli("train", "doc2feat", data_directory / "hr" / "stars-sr.train.csv")
    features = cli("features", "list", 1, "--json").json
    assert sum(fold(row["words"][0][0]).startswith("hlad") for row in features) == 1


def test_model_file_without_a_stemmer_version_uses_version_1(spec, train_model, texts, tmp_path):
    train_model([*texts, "slatka palačinka", "slatko pecivo"]).save(tmp_path)
    assert spec.load(tmp_path).transform(Batch(["sladak"])).any()
    state = load_state(tmp_path / "doc2feat.npz")
    del state["stemmer_version"]
    save_state(tmp_path / "doc2feat.npz", **state)
    assert not spec.load(tmp_path).transform(Batch(["sladak"])).any()
