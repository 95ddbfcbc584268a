import pytest

from mvtui.store.database import Store
from mvtui.workflows.model_loading import load_run_model

pytestmark = pytest.mark.usefixtures("toy_plugin")


def test_run_records_seed_settings_versions_and_curves(cli, reviews_path):
    (run,) = cli(
        "train", "toy", reviews_path, "--name", "first", "--seed", 7, "--set", "steps=3", "--json"
    ).json
    assert (run["run"], run["name"], run["model"], run["status"]) == (1, "first", "toy", "done")
    assert run["metrics"]["accuracy"] == run["metrics"]["macro_f1"] == 1
    (details,) = cli("runs", "show", "first", "--json").json
    assert (details["seed"], details["settings"]["steps"], details["rows"]) == (7, 3, 120)
    assert details["curves"] == {"loss": [[1, 1], [2, 1], [3, 1]]}
    assert {"mvtui", "mvtui-toy", "numpy", "python", "threads"} <= set(details["versions"])
    assert cli("runs", "list", "--json").json == [run]
    assert "held out" in cli("runs", "show", 1).stdout


def test_texts_of_test_file_are_excluded_from_training(cli, reviews_path, tmp_path):
    test = tmp_path / "test.csv"
    test.write_text("text,label\nHrana je dobra!,positive\nfina kava,negative\nqqq www,negative\n")
    result = cli("train", "toy", reviews_path, "--test", test, "--json")
    assert "1 of 120 rows" in result.stderr
    assert result.json[0]["rows"] == 119
    assert result.json[0]["metrics"]["accuracy"] == result.json[0]["metrics"]["abstained"] == 1 / 3
    assert cli("evaluate", 1, test, "--json").json[0]["confusion"] == [[0, 1, 1], [0, 1, 0]]
    assert "fina kava" in cli("evaluate", 1, test).stdout


def test_phrase_table_is_evaluated_by_kl_divergence(cli, tmp_path):
    table = tmp_path / "phrases.csv"
    table.write_text("phrase,1,2,3\nvrlo dobro,0,1,9\nposve loše,8,2,0\n")
    assert cli("train", "toy", table, "--json").json[0]["metrics"]["kl"] < 0.01
    output = cli("evaluate", 1, table).stdout
    assert all(part in output for part in ("reference", "predicted", "vrlo dobro", "●"))


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        (["nope"], "Unknown model 'nope'"),
        (["toy", "--set", "speed=1"], "Unknown setting 'speed'"),
        (["toy", "--set", "steps=many"], "an integer"),
        (["toy", "--set", "steps=0"], "at least 1"),
        (["toy", "--set", "steps"], "KEY=VALUE"),
        (["toy", "--preset", "fast"], "preset 'fast'"),
        (["toy", "--name", "12"], "cannot be a number"),
        (["toy", "--seed", "-1"], "seed"),
        (["toy", "--test", "missing.csv"], "missing.csv"),
        (["toy", "--detach", "--label", "stars"], "stars"),
    ],
)
def test_invalid_request_is_reported_and_creates_no_run(cli, reviews_path, arguments, expected_message):
    assert expected_message in cli("train", arguments[0], reviews_path, *arguments[1:], ok=False).stderr
    assert cli("runs", "list", "--json").json == []


def test_single_class_is_refused(cli, tmp_path):
    (table := tmp_path / "one.csv").write_text("text,label\ndobro je,positive\nfino je,positive\n")
    assert "2 classes" in cli("train", "toy", table, ok=False).stderr


@pytest.mark.parametrize(
    ("setting", "expected_message"), [("loss=nan", "NaN"), ("fail=true", "plugin 'toy'")]
)
def test_failed_run_cannot_be_used(cli, reviews_path, setting, expected_message):
    assert expected_message in cli("train", "toy", reviews_path, "--set", setting, ok=False).stderr
    (run,) = cli("runs", "list", "--json").json
    assert run["status"] == "failed"
    assert expected_message in run["error"]
    assert "no model" in cli("predict", "dobra", "--run", 1, ok=False).stderr


def test_names_are_unique_and_ids_are_never_reused(cli, reviews_path):
    cli("train", "toy", reviews_path, "--name", "a")
    assert "already" in cli("train", "toy", reviews_path, "--name", "a", ok=False).stderr
    cli("runs", "rename", "a", "[/b] č")
    assert "[/b] č" in cli("runs", "list").stdout
    cli("runs", "delete", "[/b] č")
    assert "no run '1'" in cli("runs", "show", 1, ok=False).stderr
    assert cli("train", "toy", reviews_path, "--json").json[0]["run"] == 2


def test_run_of_uninstalled_plugin_names_its_package(cli, reviews_path, toy_plugin):
    cli("train", "toy", reviews_path)
    toy_plugin()
    listing = cli("runs", "list")
    assert "toy-1" in listing.stdout
    assert "mvtui-toy" in listing.stderr
    assert "mvtui-toy" in cli("predict", "dobra", "--run", 1, ok=False).stderr


def test_settings_are_listed_from_the_class(cli):
    assert "Number of idle steps." in cli("train", "toy", "--settings").stdout


def test_numeric_codes_require_label_order(cli, reviews_path):
    coded = reviews_path.read_text(encoding="utf-8").replace(",positive", ",0").replace(",negative", ",1")
    reviews_path.write_text(coded, encoding="utf-8")
    assert "--label-order 1,0" in cli("train", "tfidf", reviews_path, ok=False).stderr
    cli("train", "tfidf", reviews_path, "--label-order", "1,0", "--name", "coded")
    (prediction,) = cli("predict", "fina juha", "--run", "coded", "--json").json
    assert (prediction["label"], prediction["polarity"]) == ("0", "positive")


def test_note_is_printed_once_for_trial_and_final_training(cli, reviews_path):
    assert cli("train", "mvrnn", reviews_path).stderr.count("Starting from the bundled") == 1


def create_word(index):
    """Return a distinct token, without the repeated letters that the tokenizer would shorten."""
    return "".join(f"{chr(ord('b') + int(digit))}a" for digit in f"{index:04}")


def test_stored_model_learns_from_every_row(cli, tmp_path):
    row_count = 5001
    rows = (f"{create_word(row)} {('loše,negative', 'dobro,positive')[row % 2]}" for row in range(row_count))
    (path := tmp_path / "large.csv").write_text("\n".join(["text,label", *rows]), encoding="utf-8")
    (run,) = cli("train", "toy", path, "--json").json
    assert run["rows"] == row_count
    assert "held out" in run["measured_on"]
    assert {create_word(row) for row in range(row_count)} <= set(
        load_run_model(Store(), 1, "sentiment").model.words
    )


def test_trial_model_has_not_seen_held_out_rows(cli, tmp_path):
    rows = (f"{create_word(row)},{('negative', 'positive')[row % 2]}" for row in range(200))
    (path := tmp_path / "unique.csv").write_text("\n".join(["text,label", *rows]), encoding="utf-8")
    assert cli("train", "toy", path, "--json").json[0]["metrics"]["abstained"] == 1
    assert cli("evaluate", 1, path, "--json").json[0]["metrics"]["accuracy"] == 1


@pytest.mark.parametrize("options", [[], ["--detach"]])
def test_several_test_files_are_all_evaluated(cli, reviews_path, tmp_path, options):
    (first_path := tmp_path / "a.csv").write_text("text,label\nfina torta,positive\nhladna torta,negative\n")
    (second_path := tmp_path / "b.csv").write_text("text,label\nfina pita,negative\nhladna pita,positive\n")
    cli("train", "toy", reviews_path, "--test", first_path, "--test", second_path, *options)
    (run,) = cli("runs", "watch", 1, "--json").json
    assert (run["measured_on"], run["metrics"]["accuracy"]) == ("a.csv, b.csv", 0.5)


def test_test_file_can_be_stdin(cli, reviews_path):
    table = "text,label\nfina torta,positive\nhladna torta,negative\n"
    (run,) = cli("train", "toy", reviews_path, "--test", "-", "--json", stdin=table).json
    assert (run["measured_on"], run["metrics"]["accuracy"]) == ("stdin", 1)
