import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from mvtui.errors import MvtuiError
from mvtui.store import annotations
from mvtui.workflows.tags import editing, serialization
from mvtui.workflows.themes import definition
from mvtui.workflows.themes.listing import list_themes


def test_features_and_tags_are_many_to_many_and_renaming_merges(cli, run, get_feature_tags):
    for feature, tag in ((0, "hladno"), (0, "loše"), (1, "lo\u0073\u030ce"), (1, "kasni")):
        cli("tags", "add", run, feature, tag)
    assert get_feature_tags(run) == {0: ["hladno", "loše"], 1: ["kasni", "loše"]}
    assert len(cli("features", "docs", run, "lose", "--json").json) == 4
    assert "Merged" in cli("tags", "rename", run, "hladno", "loše").stdout
    cli("tags", "remove", run, 1, "kasni")
    assert get_feature_tags(run) == {0: ["loše"], 1: ["loše"]}
    cli("tags", "remove", run, "loše")
    assert get_feature_tags(run) == {}


def test_noise_feature_is_excluded_from_its_tag_until_tagged_again(cli, run, get_feature_tags):
    cli("tags", "add", run, 0, "x"), cli("tags", "add", run, 1, "x"), cli("tags", "noise", run, 0, 3)
    assert cli("tags", "list", run, "--json").json[0]["features"] == [1]
    assert "no longer noise" in cli("tags", "add", run, 3, "y").stdout
    cli("tags", "noise", run, 0, "--off")
    assert get_feature_tags(run) == {0: ["x"], 1: ["x"], 3: ["y"]}


def test_undo_works_in_another_process_and_keeps_the_history(cli, spawn_cli, run, get_feature_tags):
    cli("tags", "add", run, 0, "x"), cli("tags", "add", run, 1, "y"), cli("tags", "add", run, 1, "y")
    assert spawn_cli("tags", "undo").wait() == 0
    assert get_feature_tags(run) == {0: ["x"]}
    assert [change["undone"] for change in cli("tags", "history", run, "--json").json] == [True, False]
    cli("tags", "undo", run)
    assert "nothing to undo" in cli("tags", "undo", run, ok=False).stderr


@pytest.mark.parametrize("tag", ["", "  ", "12", "x" * 101, "a\x1b[2J", "\udcff"])
def test_a_bad_tag_is_refused(cli, run, get_feature_tags, tag):
    assert "tag" in cli("tags", "add", run, 0, tag, ok=False).stderr
    assert get_feature_tags(run) == {}


def test_concurrent_tagging_loses_no_tag(store, run, get_feature_tags):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda number: editing.add_tag(store, run, 0, f"t{number}"), range(40)))
    assert len(get_feature_tags(run)[0]) == 40


NAMES, FEATURES = st.sampled_from(["a", "čđ", '=1+"1"', "[/b] 😀"]), st.integers(0, 3)
STEPS = st.one_of(
    st.tuples(st.just(editing.add_tag), FEATURES, NAMES),
    st.tuples(st.just(editing.remove_tag), st.none() | FEATURES, NAMES),
    st.tuples(st.just(editing.rename_tag), NAMES, NAMES),
    st.tuples(st.just(editing.set_noise), st.lists(FEATURES, max_size=2), st.booleans()),
    st.tuples(st.just(editing.merge_themes), st.lists(NAMES, min_size=1, max_size=2), NAMES),
    st.tuples(st.just(editing.set_hidden), NAMES, st.booleans()),
    st.tuples(st.just(editing.set_category), NAMES, st.none() | NAMES),
    st.tuples(
        st.just(definition.split_theme),
        NAMES,
        NAMES,
        st.lists(NAMES, max_size=1),
        st.lists(FEATURES, max_size=1),
    ),
    st.tuples(st.just(editing.set_watch), NAMES, st.booleans()),
    st.tuples(
        st.just(definition.define_theme),
        NAMES,
        st.lists(NAMES, min_size=1, max_size=2),
        st.lists(NAMES, max_size=1),
    ),
)


@settings(max_examples=25, suppress_health_check=list(HealthCheck))
@given(steps=st.lists(STEPS, max_size=12))
def test_any_edit_sequence_can_be_undone_redone_and_exported(store, run, tmp_path, steps):
    states = [set()]
    for action, *arguments in steps:
        try:
            action(store, run, *arguments)
        except MvtuiError:
            assert annotations.get_annotations(store, 1) == states[-1]
        if (state := annotations.get_annotations(store, 1)) != states[-1]:
            states.append(state)
    serialization.export_tags(store, run, tmp_path / "tags.json", overwrite=True)
    for _ in states[1:]:
        editing.undo_last_change(store, run)
    for state in states[1:]:
        editing.redo_last_change(store, run)
        assert annotations.get_annotations(store, 1) == state
    for state in states[-2::-1]:
        editing.undo_last_change(store, run)
        assert annotations.get_annotations(store, 1) == state
    if serialization.import_tags(store, run, tmp_path / "tags.json"):
        assert annotations.get_annotations(store, 1) == states[-1]
        editing.undo_last_change(store, run)
    else:
        assert not states[-1]
    assert not annotations.get_annotations(store, 1)


def test_import_keeps_existing_tags(cli, run, train_listed, get_feature_tags):
    train_listed("twin")
    cli("tags", "add", run, 1, "č"), cli("tags", "add", "twin", 1, "mine")
    decomposed = cli("tags", "export", run).stdout.replace("\\u010d", "c\\u030c")
    cli("tags", "import", "twin", "-", stdin=decomposed)
    assert get_feature_tags("twin") == {1: ["mine", "č"]}


def test_import_names_the_unknown_features_and_changes_nothing(
    cli, run, train_listed, get_feature_tags, tmp_path
):
    train_listed("other", "hladna mlaka|juha pizza")
    for feature in (0, 1, 3):
        cli("tags", "add", run, feature, "x")
    cli("tags", "export", run, tmp_path / "tags.json")
    error = cli("tags", "import", "other", tmp_path / "tags.json", ok=False).stderr
    assert "lacks: 3;" in error and "other words here: 1." in error and "tags carry" in error
    assert get_feature_tags("other") == {}


VALID_DOCUMENT = {"format": "mvtui-tags", "version": 1, "features": [{"id": 0, "tags": ["x"]}]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("tag,feature", "not a tag file"),
        ("[" * 100_000, "not a tag file"),
        ("[]", "not a tag file"),
        (json.dumps(VALID_DOCUMENT | {"version": 3}), "format 3"),
        (json.dumps(VALID_DOCUMENT | {"features": [{"id": 0, "tags": "x"}]}), "damaged"),
        (json.dumps(VALID_DOCUMENT | {"themes": [{"tag": "y", "words": ["a"]}]}), "`language`"),
        (json.dumps(VALID_DOCUMENT | {"review": [{"tag": "y"}]}), "damaged"),
    ],
    ids=range(7),
)
def test_a_bad_file_changes_nothing(cli, run, get_feature_tags, content, message):
    assert message in cli("tags", "import", run, "-", stdin=content, ok=False).stderr
    assert get_feature_tags(run) == {}


def test_several_features_are_tagged_as_one_change(cli, run, get_feature_tags):
    assert "no feature 9" in cli("tags", "add", run, 0, 9, "x", ok=False).stderr
    assert [record["id"] for record in cli("tags", "add", run, 0, 1, "x", "--json").json] == [0, 1]
    assert get_feature_tags(run) == {0: ["x"], 1: ["x"]}
    cli("tags", "undo", run)
    assert get_feature_tags(run) == {}


def test_new_change_discards_the_undone_ones(cli, run, get_feature_tags):
    cli("tags", "add", run, 0, "old"), cli("tags", "undo"), cli("tags", "add", run, 1, "new")
    cli("tags", "undo"), cli("tags", "redo")
    assert "nothing to redo" in cli("tags", "redo", ok=False).stderr
    assert get_feature_tags(run) == {1: ["new"]}


def test_untagged_features_are_edited_by_their_displayed_names(cli, store, run, get_feature_tags):
    cli("tags", "merge", run, "hladna, mlaka", "kasni, čekanje", "--into", "complaints")
    cli("tags", "hide", run, "je, i")
    assert get_feature_tags(run) == {0: ["complaints"], 1: ["complaints"], 3: ["je, i"]}
    assert [theme.name for theme in list_themes(store, run)] == ["complaints", "odlična, fina"]


def test_split_moves_features_and_the_words_of_a_feature(cli, run):
    cli("tags", "add", run, 0, 1, "complaints")
    assert cli("tags", "split", run, "complaints", "late", 1, "--json").json[0]["features"] == [1]
    cli("tags", "split", run, "complaints", "lukewarm", "mlako")
    themes = {theme["tag"]: theme for theme in cli("tags", "list", run, "--json").json}
    assert (themes["complaints"]["features"], themes["complaints"]["words"]) == ([], ["hladna"])
    assert (themes["lukewarm"]["words"], themes["lukewarm"]["documents"]) == (["mlako", "mlaka"], 1)
    assert "Rename it" in cli("tags", "split", run, "late", "all", 1, ok=False).stderr


def test_format_2_fixture_round_trips(cli, run):
    path = Path(__file__).parent.parent / "fixtures" / "tags-format-2.json"
    cli("tags", "import", run, path)
    assert cli("tags", "export", run, "--json").json == [json.loads(path.read_text(encoding="utf-8"))]


def test_file_with_a_byte_order_mark_is_read(cli, run, get_feature_tags, tmp_path):
    (path := tmp_path / "tags.json").write_text(json.dumps(VALID_DOCUMENT), encoding="utf-16")
    cli("tags", "import", run, path)
    assert get_feature_tags(run) == {0: ["x"]}
    assert cli("tags", "export", run, "--json").json[0]["version"] == 1
