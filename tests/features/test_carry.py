import os
import pty

import pytest

OLD = "hladna mlaka|kasni sporo|slano|ljuto|dlaka|je i|skupo"
NEW = "je i|kasni|sporo|slano ljuto|hladna mlaka|juha|skupo"
NAMES = {0: "cold", 1: "late", 2: "salty", 4: "hair", 6: "price"}


@pytest.fixture
def carry_outcomes(cli, train_listed, write_table):
    """The new run moves `cold`, splits `late`, merges `salty`, lacks `hair`, and calls `price` noise."""
    counts = dict.fromkeys(["hladna", "mlaka", "kasni", "slano", "ljuto", "dlaka", "je", "juha", "skupo"], 6)
    rows = [[f"{word} x{copy}"] for word, copies in (counts | {"sporo": 4}).items() for copy in range(copies)]
    train_listed("old", OLD, write_table("old.csv", rows, ["tekst"]))
    train_listed("new", NEW, write_table("new.csv", [[f"{text} novo"] for (text,) in rows], ["tekst"]))
    for feature, tag in NAMES.items():
        cli("tags", "add", "old", feature, tag)
    cli("tags", "noise", "old", 5), cli("tags", "watch", "old", "cold")
    cli("features", "define", "old", "soup", "juha", "--not", "dobra", "--watch")
    cli("tags", "add", "new", 4, "mine"), cli("tags", "noise", "new", 6)
    cli("features", "define", "new", "soup", "supa")
    return cli("tags", "carry", "old", "new", "--json").json


def test_every_annotation_has_an_outcome(cli, carry_outcomes, get_feature_tags):
    assert [(o["tag"], o["old"], o["new"], o["outcome"], o["reason"]) for o in carry_outcomes] == [
        ("cold", 0, 4, "carried", None),
        ("late", 1, 1, "review", "split"),
        ("salty", 2, 3, "review", "merge"),
        ("hair", 4, None, "unmatched", None),
        (None, 5, 0, "carried", None),
        ("price", 6, 6, "review", "conflict"),
        ("soup", None, None, "carried", "joined"),
    ]
    assert get_feature_tags("new") == {0: ["noise"], 4: ["cold", "mine"], 6: ["noise"]}
    assert get_feature_tags("old") == {feature: [tag] for feature, tag in NAMES.items()} | {5: ["noise"]}
    cold, _, soup = cli("tags", "list", "new", "--json").json
    assert cold["watch"] and soup["watch"]
    assert (soup["words"], soup["exclusions"]) == (["supa", "juha"], ["dobra"])


def test_carrying_twice_adds_nothing_and_one_undo_reverts_it_all(cli, carry_outcomes, get_feature_tags):
    after = cli("tags", "export", "new").stdout
    assert "unmatched" in cli("tags", "carry", "old", "new").stdout
    assert cli("tags", "export", "new").stdout == after
    cli("tags", "undo", "new")
    assert get_feature_tags("new") == {4: ["mine"], 6: ["noise"]}
    assert cli("tags", "review", "new", "--json").json == []
    assert cli("tags", "list", "new", "--json").json[1]["words"] == ["supa"]


def test_the_queue_keeps_its_evidence_when_the_old_run_is_gone(cli, carry_outcomes):
    cli("runs", "delete", "old", "--yes")
    split = cli("tags", "review", "new", "--json").json[0]
    assert (split["old_words"], split["proposed"]) == (["kasni", "sporo"], [1, 2])
    assert [(c["shared_documents"], c["shared_words"]) for c in split["candidates"]] == [
        (0.6, ["kasni"]),
        (0.4, ["sporo"]),
    ]
    assert "60% same docs" in cli("tags", "review", "new").stdout


def test_review_options_apply_atomically(cli, carry_outcomes, get_feature_tags):
    before = get_feature_tags("new")
    assert "Item 9" in cli("tags", "review", "new", "--accept", 1, "--accept", 9, ok=False).stderr
    assert "no feature 99" in cli("tags", "review", "new", "--accept", "1=99", ok=False).stderr
    assert get_feature_tags("new") == before
    assert "is empty" in cli("tags", "review", "new", "--accept", "2=5", "--reject", 3, "--accept-all").stderr
    assert get_feature_tags("new") == before | {1: ["late"], 2: ["late"], 5: ["salty"]}
    again = {o["tag"]: o["outcome"] for o in cli("tags", "carry", "old", "new", "--json").json}
    assert again["late"] == "carried"


def test_review_prompts_in_a_terminal(cli, spawn_cli, carry_outcomes, get_feature_tags):
    master_fd, slave_fd = pty.openpty()
    os.write(master_fd, b"what\na\n\n99\n6\n")
    process = spawn_cli("tags", "review", "new", stdin=slave_fd, stdout=slave_fd)
    assert "no feature 99" in process.communicate(timeout=120)[1]
    os.close(master_fd), os.close(slave_fd)
    assert {feature: get_feature_tags("new")[feature] for feature in (1, 2, 6)} == {
        1: ["late"],
        2: ["late"],
        6: ["price"],
    }
    assert [item["tag"] for item in cli("tags", "review", "new", "--json").json] == ["salty"]


def test_review_queue_is_exported_and_reported_by_a_later_carry(cli, carry_outcomes, train_listed):
    queue, exported = cli("tags", "review", "new", "--json").json, cli("tags", "export", "new").stdout
    train_listed("third", NEW)
    assert "3 items" in cli("tags", "carry", "new", "third").stderr
    cli("tags", "import", "third", "-", stdin=exported)
    assert cli("tags", "review", "third", "--json").json == queue


def test_carrying_needs_two_runs_and_something_to_carry(cli, run, train_listed):
    train_listed("second")
    assert "two different" in cli("tags", "carry", run, 1, ok=False).stderr
    assert "no tags" in cli("tags", "carry", run, "second", ok=False).stderr
