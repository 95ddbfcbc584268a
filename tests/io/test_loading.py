import numpy as np
import polars as pl
import pytest

from mvtui.errors import MvtuiError
from mvtui.io import file_dataset
from mvtui.io.options import ReadOptions
from mvtui.io.schema.errors import UnknownOrder
from mvtui.workflows.datasets.loading import load_dataset


def load_labels(cells, order=None, **arguments):
    frame = pl.DataFrame({"text": [f"tekst {row}" for row in range(len(cells))], "label": cells})
    return load_dataset([frame], ReadOptions(label_order=order), **{"labelled": True} | arguments)


def get_label_values(data):
    return list(zip(data.labels.names, data.labels.values, strict=True))


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["Positive", "positive ", "POSITIVE", "positive ", "neg"], {"neg": -1, "positive": 1}),
        (["5", "5.0", "5,0", "1", "4,5"], {"1": -1, "4.5": 0.75, "5": 1}),
        (["poz", "neg", "neut"], {"neg": -1, "neut": 0, "poz": 1}),
        (
            ["dobro", "vrlo loše", "loše", "odlično"],
            {"vrlo loše": -1, "loše": -0.5, "dobro": 0.5, "odlično": 1},
        ),
        (["позитивно", "негативно"], {"негативно": -1, "позитивно": 1}),
        (["1 star", "★★★", "5/5"], {"1": -1, "3": 0, "5": 1}),
        (["4", "5"], {"4": 0.5, "5": 1}),
        (["1", "-1", "0"], {"-1": -1, "0": 0, "1": 1}),
        ([True, False], {"false": -1, "true": 1}),
        (["poz"] * 51, {"poz": 1}),
    ],
)
def test_labels_are_merged_and_ordered(cells, expected):
    data = load_labels(cells)
    assert get_label_values(data) == list(expected.items())
    assert data.rows == len(cells)


def test_an_unknown_order_is_asked_for():
    with pytest.raises(UnknownOrder, match="label_order=") as error_info:
        load_labels(["B", "A", "C"])
    assert error_info.value.names == ["A", "B", "C"]
    assert get_label_values(load_labels(["B", "A", "C"], ("c", "b", "a"))) == [("C", -1), ("B", 0), ("A", 1)]
    with pytest.raises(MvtuiError, match="lacks: 'C'"):
        load_labels(["B", "A", "C"], ("b", "a"))


def test_optional_labels_in_no_known_order_are_left_out(notes):
    assert load_labels(["B", "A", "C"], labelled=False).labels is None
    assert "label_order=" in notes[0]


def test_the_order_of_numbers_is_printed_and_can_be_reversed(notes):
    assert load_labels([2, 0, 1]).labels_assumed
    assert "0 < 1 < 2" in notes[0]
    reversed_data = load_labels([2, 0, 1], ("2", "1", "0"))
    assert get_label_values(reversed_data) == [("2", -1), ("1", 0), ("0", 1)]
    assert not reversed_data.labels_assumed


@pytest.mark.parametrize(
    ("common", "error", "reason"),
    [
        (["poz", "neg"], "pot", "typo of 'poz'"),
        (["poz", "neg"], "pos", "typo of 'poz'"),
        (["1", "5"], "55", "outside the scale 1-5"),
        (["1", "5"], "#REF!", "not on the scale"),
        (["poz", "neg"], "-", "no label"),
        (["1", "5"], "n/a", "no label"),
    ],
)
def test_label_errors_are_reported_not_merged(notes, common, error, reason):
    data = load_labels([*common * 60, error])
    assert data.label_counts == dict.fromkeys(common, 60)
    assert "skipped 1 row (line 121)" in notes[0]
    assert reason in notes[0]


def test_a_rare_real_rating_is_no_error():
    assert load_labels([5] * 300 + [4] * 100 + [1]).label_counts == {"1": 1, "4": 100, "5": 300}


def test_a_continuous_score_falls_into_bands():
    data = load_labels(np.linspace(0.001, 0.999, 1000))
    assert data.labels.names == ("0 to 0.2", "0.2 to 0.4", "0.4 to 0.6", "0.6 to 0.8", "0.8 to 1")
    assert list(data.label_counts.values()) == [200] * 5
    assert load_labels([0.5, 0.9, 0.0], labels=data.labels).whole().classes.tolist() == [2, 4, 0]


@pytest.mark.parametrize("count", [60, 5000])
def test_too_many_classes_are_refused(count):
    cells = [f"razred {index}x" for index in range(count)]
    with pytest.raises(MvtuiError, match=r"limit .*50"):
        load_labels(cells)
    assert load_labels(cells, labelled=False).rows == count


def test_a_test_file_takes_the_models_labels():
    labels = load_labels(["neg", "neut", "poz"]).labels
    assert load_labels(["POZ", "negative"], labels=labels).whole().classes.tolist() == [2, 0]
    with pytest.raises(MvtuiError, match="lacks: '3'"):
        load_labels([1, 5] * 100 + [3], labels=load_labels([1, 5]).labels)


@pytest.mark.parametrize("max_bytes", [file_dataset.MAX_CACHED_BYTES, 0])
def test_chunks_stay_aligned_with_batches(write_file, monkeypatch, max_bytes):
    monkeypatch.setattr(file_dataset, "MAX_CACHED_BYTES", max_bytes)
    files = [
        write_file("text,label,grad\ndobro,5,Split\n,1,Pula\nfino,,Sisak\n"),
        write_file("loše\t1\n", "b.tsv"),
    ]
    data = load_dataset(files, labelled=True)
    for _ in range(2):
        rows = [
            (c.frame.row(0)[0], c.line_numbers.tolist(), c.batch.texts, c.batch.classes.tolist())
            for c in data.iter_chunks()
        ]
        assert rows == [("dobro", [2], ["dobro"], [1]), ("loše", [1], ["loše"], [0])]
    assert (next(data.batches()) is next(data.batches())) == bool(max_bytes)
    assert load_dataset(files, labelled=False).whole().targets.tolist() == [[0, 1], [1, 0], [0, 0], [1, 0]]


def test_a_phrase_table_holds_counts_or_probabilities(write_file, notes):
    path = write_file("fraza;1;2;3\nvrlo dobro;0;1;3\nloše;0,5;0,5;\nništa;0;0;0\nkrivo;x;1;1\n")
    data = load_dataset([path], labelled=True)
    assert data.kind == "phrases"
    assert data.whole().targets.tolist() == [[0, 0.25, 0.75], [0.5, 0.5, 0]]
    assert data.whole().counts.tolist() == [4, 1]
    assert "2 rows (lines 4, 5)" in notes[0]
