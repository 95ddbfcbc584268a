import csv
import json
import zipfile
from itertools import product

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.sparse import csr_array

import mvtui
from mvtui.workflows.feedback import noisy_or
from mvtui.workflows.feedback.estimates import estimate_accuracy

STAFF_WORDS = ("waiter", "waitress", "manager", "bartender", "hostess")
OTHER_WORDS = ("food", "dessert", "menu", "dinner", "terrace", "wine")
TEXTS = [
    f"{opening} {subject} was {adjective}"
    for subject, opening, adjective in product(
        STAFF_WORDS + OTHER_WORDS, ("The", "I thought the"), ("great", "terrible", "wonderful", "awful")
    )
]
STAFF_ROWS = set(range(8 * len(STAFF_WORDS)))
WAITER_ROWS = set(range(8))


def write_texts(path, texts):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([["text"], *([text] for text in texts)])
    return path


@pytest.fixture
def run(cli, tmp_path):
    cli("train", "doc2feat", write_texts(tmp_path / "texts.csv", TEXTS), "--name", "run")
    cli("features", "define", "run", "staff", "waiter")
    return "run"


@pytest.fixture
def get_sides(cli):
    def get_theme_sides(run, *options, theme="staff"):
        records = cli("report", run, "--mentions", "--json", *options).json
        return {record["row"]: record["side"] for record in records if record["theme"] == theme}

    return get_theme_sides


def answer_questions(cli, run, round_count=3):
    for _ in range(round_count):
        questions = cli("feedback", "next", run, "staff", "--json").json
        flags = [f"--{'yes' if item['row'] in STAFF_ROWS else 'no'}={item['row']}" for item in questions]
        (state,) = cli("feedback", "add", run, "staff", *flags, "--json").json
    return state


def test_a_theme_learns_words_that_apply_to_new_files(cli, run, get_sides, tmp_path):
    assert get_sides(run).keys() == WAITER_ROWS
    state = answer_questions(cli, run)
    assert get_sides(run).keys() == STAFF_ROWS
    assert (state["answers"], state["reviews"]) == (15, len(STAFF_ROWS))
    assert set(state["learned"]) == set(STAFF_WORDS[1:])
    path = write_texts(
        tmp_path / "new.csv", ["Our bartender was so rude", "The wine was sour", "A kind barista"]
    )
    assert get_sides(run, "--file", path).keys() == {0, 2}
    assert "bartender" in cli("feedback", "show", run, "staff").stdout


def test_questions_are_unanswered_and_show_a_clause(cli, run):
    questions = cli("feedback", "next", run, "staff", "--limit", 1000, "--json").json
    assert sorted(question["row"] for question in questions) == list(range(len(TEXTS)))
    assert all(item["clause"] in item["text"] and 0 <= item["probability"] <= 1 for item in questions)
    cli("feedback", "add", run, "staff", "--yes", first_row := questions[0]["row"])
    questions = cli("feedback", "next", run, "staff", "--limit", 1000, "--json").json
    assert first_row not in [question["row"] for question in questions]


def test_the_latest_answer_wins_and_can_be_undone(cli, run, get_sides):
    cli("feedback", "add", run, "staff", "--no", 0, "--yes", 87)
    assert get_sides(run).keys() & {*WAITER_ROWS, 87} == WAITER_ROWS - {0} | {87}
    cli("feedback", "add", run, "staff", "--yes", 0)
    assert 0 in get_sides(run)
    assert [record["mentions"] for record in cli("feedback", "list", run, "--json").json] == [True, True]
    cli("feedback", "undo", run)
    assert 0 not in get_sides(run)
    cli("feedback", "undo", run)
    assert get_sides(run).keys() == WAITER_ROWS
    assert "no answer to undo" in cli("feedback", "undo", run, ok=False).stderr
    cli("feedback", "redo", run)
    assert 87 in get_sides(run)


def test_only_no_answers_drop_a_seed_and_add_nothing(cli, run, get_sides):
    cli("features", "define", run, "staff", "terrace")
    terrace_rows = [row for row, text in enumerate(TEXTS) if "terrace" in text]
    (state,) = cli(
        "feedback", "add", run, "staff", *(f"--no={row}" for row in terrace_rows[:5]), "--json"
    ).json
    assert (state["ignored"], state["learned"], state["reviews"]) == (["terrace"], [], 8)
    assert get_sides(run).keys() == WAITER_ROWS


def test_only_yes_answers_keep_the_theme_on_its_subject(cli, run, get_sides):
    cli("feedback", "add", run, "staff", *(f"--yes={row}" for row in range(0, 24, 3)))
    assert set(range(24)) <= get_sides(run).keys() <= STAFF_ROWS


def test_exclusions_apply_to_learned_words(cli, run, get_sides):
    cli("features", "define", run, "staff", "--not", "awful")
    cli("feedback", "add", run, "staff", "--yes", 8, "--yes", 9, "--yes", 16)
    assert 10 in get_sides(run)
    assert not [row for row in get_sides(run) if "awful" in TEXTS[row]]


def test_a_sign_correction_moves_similar_clauses_only(cli, run, get_sides, tmp_path):
    before = get_sides(run)
    cli("feedback", "side", run, "staff", 0, "negative")
    assert before[0] == "positive"
    assert get_sides(run) == before | {0: "negative", 4: "negative"}
    path = write_texts(
        tmp_path / "new.csv", ["Awful soup. Our waiters were great", "The waiter was wonderful"]
    )
    assert get_sides(run, "--file", path) == {0: "negative", 1: "positive"}


def test_an_untagged_feature_can_be_answered(cli, example_path, get_sides):
    cli("train", "doc2feat", example_path, "--name", run := "example")
    theme = next(record["theme"] for record in cli("report", run, "--json").json if not record["tagged"])
    row = min(get_sides(run, theme=theme))
    (state,) = cli("feedback", "add", run, theme, "--no", row, "--json").json
    assert row not in get_sides(run, theme=theme)
    assert state["reviews"] == len(get_sides(run, theme=theme))


def test_answers_follow_their_text_to_a_new_run(cli, run, get_sides, tmp_path):
    cli("feedback", "add", run, "staff", "--no", 0, "--yes", 87)
    texts = [text.upper() for text in reversed(TEXTS)]
    cli("train", "doc2feat", write_texts(tmp_path / "reversed.csv", texts), "--name", "new")
    cli("tags", "carry", run, "new")
    assert get_sides("new").keys() == {87 - row for row in get_sides(run)}


def test_a_bundle_without_text_keeps_the_effect_but_not_the_text(cli, run, get_sides, tmp_path):
    answer_questions(cli, run)
    path = write_texts(tmp_path / "new.csv", ["Ask for Zvjezdana, she is great", "The manager was great"])
    cli("feedback", "side", run, "staff", 0, "negative", "--file", path)
    cli("runs", "export", run, bundle_path := tmp_path / "run.zip")
    with zipfile.ZipFile(bundle_path) as bundle:
        content = b"".join(map(bundle.read, bundle.namelist())).lower()
    assert b"zvjezdana" not in content
    assert b"was great" not in content
    cli("runs", "import", bundle_path, "--name", "copy")
    assert get_sides("copy", "--file", path) == {0: "negative", 1: "positive"}
    other_path = write_texts(tmp_path / "other.csv", ["The soup was cold"])
    cli("feedback", "add", "copy", "staff", "--no", 0, "--file", other_path)
    assert get_sides("copy", "--file", path) == {0: "negative", 1: "positive"}


def test_random_questions_estimate_accuracy_and_teach_nothing(cli, run):
    questions = cli("feedback", "next", run, "staff", "--sample", "--limit", 40, "--json").json
    flags = [f"--{'yes' if item['row'] in STAFF_ROWS else 'no'}={item['row']}" for item in questions]
    (state,) = cli("feedback", "add", run, "staff", "--sample", *flags, "--json").json
    estimates = state["estimates"]
    assert state["learned"] == []
    assert estimates["precision"] > 0.9
    assert estimates["recall_low"] < len(WAITER_ROWS) / len(STAFF_ROWS) < estimates["recall_high"] < 0.4


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["add", "run", "staff", "--yes", 1, "--no", 88], "no row 88"),
        (["add", "run", "staff", "--yes=-1"], "no row -1"),
        (["add", "run", "stuff", "--yes", 1], "'stuff'"),
        (["add", "run", "staff", "--yes", 1, "--no", 1], "both yes and no"),
        (["add", "run", "staff"], "at least one row"),
        (["side", "run", "staff", 1, "angry"], "Unknown side 'angry'"),
    ],
)
def test_bad_input_is_named_and_changes_nothing(cli, run, arguments, expected):
    assert expected in cli("feedback", *arguments, ok=False).stderr
    assert cli("feedback", "list", run, "--json").json == []


def test_export_and_the_python_api(cli, run, tmp_path):
    session = mvtui.open_feedback(run, "staff")
    session.skip(skipped := session.get_next_question())
    session.answer(question := session.get_next_question(), True)
    assert question.row != skipped.row
    mvtui.correct_side(run, "staff", 1, "neutral")
    assert mvtui.add_answers(run, "staff", no=[80]).answer_count == 3
    cli("feedback", "export", run, "--out", path := tmp_path / "answers.jsonl")
    records = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    expected = [(question.text, True, None), (TEXTS[1], True, "neutral"), (TEXTS[80], False, None)]
    assert [(record["text"], record["mentions"], record["side"]) for record in records] == expected


def test_the_posterior_mode_matches_a_plain_optimizer():
    rng = np.random.default_rng(0)
    prior = noisy_or.Prior(
        rng.normal(-2, 1, 12), rng.normal(0, 0.7, (6, 3)).astype(np.float32), np.full(12, 2.0)
    )
    items, labels = (rng.random((10, 12)) < 0.25).astype(float), rng.random(10) < 0.5
    features = np.vstack([prior.features, np.zeros((6, 3))])
    precision = np.linalg.inv(features @ features.T + np.diag(prior.own_variances))

    def compute_loss(logits):
        silence = (1 - noisy_or._LEAK) * np.prod((1 / (1 + np.exp(logits))) ** items, axis=1)
        probabilities, shifts = (1 - silence) * (1 - noisy_or._SLIP), logits - prior.means
        return (
            shifts @ precision @ shifts / 2 - np.log(np.where(labels, probabilities, 1 - probabilities)).sum()
        )

    posterior = noisy_or.Posterior(prior, csr_array(items), labels)
    assert posterior.logits == pytest.approx(minimize(compute_loss, prior.means).x, abs=0.1)


def test_intervals_cover_the_true_accuracy():
    rng, predictions = np.random.default_rng(0), np.repeat([True, False], 20)
    true_recall, covered_count = 0.8 * 200 / (0.8 * 200 + 0.15 * 800), 0
    for _ in range(200):
        labels = rng.random(40) < np.where(predictions, 0.8, 0.15)
        recall = estimate_accuracy(labels, predictions, np.ones(40), 200, 800).recall
        covered_count += recall.low <= true_recall <= recall.high
    assert covered_count >= 180
