from pathlib import Path

import pytest

from mvtui import notifications
from mvtui.io.options import ReadOptions
from mvtui.workflows.datasets.loading import load_dataset


@pytest.fixture
def write_file(tmp_path):
    def write(content, name="reviews.csv", encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return write


@pytest.fixture
def read_rows():
    """Return every row of the sources as its text and the name of its label."""

    def read(*sources, **options):
        data = load_dataset(sources, ReadOptions.from_mapping(options), labelled=False)
        batch = data.whole()
        names = [*(data.labels.names if data.labels else ()), None]
        return [(text, names[label]) for text, label in zip(batch.texts, batch.classes, strict=True)]

    return read


@pytest.fixture
def notes():
    messages = []
    with notifications.subscribe(messages.append):
        yield messages


@pytest.fixture(scope="session")
def cases_directory():
    """Small model-written files in the shapes of real exports."""
    return Path(__file__).with_name("cases")
