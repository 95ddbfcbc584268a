import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mvtui.data.batch import Batch
from mvtui.text.phrase_matcher import TokenBlock, compile_pattern
from mvtui.text.seeds import MAX_GAP_TOKENS, Definition
from mvtui.text.tokenizers import get_tokenizer
from mvtui.workflows.themes.matcher import load_theme_matcher


def find_matching_texts(texts, words, exclusions=(), language="hr"):
    pattern = compile_pattern(Definition(tuple(words), tuple(exclusions), language))
    return [
        texts[row] for row in np.unique(pattern.find_rows(TokenBlock.from_tokens(get_tokenizer()(texts))))
    ]


@pytest.mark.parametrize(
    ("seed", "matching", "other"),
    [
        (
            "hladna",
            "hladan|HLADNO|ohlađena|ohladjeno|ohladila|хладна|prehladno|hladnoooo",
            "hladnjak|gladna|hlad",
        ),
        ("hladan", "hladna|hladnim", "sladan"),
        ("kašnjenje", "kasni|kasnila|zakasnio|kasnjenja", "efikasno|kasa"),
        ("čekali", "čekanje|ceka|čekao", "očekivali|čekić"),
        ("svježe", "sveza|svjež|svježih", "sve"),
        ("lepo", "lijepa|lijep", "lipa"),
        ("kruh", "kruha|hleb|hljeba", "kruška"),
        ("topao", "topla|toplo", "top"),
        ("cijena", "cijene|cena|cijenama", "ocjena|ocena|cijela"),
        ("nedostaje", "nedostajalo|nedostaju", "dostaje"),
        ("zaboravili", "zaboravljaju|zaboravljen", "zabava"),
        ("poruka", "poruke", "preporuka"),
        (
            "nisam dobio",
            "nisu dobili|nismo je dobili|nije ga ni dobila",
            "dobio sam|nisam zvao, dobio|dobio nisam",
        ),
        ("hladna juha", "juha je bila hladna|hladnu čorbu", "hladna cola i juha|juha. Hladno"),
        ("=hladna", "Hladna", "hladno"),
        ("hlad*", "hladnjak|hlađenje hlad", "ohladi"),
        ("😡", "usluga😡", "😀"),
    ],
)
def test_slavic_forms(seed, matching, other):
    assert find_matching_texts(f"{matching}|{other}".split("|"), [seed]) == matching.split("|")


@pytest.mark.parametrize(
    ("seed", "matching", "other"),
    [
        ("wait", "waited|waiting|waits", "waiter"),
        ("late", "late|lateness", "lately|plate"),
        ("stopped", "stop|stopping", "stoop"),
        ("never came", "didn’t come|did not even come", "came"),
    ],
)
def test_english_forms(seed, matching, other):
    assert find_matching_texts(f"{matching}|{other}".split("|"), [seed], language="en") == matching.split("|")


def test_exclusion_applies_only_to_its_own_clause():
    texts = ["hladno pivo", "piva su bila hladna", "hladna juha, dobro pivo", "pivo", "hladna"]
    assert find_matching_texts(texts, ["hladna"], ["pivo"]) == ["hladna juha, dobro pivo", "hladna"]
    assert find_matching_texts(["nije kasnila", "kasnila"], ["kasni"], ["ne kasni"]) == ["kasnila"]


def test_excluding_one_form_of_a_seed_keeps_the_others():
    assert find_matching_texts(["kasnije", "kasni", "kasnila"], ["kasni"], ["kasnije"]) == [
        "kasni",
        "kasnila",
    ]


@given(
    st.lists(st.lists(st.sampled_from(["x", "y", "z", "w", ","]), max_size=12), min_size=1, max_size=5),
    st.lists(st.sampled_from("xyz"), min_size=1, max_size=3),
)
def test_phrases_match_as_a_plain_search_would(rows, phrase):
    def matches_rest(words, rest):
        return not rest or any(
            word == rest[0] and "," not in words[:skipped] and matches_rest(words[skipped + 1 :], rest[1:])
            for skipped, word in enumerate(words[: MAX_GAP_TOKENS + 1])
        )

    expected = [
        " ".join(row)
        for row in rows
        if any(
            word == phrase[0] and matches_rest(row[start + 1 :], phrase[1:]) for start, word in enumerate(row)
        )
    ]
    assert find_matching_texts([" ".join(row) for row in rows], [" ".join(phrase)]) == expected


def test_define_extends_replaces_and_reports_matched_forms(cli, run):
    def define(*arguments):
        return cli("features", "define", run, "cold", *arguments, "--json").json[0]

    theme = define("hladan", "ledena", "--watch")
    assert (theme["documents"], theme["unseen"]) == (3, ["ledena"])
    assert theme["forms"] == [["hladna", 2], ["hladno", 1]]
    assert define("mlako")["documents"] == 4
    theme = define("--not", "pivo")
    assert (theme["documents"], theme["words"], theme["watch"]) == (3, ["hladan", "ledena", "mlako"], True)
    assert define("nisam dobio", "--replace")["best"][0]["marks"] == [[0, 5], [9, 15]]
    cli("tags", "undo", run)
    assert len(cli("features", "docs", run, "cold", "--json").json) == 3


@pytest.mark.parametrize("words", [[], [" "], ["*"], ["x" * 101]])
def test_a_theme_without_a_usable_word_is_refused(cli, run, words):
    assert "word" in cli("features", "define", run, "x", *words, ok=False).stderr
    assert cli("tags", "list", run, "--json").json == []


def test_an_english_corpus_gets_english_forms(cli, train_listed, write_table):
    train_listed(
        "en",
        "wait",
        write_table(rows=[["we waited and it was cold"], ["the waiter is kind"]], header=["text"]),
    )
    assert cli("features", "define", "en", "slow", "waiting", "--json").json[0]["forms"] == [["waited", 1]]
    assert cli("features", "show", "en", "slow", "--json").json[0]["relatives"] == [["waiter", 1]]


def test_near_words_are_offered_and_not_matched(cli, example_path):
    cli("train", "doc2feat", example_path, "--name", "real")
    theme = cli("features", "define", "real", "cold", "hladna", "--json").json[0]
    assert theme["near"] and not dict(theme["near"]).keys() & dict(theme["forms"]).keys()
    assert not {"jer", "potpuno", "bila", "već"} & dict(theme["near"]).keys()


def test_catalog_seeds_are_suggested_with_the_documents_that_they_add(cli, train_listed, write_table):
    texts = ["zaboravili su sok", "fali umak", "fali sok, zaboravljen je", "nismo dobili kruh", "fali sir"]
    train_listed("short", "sok", write_table(rows=[[text] for text in texts], header=["text"]))
    theme = cli("features", "define", "short", "missing", "zaboravio", "--json").json[0]
    seed, added_count = theme["near"][0]
    assert (theme["documents"], added_count) == (2, 2)
    theme = cli("features", "define", "short", "missing", seed, "--json").json[0]
    assert theme["documents"] == 4 and seed not in dict(theme["near"])


def test_matcher_names_themes_excludes_noise_and_is_picklable(cli, store, run):
    cli("tags", "add", run, 0, "cold"), cli("features", "define", run, "cold", "ledena")
    cli("features", "define", run, "hair", "dlaka", "--watch"), cli("tags", "noise", run, 3)
    matcher = pickle.loads(pickle.dumps(load_theme_matcher(store, run)))
    assert [(theme.name, theme.watch, theme.tagged) for theme in matcher.themes] == [
        ("cold", False, True),
        ("hair", True, True),
        ("kasni, čekanje", False, False),
        ("odlična, fina", False, False),
    ]
    batch = Batch(["mlaka", "ledeno i dlake", "", "kasni"])
    expected = [[1, 0, 0, 0], [1, 1, 0, 0], [0, 0, 0, 0], [0, 0, 1, 0]]
    for variant in (batch, Batch(tokens=batch.tokens())):
        assert (matcher.compute_values(variant) >= matcher.cutoff).tolist() == expected
