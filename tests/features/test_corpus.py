import json
from dataclasses import replace

import pytest

from mvtui.errors import Cancelled, MvtuiError
from mvtui.io import table as reader
from mvtui.store import runs
from mvtui.workflows.datasets.loading import load_dataset
from mvtui.workflows.features import indexing
from mvtui.workflows.features.corpus import open_stored_corpus
from mvtui.workflows.features.model import load_feature_model
from mvtui.workflows.runs.feature_serialization import dump_run, restore_run
from mvtui.workflows.training.context import create_standalone_context


def count_rows(store, name):
    return store.query(f"SELECT count(*) FROM {name}")[0][0]


def test_corpus_is_stored_once_and_deleted_with_its_last_run(cli, store, train_listed):
    train_listed("a"), train_listed("b", "pizza|juha")
    assert count_rows(store, "documents") == 8
    cli("runs", "delete", "a")
    assert cli("features", "docs", "b", 0, "--json").json[0]["text"] == "Pizza je hladna"
    cli("tags", "add", "b", 0, "x")
    assert "1 tag" in cli("runs", "delete", "b", ok=False).stderr
    cli("runs", "delete", "b", "--yes")
    tables = ("corpora", "vocabularies", "documents", "blocks", "features", "matches", "marks", "changes")
    assert [count_rows(store, name) for name in tables] == [0] * len(tables)


def test_the_same_texts_with_other_columns_are_another_corpus(cli, train_listed, write_table):
    for branch in ("Centar", "Trnje"):
        train_listed(
            branch, "hladna", write_table(rows=[("hladna juha", "1", branch), ("fina juha", "5", branch)])
        )
        assert cli("features", "docs", branch, 0, "--json").json[0]["columns"]["poslovnica"] == branch


def test_stored_chunks_equal_read_chunks_for_any_column_name(store, train_listed, write_table):
    input_path = write_table(header=("tekst", "ocjena", '^"a".*$'))
    train_listed("odd", "hladna", input_path)
    (stored,), (read,) = (
        open_stored_corpus(store, "odd").iter_chunks(),
        load_dataset([input_path], labelled=False).iter_chunks(),
    )
    assert stored.frame.columns == read.frame.columns
    assert [row[1:] for row in stored.frame.rows()] == [row[1:] for row in read.frame.rows()]
    assert stored.batch.texts == read.batch.texts
    assert (stored.line_numbers == read.line_numbers).all() and (
        stored.batch.targets == read.batch.targets
    ).all()


def test_files_with_different_columns_make_one_corpus(store, train_listed, write_table):
    other = write_table(
        "other.csv", [("2027-01-05", "hladna riba i krumpir", "1")], ("datum", "review", "ocjena")
    )
    train_listed("both", "hladna", write_table(), other)
    *_, last = open_stored_corpus(store, "both").iter_chunks()
    expected = {"tekst": "hladna riba i krumpir", "ocjena": "1", "poslovnica": None, "datum": "2027-01-05"}
    assert last.frame.drop("source_file").to_dicts() == [expected]


def test_indexing_stopped_at_any_step_can_be_repeated(cli, store, run, write_table, monkeypatch):
    listings = (("list", run), ("docs", run, 0), ("define", run, "cold", "hladno"))
    expected = [cli("features", *command, "--json").json for command in listings]
    monkeypatch.setattr(reader, "CHUNK_CHARACTERS", 30)
    monkeypatch.setattr(indexing, "_MAX_BUFFERED_MATCHES", 1)
    data, model = load_dataset([write_table()], labelled=False), load_feature_model(store, run).model
    context = create_standalone_context()
    assert len(list(data.iter_chunks())) > 2
    for steps in range(100):
        remaining_steps = iter(range(steps))

        def cancel_after_steps(*_, remaining_steps=remaining_steps):
            if next(remaining_steps, None) is None:
                raise Cancelled

        try:
            indexing.index_run(
                store,
                runs.get_run(store, run).id,
                model,
                data,
                replace(context, report_progress=cancel_after_steps),
            )
            break
        except Cancelled:
            continue
    assert steps > 6 and count_rows(store, "documents") == 8
    assert [cli("features", *command, "--json").json for command in listings] == expected


def test_training_suggests_a_carry_only_for_an_overlapping_corpus(cli, train_listed, write_table, texts):
    train_listed("old")
    assert "tags carry" not in train_listed("untagged").stderr
    cli("tags", "add", "old", 0, "cold")
    more = write_table("more.csv", [[text] for text in (*texts, "nova", "još jedna")], ["tekst"])
    assert "mvtui tags carry 1 3" in train_listed("new", "hladna", more).stderr
    assert (
        "tags carry"
        not in train_listed("other", "hladna", write_table("other.csv", [["sasvim drugo"]], ["tekst"])).stderr
    )


@pytest.fixture
def restore_dump(cli, store, run, train_listed):
    """Restore a dump, passed through JSON and `edit`, into another run of the same model."""
    cli("tags", "add", run, 0, "cold")
    cli("features", "define", run, "missing", "nisam dobio", "--watch")
    train_listed("copy")
    store.execute("DELETE FROM feature_runs WHERE run = 2")

    def restore(with_text, edit=lambda records: records):
        restore_run(
            store, 2, edit(json.loads(json.dumps(list(dump_run(store, 1, with_text)), allow_nan=False)))
        )

    return restore


def test_a_dump_with_text_restores_everything(cli, run, restore_dump):
    restore_dump(with_text=True)
    for group, command, *rest in (("features", "list"), ("tags", "list"), ("features", "docs", "missing")):
        assert (
            cli(group, command, "copy", *rest, "--json").json
            == cli(group, command, run, *rest, "--json").json
        )


def test_run_without_text_supports_everything_but_documents(
    cli, store, run, restore_dump, write_table, tmp_path
):
    assert "Pizza" not in json.dumps(list(dump_run(store, 1, with_text=False)))
    restore_dump(with_text=False)
    assert "without its documents" in cli("features", "docs", "copy", 0, ok=False).stderr
    assert cli("features", "list", "copy", "--json").json == cli("features", "list", run, "--json").json
    cli("features", "show", "copy", 0), cli("tags", "list", "copy")
    cli("features", "define", "copy", "soup", "juha")
    assert (
        cli("annotate", "copy", write_table(), "--by-tag", "--out", tmp_path / "v.npy", "--json").json[0][
            "matched"
        ]
        == 4
    )
    assert {outcome["outcome"] for outcome in cli("tags", "carry", "copy", run, "--json").json} == {"carried"}


@pytest.mark.parametrize("record_count", [0, 3, 5, 6])
def test_truncated_dump_is_refused(restore_dump, record_count):
    with pytest.raises(MvtuiError, match="damaged"):
        restore_dump(True, lambda records: records[:record_count])
