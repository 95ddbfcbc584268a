import polars as pl
import pytest

from mvtui.errors import MvtuiError
from mvtui.io.options import ReadOptions
from mvtui.io.schema.errors import UnknownScale
from mvtui.workflows.datasets.loading import load_dataset

STARS = [1, 2, 3, 4, 5] * 60


def load_ratings(cells, name="ocjena", texts=None, **options):
    frame = pl.DataFrame({"text": texts or ["xq"] * len(cells), name: list(map(str, cells))})
    return load_dataset([frame], ReadOptions.from_mapping({"label": name} | options), labelled=True)


def get_values(data):
    return dict(zip(data.labels.names, data.labels.values, strict=True))


@pytest.mark.parametrize(
    ("cells", "outlier", "expected_range"),
    [
        *((STARS, outlier, (1, 5)) for outlier in (0, 6, 8, 10, -1, 55)),
        (STARS[:20], 0, (1, 5)),
        ([1, 2, 3, 4] * 20, 8, (1, 5)),
        ([0, 1] * 30, 5, (0, 1)),
        ([-1, 0, 1] * 30, 4, (-1, 1)),
        (list(range(1, 11)) * 30, 0, (1, 10)),
        (list(range(1, 11)) * 3, 88, (1, 10)),
    ],
)
def test_an_outlier_is_reported_and_does_not_move_the_scale(cells, outlier, expected_range):
    data = load_ratings([*cells, outlier])
    assert (data.scale.rating_range, data.rows) == (expected_range, len(cells))
    assert [skipped.rows.line_numbers for skipped in data.skipped] == [[len(cells) + 1]]


@pytest.mark.parametrize(
    ("cells", "name", "expected_range"),
    [
        ([1, 2], "stars", (1, 5)),
        ([1, 2, 3], "label", (1, 3)),
        ([1, 2, 4], "rating", (1, 5)),
        ([1, 4, 7], "rating", (1, 10)),
        ([0, *range(1, 11)], "rating", (0, 10)),
        ([0, 1] * 10 + [2], "label", (0, 2)),
        ([0, *[1, 2, 3, 4] * 5], "label", (0, 4)),
        ([20, 60, 80], "score", (0, 100)),
        ([1, 2, 3], "Ocjena (1-7)", (1, 7)),
        (["2/10", "4/10"], "rating", (1, 10)),
        (["ONE", "FIVE", "two stars"], "rating", (1, 5)),
        (["1 - Vrlo nezadovoljan", "3", "odličan (5)"], "rating", (1, 5)),
    ],
)
def test_the_scale_follows_from_the_values_and_the_name(cells, name, expected_range):
    data = load_ratings(cells, name)
    assert (data.scale.rating_range, data.rows) == (expected_range, len(cells))


@pytest.mark.parametrize(
    ("name", "expected_range"),
    [("ratings-1-2.csv", (1, 5)), ("ratings-1-3.csv", (1, 5)), ("ten-point-low.csv", (1, 10))],
)
def test_a_file_of_complaints_has_no_top_rating(cases_directory, name, expected_range):
    assert load_dataset([cases_directory / name], labelled=True).scale.rating_range == expected_range


def test_praise_at_the_top_rating_shows_a_short_scale():
    texts = ["Hrana je užasna", "Hrana je u redu", "Hrana je odlična, sve pohvale"] * 3
    assert get_values(load_ratings([1, 2, 3] * 3, texts=texts)) == {"1": -1, "2": 0, "3": 1}


@pytest.mark.parametrize(("text", "lowest"), [("Hrana je odlična", "1"), ("Hrana je užasna", "0")])
def test_a_zero_is_a_missing_rating_unless_its_texts_complain(text, lowest):
    assert load_ratings([0, 1, 3, 5] * 5, texts=[text] * 20).labels.names[0] == lowest


@pytest.mark.parametrize("cells", [[1, 2, 3], list(range(1, 8)) * 20, [1, 9, 18]])
def test_an_ambiguous_scale_is_asked_for(cells):
    with pytest.raises(UnknownScale, match="scale="):
        load_ratings(cells)
    assert load_ratings(cells, scale=f"1-{max(cells)}").labels.values[-1] == 1


def test_the_scale_option_is_validated(cli, cases_directory):
    path = cases_directory / "ten-point-low.csv"
    assert cli("data", "check", path, "--scale", "1-7", "--json").json[0]["label_values"]["7"] == 1
    assert (
        "outside the scale 1-5" in cli("data", "check", path, "--scale", "1-5", "--json").json[0]["problem"]
    )
    assert "such as 1-5" in cli("data", "check", path, "--scale", "5-1", ok=False).stderr
    assert ReadOptions.from_mapping({"scale": "-2-2"}) == ReadOptions.from_mapping({"scale": (-2, 2)})


def test_a_test_file_may_have_an_outlier():
    labels = load_ratings(STARS).labels
    frame = pl.DataFrame({"text": "a", "ocjena": [*STARS, 8]})
    assert load_dataset([frame], labelled=True, labels=labels).rows == len(STARS)


@pytest.mark.parametrize(
    "names",
    [
        [
            "Very dissatisfied",
            "Dissatisfied",
            "Neither satisfied nor dissatisfied",
            "Satisfied",
            "Very satisfied",
        ],
        [
            "Vrlo nezadovoljan",
            "Nezadovoljan",
            "Ni zadovoljan ni nezadovoljan",
            "Zadovoljan",
            "Vrlo zadovoljan",
        ],
        ["Strongly disagree", "Somewhat disagree", "Neither agree nor disagree", "Agree", "Strongly agree"],
        ["Not at all likely", "Not likely", "Undecided", "Very likely", "Extremely likely"],
        ["Not at all satisfied", "Not very satisfied", "Neutral", "Somewhat satisfied", "Very satisfied"],
        [
            *("Uopće se ne slažem", "Ne slažem se", "Niti se slažem niti se ne slažem"),
            *("Slažem se", "U potpunosti se slažem"),
        ],
    ],
)
def test_likert_answers_are_five_classes(names):
    data = load_ratings([*reversed(names), "Ne znam"])
    assert get_values(data) == dict(zip(names, (-1, -0.5, 0, 0.5, 1), strict=True))


def test_files_on_different_scales_are_refused_by_name(write_file):
    paths = [
        write_file("text,rating\na,1\nb,5\n", "google.csv"),
        write_file("text,score\nc,2.5\nd,10\n", "booking.csv"),
    ]
    with pytest.raises(
        MvtuiError, match=r"google.csv has ratings on 1-5 but .*booking.csv has ratings on 1-10"
    ):
        load_dataset(paths, labelled=True)
    assert load_dataset(paths, ReadOptions(scale=(1, 10)), labelled=True).rows == 4
