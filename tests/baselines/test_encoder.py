"""The encoder API and the models that use it, on a tiny random transformer. Only the last test downloads."""

import json
import pickle
import shutil

import numpy as np
import pytest

from mvtui import notifications
from mvtui.plugin import Batch, MvtuiError, load_encoder, registry
from mvtui.plugin.conformance import check_model
from mvtui.text.encoder import source
from mvtui.workflows.datasets.loading import load_dataset
from mvtui.workflows.training.context import create_standalone_context


@pytest.fixture(scope="module")
def shared_directory(tmp_path_factory):
    reason = "the pretrained extra is not installed"
    torch, transformers = (pytest.importorskip(name, reason=reason) for name in ("torch", "transformers"))
    directory, letters = tmp_path_factory.mktemp("encoder"), "abcdefghijklmnopqrstuvwxyz"
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{letter}" for letter in letters)]
    transformers.BertTokenizer({piece: index for index, piece in enumerate(pieces)}).save_pretrained(
        directory
    )
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
    transformers.BertModel(transformers.BertConfig(vocab_size=len(pieces), **sizes)).save_pretrained(
        directory
    )
    return directory


@pytest.fixture
def model_directory(shared_directory, tmp_path):
    """A copy that a test may change."""
    return shutil.copytree(shared_directory, tmp_path / "encoder")


@pytest.fixture
def hub_events(shared_directory, monkeypatch):
    """Mock Hugging Face, and return a list of the notes and downloads in order."""
    from huggingface_hub.errors import LocalEntryNotFoundError

    events = []

    def snapshot_download(name, *, local_files_only, **_):
        if not local_files_only:
            events.append("download")
        if name != "owner/tiny" or "download" not in events:
            raise LocalEntryNotFoundError(name)
        return shared_directory

    monkeypatch.setattr("huggingface_hub.snapshot_download", snapshot_download)
    with notifications.subscribe(events.append):
        yield events


@pytest.fixture
def encoded_texts(shared_directory, monkeypatch):
    """Return a list of the texts that reach the network."""
    from mvtui.text.encoder.network import Network

    texts, encode = [], Network.encode
    monkeypatch.setattr(Network, "encode", lambda self, batch: texts.extend(batch) or encode(self, batch))
    return texts


def get_training_error(cli, reviews_path, directory):
    return " ".join(
        cli("train", "encoder", reviews_path, "--set", f"model={directory}", ok=False).stderr.split()
    )


@pytest.mark.parametrize("arguments", [["encoder"], ["doc2feat", "--set", "space=pretrained"]], ids=" ".join)
def test_missing_extra_names_the_install_command(cli, reviews_path, monkeypatch, arguments):
    monkeypatch.setattr(source, "find_spec", lambda _: None)
    assert 'pip install ".[pretrained]"' in cli("train", *arguments, reviews_path, ok=False).stderr


def test_conformance(shared_directory):
    results = check_model(registry.get_model_spec("encoder"), {"model": shared_directory})
    assert [result for result in results if result.problem] == []


def test_vectors_are_normalized_and_independent_of_their_batch(shared_directory):
    encoder, texts = (
        load_encoder(str(shared_directory)),
        ["juha", "", "kava je fina", "juha", "\ud800" + "a " * 9000],
    )
    vectors = encoder.encode(texts)
    assert np.allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-3)
    assert np.allclose(vectors, np.vstack([encoder.encode([text]) for text in texts]), atol=1e-2)
    assert np.array_equal(encoder.encode(texts, "both")[:, 16:], vectors)
    assert encoder.encode([]).shape == (0, 16)
    # Dask sends it to its workers.
    assert pickle.loads(pickle.dumps(encoder)) == encoder


def test_each_text_is_encoded_once_and_the_cache_holds_no_text(shared_directory, encoded_texts, tmp_path):
    encoder = load_encoder(str(shared_directory), cache_directory=tmp_path)
    first = encoder.encode(["dostava", "juha", "dostava"])
    second = encoder.encode(["kava", "juha", "dostava"])
    assert sorted(encoded_texts) == ["dostava", "juha", "kava"] and np.array_equal(first[1:], second[1:])
    (shard_path,) = tmp_path.glob("embeddings-*")
    assert b"dostava" not in shard_path.read_bytes()


def test_corrupt_or_deleted_cache_is_a_miss(shared_directory, tmp_path):
    (cache_directory := tmp_path / "cache").mkdir()
    encoder = load_encoder(str(shared_directory), cache_directory=cache_directory)
    expected = encoder.encode(["juha"])
    (shard_path,) = cache_directory.iterdir()
    shard_path.write_bytes(shard_path.read_bytes()[:100])
    assert np.array_equal(encoder.encode(["juha"]), expected) and not shard_path.exists()
    shutil.rmtree(cache_directory)
    assert np.array_equal(encoder.encode(["juha"]), expected)


def test_stored_run_predicts_until_its_encoder_changes(cli, reviews_path, model_directory):
    cli("train", "encoder", reviews_path, "--set", f"model={model_directory}", "--name", "stored")
    predictions = cli("predict", "--run", "stored", "--json", "juha je odlična", "kava je grozna").json
    assert [row["label"] for row in predictions] == ["positive", "negative"]
    with (model_directory / "model.safetensors").open("ab") as weights:
        weights.write(b"0")
    assert "has changed" in cli("predict", "--run", "stored", "juha", ok=False).stderr


def test_pretrained_space_encodes_words_once_and_needs_no_encoder_later(
    cli, example_path, model_directory, encoded_texts, tmp_path
):
    settings = "--set", "space=pretrained", "--set", f"encoder={model_directory}"
    for _ in range(2):
        cli("train", "doc2feat", example_path, *settings)
    assert "hladna" in encoded_texts and all(map(str.isalpha, encoded_texts))
    assert len(encoded_texts) == len(set(encoded_texts))
    shutil.rmtree(model_directory)
    cli("annotate", 2, example_path, "--out", tmp_path / "vectors.npy")
    assert np.load(tmp_path / "vectors.npy").any(axis=1).sum() == 300


def test_note_precedes_the_only_download(hub_events):
    load_encoder("owner/tiny")
    load_encoder("owner/tiny")
    assert hub_events[0].startswith("Downloading the encoder owner/tiny") and hub_events[1:] == ["download"]


def test_failed_download_names_the_remedy(hub_events):
    with pytest.raises(MvtuiError, match=r"owner/other.*no local directory.*network connection"):
        load_encoder("owner/other")


def test_local_directory_does_not_hide_an_owner_on_the_hub(hub_events, tmp_path, monkeypatch):
    (tmp_path / "owner").mkdir()
    monkeypatch.chdir(tmp_path)
    assert load_encoder("owner/tiny").name == "owner/tiny"


@pytest.mark.parametrize("name", ["./missing", "./models/missing", "models/other/missing", "missing"])
def test_missing_path_is_not_sent_to_the_hub(hub_events, name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(MvtuiError, match="no encoder directory"):
        load_encoder(name)
    assert hub_events == []


def test_directory_without_tokenizer_files_is_refused(cli, reviews_path, model_directory):
    (model_directory / "tokenizer.json").unlink()
    assert "no tokenizer files" in get_training_error(cli, reviews_path, model_directory)


def test_vocabulary_file_of_another_tokenizer_is_refused(cli, reviews_path, model_directory):
    (model_directory / "tokenizer.json").rename(model_directory / "vocab.json")
    assert "has no vocabulary" in get_training_error(cli, reviews_path, model_directory)


def test_pickled_weights_are_refused(cli, reviews_path, model_directory):
    (model_directory / "model.safetensors").rename(model_directory / "pytorch_model.bin")
    assert "no model.safetensors" in get_training_error(cli, reviews_path, model_directory)


def test_custom_model_code_is_never_run(cli, reviews_path, model_directory, tmp_path):
    (model_directory / "custom.py").write_text(f"open({str(tmp_path / 'executed')!r}, 'w')")
    config = {
        "model_type": "custom",
        "auto_map": {"AutoConfig": "custom.Config", "AutoModel": "custom.Model"},
    }
    (model_directory / "config.json").write_text(json.dumps(config))
    assert "did not load" in get_training_error(cli, reviews_path, model_directory)
    assert not (tmp_path / "executed").exists()


def test_default_encoder_generalizes_to_unseen_words(shared_directory, reviews_path):
    try:
        load_encoder()
    except MvtuiError as error:
        pytest.skip(str(error))
    model = create_standalone_context().fit("encoder", load_dataset([reviews_path], labelled=True))
    probabilities = model.predict(Batch(["Sve je bilo savršeno.", "Ovo je katastrofa."])).probabilities
    assert probabilities.argmax(axis=1).tolist() == [1, 0]
