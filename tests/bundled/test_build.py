"""The training data, and the command that builds the models from it."""

import re

import pytest

from mvtui_mvrnn import BUNDLED_DIRECTORIES
from training import build, tables
from training.language import load_language
from training.patterns import expand_pattern
from training.phrases import RowCounts, RowGenerator


def test_a_small_build_composes_and_is_deterministic(cli, tmp_path):
    for name in ("first", "second"):
        build.main(["--lang", "en", "--scale", "0.1", "--out", str(tmp_path / name)])
    first, second = ((tmp_path / name / "en" / "model.json").read_text() for name in ("first", "second"))
    assert first == second  # it holds the checksum of the weights
    texts = ["good", "not good", "bad", "not bad"]
    rows = cli("predict", "--json", "--run", tmp_path / "first" / "en", *texts).json
    assert [row["score"] > 0 for row in rows] == [True, False, False, True]


@pytest.mark.parametrize("code", BUNDLED_DIRECTORIES)
def test_every_pattern_fills_completely(code):
    sampler = RowGenerator(load_language(code), seed=0).clauses
    for pattern, rule, *_ in tables.read_rows(code, "patterns/*.tsv") * 5:
        row = sampler.fill_pattern(pattern, rule)
        assert row.text and not re.search(r"[|{}\[\]]", row.text), pattern
        assert 1 <= row.rating <= 10, pattern


@pytest.mark.parametrize("code", BUNDLED_DIRECTORIES)
def test_every_row_is_on_the_scale(code):
    rows = RowGenerator(load_language(code), seed=0).generate_rows(RowCounts().scale(0.01))
    assert [row for row in rows if not (row.text and 1 <= row.rating <= 10)] == []


@pytest.mark.parametrize("code", BUNDLED_DIRECTORIES)
def test_no_expression_names_a_missing_list(code):
    assert [form for entry in load_language(code).entries for form in entry.forms if "{" in form] == []


def test_a_pattern_expands_to_every_choice():
    assert expand_pattern("(a|b (c|)) d|e") == ["a d", "b c d", "b d", "e"]
    with pytest.raises(ValueError, match="Unbalanced"):
        expand_pattern("(a|b")


def test_the_grid_is_complete():
    grid = tables.load_grid("hr")
    adverbs, adjectives = map(set, zip(*grid, strict=True))
    assert (len(adverbs), len(adjectives), len(grid)) == (25, 60, 1500)
