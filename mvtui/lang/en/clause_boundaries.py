"""Words that open a clause. `breaks` reads these sets, which cannot change."""

from mvtui.lang.wordlists import parse_words

CONJUNCTIONS = parse_words("and")
CONTRAST_OPENERS = parse_words("but however although though except whereas")
