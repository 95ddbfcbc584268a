import pytest

from mvtui_doc2feat.vocabulary import Vocabulary


def group_by_term(words, **counts):
    vocabulary = Vocabulary.from_counts(dict.fromkeys(words.split(), 5) | counts, "stems", 1, 100)
    terms = vocabulary.find_terms(words.split()).tolist()
    return [
        " ".join(word for word, word_term in zip(words.split(), terms, strict=True) if word_term == term)
        for term in dict.fromkeys(terms)
    ]


def test_croatian_forms_are_grouped():
    expected = [
        "hladna hladan hladno hladnim",
        "topao topla toplo",
        "sladak slatka slatko",
        "kasni kasnila kasnio kašnjenje",
        "salata salate salati",
        "stigao stigla stigli stiže",
        "nije nisam nisu",
        "sam",
        "samo",
        "sir sirom",
        "sirovo",
    ]
    assert group_by_term(" ".join(expected)) == expected


def test_english_forms_are_grouped():
    expected = [
        "car cars",
        "care cared caring",
        "story stories",
        "stop stopped",
        "new",
        "news",
        "plan",
        "plane",
    ]
    assert group_by_term(" ".join(expected), the=100) == expected


@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        ({"losa": 9, "loša": 2}, "loša"),
        ({"kuća": 5, "kuča": 1, "kuca": 3}, "kuća"),
        ({"the": 900, "thé": 1}, "the"),
    ],
)
def test_spellings_are_one_word_shown_with_diacritics(counts, expected):
    vocabulary = Vocabulary.from_counts(counts, "words", 1, 100)
    assert (vocabulary.words, vocabulary.word_counts.tolist()) == ([expected], [sum(counts.values())])
    assert not vocabulary.find_terms(list(counts)).any()


def test_rare_accented_word_is_not_displayed_if_diacritics_are_usual():
    counts = {"brza": 90, "brža": 10, "loša": 8, "losa": 2, "riža": 7, "riza": 3}
    assert Vocabulary.from_counts(counts, "words", 1, 100).words == ["brza", "loša", "riža"]


def test_single_letter_is_no_content_term():
    assert Vocabulary.from_counts({"x": 9, "sok": 5}, "stems", 1, 100).is_content_term.tolist() == [
        False,
        True,
    ]


def test_only_the_most_frequent_terms_are_kept():
    vocabulary = Vocabulary.from_counts({"juha": 2, "juhe": 2, "meso": 9, "sok": 3, "kruh": 1}, "stems", 2, 2)
    assert vocabulary.find_terms(["meso", "juhu", "sok", "kruh"]).tolist() == [0, 1, -1, -1]
