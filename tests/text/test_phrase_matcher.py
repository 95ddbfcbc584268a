import pytest
from hypothesis import given
from hypothesis import strategies as st

from mvtui.errors import MvtuiError
from mvtui.text.phrase_matcher import TokenBlock, compile_pattern
from mvtui.text.seeds import MAX_GAP_TOKENS, MAX_SEED_COUNT, Definition, validate_definition
from mvtui.text.tokenizers import get_tokenizer


def find_rows(definition, texts):
    block = TokenBlock.from_tokens(get_tokenizer()(texts))
    return sorted(set(compile_pattern(definition).find_rows(block).tolist()))


@pytest.mark.parametrize(
    ("seed", "matching_texts", "other_texts"),
    [
        ("kosa", ["kosa u juhi", "našao kosu"], ["bacio u košu"]),
        ("losa", ["loša usluga", "loše"], ["losos"]),
        ("sir-", ["sa sirom", "SIR", "sirevi"], ["šire", "sirov", "sirup"]),
        ("ručk-", ["ručak", "za rucak", "ručkom"], ["ručnik"]),
        ("hladn-|mlak- juh-", ["hladna juha", "juha je bila mlaka"], ["hladna pizza, juha"]),
        ("hlad* pizz*", ["hladnjikava pizza"], ["topla pizza"]),
        ("radno_vrijeme", ["radno vrijeme"], ["radno je vrijeme", "vrijeme radno"]),
        ("=hladna|mlaka", ["mlaka", "hladna"], ["hladno", "mlako"]),
    ],
)
def test_seed_syntax(seed, matching_texts, other_texts):
    assert find_rows(Definition((seed,)), matching_texts + other_texts) == list(range(len(matching_texts)))


def test_prefixed_seeds_apply_to_rows_of_their_language():
    definition = Definition(("sat-", "en:hour"), ("en:happy",))
    texts = [
        "Čekali smo cijeli sat",
        "We sat by the window",
        "We waited an hour",
        "Their happy hour is great",
    ]
    assert find_rows(definition, texts) == [0, 2]


def test_merge_keeps_the_inflection_of_each_language():
    merged = Definition(("kasni",)).merge(Definition(("delay", "hr:čekati"), language="en"))
    assert merged == Definition(("kasni", "en:delay", "čekati"))
    assert find_rows(merged, ["Opet su kasnili", "The order was delayed", "Sve je bilo super"]) == [0, 1]
    assert Definition.from_record(merged.to_record()) == merged


@pytest.mark.parametrize("words", [(), ("*",), ("is|isn't",), tuple(map(str, range(MAX_SEED_COUNT + 1)))])
def test_invalid_definitions_are_refused(words):
    with pytest.raises(MvtuiError):
        validate_definition(Definition(words))


@given(
    st.lists(st.lists(st.sampled_from(["aa", "bb", "cc", "xx", ","]), max_size=10), min_size=1, max_size=6)
)
def test_phrase_with_exclusion_matches_a_plain_reference(rows):
    def is_match(clause):
        pairs = ((first, last) for first in range(len(clause)) for last in range(first + 1, len(clause)))
        return "xx" not in clause and any(
            (clause[first], clause[last]) == ("aa", "bb") and last - first <= MAX_GAP_TOKENS + 1
            for first, last in pairs
        )

    texts = [" ".join(row) for row in rows]
    expected = [row for row, text in enumerate(texts) if any(is_match(c.split()) for c in text.split(","))]
    assert find_rows(Definition(("=aa bb",), ("xx",)), texts) == expected
