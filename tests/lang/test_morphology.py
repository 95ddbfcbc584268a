import pytest

from mvtui.lang import (
    find_stem_candidates,
    is_content_word,
    is_generic_sentiment_word,
    stem_vocabulary,
    stem_word,
)
from mvtui.lang.en import paradigms as en
from mvtui.lang.hbs.inflection import has_conflicting_diacritics
from mvtui.lang.hbs.paradigms import agree_adjective, inflect_adjective, inflect_noun, inflect_verb
from mvtui.lang.inflection import generate_forms


@pytest.mark.parametrize(
    "forms", ["sladak slatka slatko", "tezak teska teskih", "nizak niska nisko", "hladan hladna"]
)
def test_every_rule_unites_forms_with_a_fleeting_a(forms):
    words = forms.split()
    assert all(set(words) <= generate_forms(word, "hr") for word in words)
    assert len(set(stem_vocabulary(dict.fromkeys(words, 1), "hr"))) == 1
    assert len(set(map(stem_word, words))) == 1


def test_stemmer_version_1_has_no_voicing_assimilation():
    assert find_stem_candidates("sladak", "hr", version=1) == ["sladak", "sladk"]
    assert stem_word("sladak", version=1) == "sladk"


@pytest.mark.parametrize(
    ("seed", "word", "expected"),
    [
        ("kosa", "košu", True),
        ("pica", "piće", True),
        ("kosa", "kosu", False),
        ("koš", "košu", False),
        ("los", "loša", False),
    ],
)
def test_diacritics_separate_minimal_pairs_only(seed, word, expected):
    assert has_conflicting_diacritics(seed, word) == expected


def test_content_words_exclude_function_and_generic_sentiment_words():
    words = "Odlično great ništa vrlo ali the x 5 hladno late dostava"
    assert [word for word in words.split() if is_content_word(word)] == ["hladno", "late", "dostava"]
    assert is_generic_sentiment_word("great", "en") and not is_generic_sentiment_word("great", "hr")


@pytest.mark.parametrize(
    ("lemma", "gender", "number", "expected"),
    [
        ("dobar", "m", "sg", "dobar"),
        ("dobar", "f", "sg", "dobra"),
        ("loš", "n", "sg", "loše"),
        ("ukusan", "m", "pl", "ukusni"),
        ("težak", "f", "pl", "teške"),
        ("star", "f", "sg", "stara"),
        ("sladak", "f", "sg", "slatka"),
        ("klišeiziran", "n", "sg", "klišeizirano"),
        ("domaći", "n", "sg", "domaće"),
    ],
)
def test_adjective_agreement(lemma, gender, number, expected):
    assert agree_adjective(lemma, gender, number) == expected


def test_irregular_forms_override_the_stem():
    assert agree_adjective("topao", "n", "sg", ["topla"]) == "toplo"
    assert en.inflect_verb("eat", ["ate", "eaten"]) == ["eat", "eats", "eating", "ate", "eaten"]


@pytest.mark.parametrize(
    ("inflect", "lemma", "expected"),
    [
        (inflect_adjective, "ukusan", "ukusno ukusnog ukusnih najukusnija"),
        (inflect_noun, "preporuka", "preporuke preporuci preporukama"),
        (inflect_noun, "film", "filma filmom filmovi"),
        (inflect_noun, "nedostatak", "nedostatka nedostaci"),
        (inflect_noun, "ljubaznost", "ljubaznosti ljubaznošću"),
        (inflect_noun, "jelo", "jela jelom"),
        (inflect_verb, "oduševiti", "oduševi oduševila oduševljen"),
        (inflect_verb, "preporučivati", "preporučujem preporučuju"),
        (inflect_verb, "voljeti", "volim volio voljela voljen"),
        (en.inflect_adjective, "sad", "sadly sadder saddest"),
        (en.inflect_noun, "story", "stories"),
        (en.inflect_verb, "love", "loves loving loved"),
    ],
)
def test_paradigm_contains_the_common_forms(inflect, lemma, expected):
    forms = inflect(lemma)
    assert set(expected.split()) <= set(forms)
    assert len(forms) == len(set(forms))
