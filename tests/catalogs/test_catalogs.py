import csv
import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import mvtui
from mvtui.errors import MvtuiError
from mvtui.lang import LANGUAGES
from mvtui.text.phrase_matcher import TokenBlock
from mvtui.text.seeds import Definition, validate_definition
from mvtui.text.tokenizers import get_tokenizer
from mvtui.workflows.catalogs.loading import list_catalogs, load_catalog
from mvtui.workflows.catalogs.model import flatten_seeds
from mvtui.workflows.catalogs.selection import detect_catalogs
from mvtui.workflows.catalogs.suggestions import suggest_seeds

CUSTOM_CATALOG = """format = 1
include = ["general.price"]

[categories]
dough = { hr = "Tijesto" }

[themes.price]
words.hr = "bagatel-"

[themes.pizza]
category = "dough"
name.hr = "Pizze"
words.hr = ["pizz-"]

[themes.rockets]
name.en = "Rockets"
words.en = "rocket"
"""


@pytest.fixture
def run(cli, example_path):
    cli("train", "doc2feat", example_path, "--name", "run")
    return "run"


def detect_names(texts):
    return [catalog.name for catalog in detect_catalogs(TokenBlock.from_tokens(get_tokenizer()(texts)))]


def test_builtin_catalogs_are_valid_and_bilingual():
    catalogs = list_catalogs()
    assert len(catalogs) > 12
    for catalog in catalogs:
        assert "Model-written" in catalog.credit
        if catalog.name != "general":
            validate_definition(Definition(flatten_seeds(catalog.signals, "hr")))
        for theme in catalog.themes.values():
            validate_definition(theme.build_definition("hr"))
            assert theme.names.keys() == theme.words.keys() == set(LANGUAGES)
            assert catalog.categories[theme.category].keys() == set(LANGUAGES)


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["Soba je čista", "Hotel je daleko", "Odličan doručak", "Neudoban krevet"], ["hotels"]),
        (["The waiter was rude", "Great food", "A short menu", "Lovely dinner"], ["restaurants"]),
        (["Dostava kasni", "Pizza je hladna", "Hrana je ukusna", "Dostavljač je ljubazan"], ["delivery"]),
        (["The dostava was slow", "Mobitel je brz", "Baterija traje", "Zaslon je oštar"], ["phones"]),
        (["The roofers came early", "Our gutter still leaks", "They left a mess"], ["general"]),
        (["The food for thought was thin", "A sermon without food", "Food is a metaphor here"], ["general"]),
        (["", "!"], ["general"]),
    ],
)
def test_detection(texts, expected):
    assert detect_names(texts) == expected


def test_apply_adds_supported_themes_as_one_change(cli, run, tmp_path):
    (path := tmp_path / "mine.toml").write_text(CUSTOM_CATALOG, encoding="utf-8-sig", newline="\r\n")
    assert cli("catalogs", "apply", run, path, "--json").json == [{"theme": "Cijena"}, {"theme": "Pizze"}]
    price, pizza = mvtui.tags(run)
    assert (pizza.category, pizza.source) == ("Tijesto", "catalog")
    assert {"bagatel-", "cijen-", "en:price"} <= set(price.definition.words)
    cli("tags", "undo", run)
    assert mvtui.tags(run) == []


def test_one_theme_matches_both_languages(cli, run, tmp_path):
    mvtui.apply_catalog(run, "general")
    with (path := tmp_path / "mixed.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(
            [["text"], ["Sve je preskupo"], ["It was far too expensive"], ["Hvala vam"]]
        )
    themes = {record["theme"]: record for record in cli("report", run, "--file", path, "--json").json}
    assert themes["Cijena"]["reviews"] == 2


def test_a_copy_has_the_same_themes(cli, tmp_path):
    cli("catalogs", "show", "hotels", "--out", path := tmp_path / "copy.toml")
    assert cli("catalogs", "show", path, "--json").json == cli("catalogs", "show", "hotels", "--json").json
    assert "already exists" in cli("catalogs", "show", "hotels", "--out", path, ok=False).stderr
    assert "Doručak" in cli("catalogs", "show", "hotels", "--lang", "hr").stdout
    assert "hotels" in [record["catalog"] for record in cli("catalogs", "list", "--json").json]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ('"Pizze"', '"Pizze', "line 12"),
        ('category = "dough"', 'category = "crust"', "line 10: Unknown category 'crust'"),
        ('name.en = "Rockets"', 'nmae.en = "Rockets"', "line 15: .*nmae"),
        ('words.en = "rocket"', 'words.de = "Rakete"', "line 15: .*'de'"),
        ('words.en = "rocket"', "", "line 15: A theme needs at least one word"),
        ('name.en = "Rockets"', 'name.hr = "Pizze"', "line 15: .*same name"),
        ("general.price", "general.prize", "line 2: Unknown theme of 'general' 'prize'"),
        ("format = 1", "format = 2", "line 1: Catalog format 2"),
        ('{ hr = "Tijesto" }', "{}", "line 5"),
    ],
)
def test_a_broken_file_is_refused_with_its_line(cli, tmp_path, old, new, expected):
    (path := tmp_path / "broken.toml").write_text(CUSTOM_CATALOG.replace(old, new), encoding="utf-8")
    assert re.search(expected, cli("catalogs", "show", path, ok=False).stderr)


def test_unknown_catalogs_are_named(cli):
    assert "hotels" in cli("catalogs", "show", "hotel", ok=False).stderr
    assert "no catalog file missing.toml" in cli("catalogs", "show", "missing.toml", ok=False).stderr


@settings(max_examples=300, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.integers(0, len(CUSTOM_CATALOG)), st.integers(0, 12), st.text("[]{}\"'=.,|*_-\n\\ a1č\x00", max_size=4)
)
def test_a_damaged_file_loads_or_is_refused(tmp_path, start, length, replacement):
    text = CUSTOM_CATALOG[:start] + replacement + CUSTOM_CATALOG[start + length :]
    (path := tmp_path / "damaged.toml").write_text(text, encoding="utf-8")
    try:
        assert load_catalog(path).themes
    except MvtuiError as error:
        assert "damaged.toml" in str(error)


def test_suggestions_come_from_the_matching_theme():
    suggestions = suggest_seeds(Definition(("rude", "impolite"), language="en"))
    assert "arrogant" in suggestions
    assert "rude" not in suggestions
    assert suggest_seeds(Definition(("xyzzy",))) == []
