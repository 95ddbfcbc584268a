"""Rebuild sentilex's lexicons from the model-labelled word lists: `python -m training.lexicon`."""

import json

from mvtui.lang.normalization import fold
from mvtui.text.tokenizers import get_tokenizer
from mvtui_baselines.lexicon import BUNDLED_LEXICON_PATHS
from training import tables
from training.patterns import expand_pattern
from training.ratings import NEUTRAL

# Of homographs, the one from the later table is kept.
_TABLE_NAMES = ("verbs", "nouns", "fixed", "adjectives")
_MIN_RATING_DISTANCE = 1.5


def build_lexicon(language: str) -> dict[str, int]:
    """Return the sign of each listed word of `language`."""
    # Operators are listed as neutral, so that no stem gives them another word's sign.
    operator_rows = tables.read_rows(language, "words/operators.tsv")
    signs = {word: 0 for pattern, *_ in operator_rows for word in expand_pattern(pattern)}
    for table_name in _TABLE_NAMES:
        for word, rating in tables.load_rated_words(language, table_name).items():
            signs[word] = (rating - NEUTRAL >= _MIN_RATING_DISTANCE) - (
                NEUTRAL - rating >= _MIN_RATING_DISTANCE
            )
    irregular_forms = tables.load_irregular_forms(language)
    signs = {form: sign for lemma, sign in signs.items() for form in irregular_forms.get(lemma, [])} | signs
    token_rows = zip(get_tokenizer()(signs).rows(), signs.values(), strict=True)
    return {fold(tokens[0]): sign for tokens, sign in token_rows if len(tokens) == 1}


def main() -> None:
    for language, path in BUNDLED_LEXICON_PATHS.items():
        signs = build_lexicon(language)
        path.write_text(json.dumps(signs, ensure_ascii=False, indent=0, sort_keys=True) + "\n", "utf-8")
        print(f"{path.name}: {len(signs):,} words")


if __name__ == "__main__":
    main()
