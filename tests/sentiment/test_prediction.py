import csv
import shutil

import pytest

import mvtui


@pytest.fixture(autouse=True)
def train_toy_model(cli, toy_plugin, reviews_path):
    cli("train", "toy", reviews_path)


def test_json_has_the_documented_keys(cli):
    good, unknown, empty = cli("predict", "odlična", "qwrt zxcv", "", "--run", 1, "--json").json
    assert (good["text"], good["label"], good["polarity"], good["coverage"]) == (
        "odlična",
        "positive",
        "positive",
        1,
    )
    assert good["score"] == pytest.approx(
        good["probabilities"]["positive"] - good["probabilities"]["negative"]
    )
    abstention = dict.fromkeys(["label", "polarity", "score", "probabilities"]) | {
        "coverage": 0,
        "language": "hr",
    }
    assert (unknown, empty) == (abstention | {"text": "qwrt zxcv"}, abstention | {"text": ""})


def test_the_output_file_keeps_rows_and_columns(cli, tmp_path):
    source, out = tmp_path / "in.csv", tmp_path / "out.csv"
    source.write_text("id,text,label\n1,hrana je loša,x\n2,,y\n3,juha je fina,z\n", encoding="utf-8")
    assert "1 abstained" in cli("predict", "--file", source, "--run", 1, "--out", out).stderr
    rows = list(csv.DictReader(out.read_text(encoding="utf-8-sig").splitlines()))
    actual = [(row["id"], row["label"], row["mvtui_label"]) for row in rows]
    assert actual == [("1", "x", "negative"), ("2", "y", ""), ("3", "z", "positive")]
    assert "--force" in cli("predict", "--file", source, "--run", 1, "--out", out, ok=False).stderr
    cli("predict", "--file", source, "--run", 1, "--out", source, "--force", ok=False)


def test_many_chunks_come_back_in_order(cli, tmp_path):
    texts = [f"{'loša' if row % 3 else 'fina'} {row}" for row in range(50_000)]
    (source := tmp_path / "many.txt").write_text("\n".join(texts), encoding="utf-8")
    rows = cli("predict", "--file", source, "--run", 1, "--json").json
    assert [row["text"] for row in rows] == texts
    assert all((row["score"] > 0) == row["text"].startswith("fina") for row in rows)


@pytest.mark.parametrize("command", ["predict", "explain"])
def test_a_typed_text_past_the_limit_is_refused(cli, command):
    assert "limit of 1,000,000 characters" in cli(command, "dobro " * 200_000, ok=False).stderr


def test_texts_are_read_from_stdin(cli):
    rows = cli("predict", "-", "--run", 1, "--json", stdin="juha je fina\nsoba je loša\n").json
    assert [row["label"] for row in rows] == ["positive", "negative"]


@pytest.mark.parametrize("from_file", [False, True])
def test_markup_and_escape_codes_stay_text(cli, tmp_path, from_file):
    text = "fina [bold] juha [/b] \x1b]0;x\x07"
    (source := tmp_path / "odd.txt").write_text(text)
    out = cli("predict", *(["--file", source] if from_file else [text]), "--run", 1).stdout
    assert "fina [bold] juha [/b] \\x1b]0;x\\x07" in out


def test_a_model_directory_predicts_without_the_store(cli, home, tmp_path):
    expected = cli("predict", "fina juha", "--run", 1, "--json").json
    directory = shutil.move(cli("runs", "show", 1, "--json").json[0]["folder"], tmp_path / "kept")
    shutil.rmtree(home)
    assert cli("predict", "fina juha", "--run", directory, "--json").json == expected
    assert not home.exists()


def test_a_closed_pipe_is_silent(spawn_cli, tmp_path):
    (source := tmp_path / "many.txt").write_text("fina juha\n" * 50_000)
    process = spawn_cli("predict", "--file", source, "--run", 1, "--json")
    assert "fina juha" in process.stdout.readline()
    process.stdout.close()
    assert process.stderr.read() == ""


def test_several_files_are_predicted_and_evaluated_together(cli, tmp_path):
    paths = [tmp_path / "first.csv", tmp_path / "second.csv"]
    paths[0].write_text("text,label\njuha je fina,positive\n", encoding="utf-8")
    paths[1].write_text("text,label\nsoba je loša,negative\n", encoding="utf-8")
    rows = cli("predict", "--file", paths[0], "--file", paths[1], "--run", 1, "--json").json
    assert (
        [row["label"] for row in rows]
        == mvtui.predict(paths, 1)["mvtui_label"].to_list()
        == ["positive", "negative"]
    )
    assert cli("evaluate", 1, *paths, "--json").json[0]["rows"] == mvtui.evaluate(1, paths).rows == 2
