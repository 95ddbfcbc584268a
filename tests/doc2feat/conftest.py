import pytest

from mvtui.plugin import Batch, MemoryDataset
from mvtui.workflows.datasets.loading import load_dataset
from mvtui.workflows.training.context import create_standalone_context
from mvtui_doc2feat import mvtui_models


@pytest.fixture(scope="session")
def spec():
    return mvtui_models()[0]


@pytest.fixture(scope="session")
def train_model(spec):
    def train_on_texts(texts, preset=None, context=None, **settings):
        data = MemoryDataset(Batch(texts))
        return spec.train(data, spec.configure(preset, settings), context or create_standalone_context())

    return train_on_texts


@pytest.fixture(scope="session")
def texts(example_path):
    return load_dataset([str(example_path)], labelled=False).whole().texts


@pytest.fixture(scope="session")
def model(train_model, texts):
    return train_model(texts)
