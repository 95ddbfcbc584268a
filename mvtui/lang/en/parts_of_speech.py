"""English rules for `mvtui.lang.parts_of_speech`."""

import re
from collections.abc import Mapping

from mvtui.lang.wordlists import parse_words

CONJUNCTION = "and"
DETERMINERS = parse_words("the a an my your his our their its these those every each another any some no")
PREPOSITIONS = parse_words("of for with in on at from about without by into")
COPULAS = parse_words("is are was were")
PREDICATE_MARKERS = parse_words("""
i we you they he she it who to will would 'll 'd can could should must did do does n't not never be been am 'm
're 've have has had
""")
VAGUE_NOUNS = parse_words("""
time times day week month year hour minute min moment night morning evening today tomorrow yesterday weekend
thing way lot bit kind sort type part half couple rest number amount piece side point fact case reason matter
idea sense example instance chance need use try look end start beginning top bottom middle front line level
people person man men woman women guy girl lady everyone everybody nobody none world life lives mind eye hand
friend family wife husband son daughter mother father mom dad brother sister boyfriend girlfriend problem
issue complaint review comment opinion experience impression star rating favorite favourite mistake place spot
one ones stuff others while course plus minus pro con shame pity hell god wow fan name word question answer
result difference surprise pleasure joy waste mess crap joke fun deal expectation choice last next little far
overall regular original special average outside inside past future job attempt lack masterpiece gem disaster
nightmare garbage trash rubbish junk hit winner bonus disgrace treat delight together main early short
""")
WHOLE_NOUNS = parse_words("""
product order item purchase company business brand store shop restaurant hotel movie film picture flick show
series book game app application phone device
""")

_NOUN_SUFFIX = re.compile(r".{3,}(tion|sion|ment|ness|ity|ance|ence|ship|ism|ist|age|ure|ogy|phy)s?")
_OTHER_SUFFIX = re.compile(r".{3,}([^aeipbm]ly|ely|[^e]ed|[^aeiour]est|ous|ful|less|able|ible|ish|ic|ive)")
_AFFIXES = re.compile(r"^(over|under)(?=....)|(?<=....)(ing|ed|ly|ey|er|or|ress|ness|ion|[ae]nce|e|s)$")


def score_forms(form_counts: Mapping[str, int]) -> float:
    def score_form(form: str) -> float:
        return 0.5 if _NOUN_SUFFIX.fullmatch(form) else -0.7 if _OTHER_SUFFIX.fullmatch(form) else 0

    return sum(count * score_form(form) for form, count in form_counts.items()) / sum(form_counts.values())


def select_base_form(form_weights: Mapping[str, float]) -> str:
    """Return the heaviest form, since English headings are as often plural as singular."""
    return max(form_weights, key=form_weights.__getitem__)


def find_root(base_form: str) -> str:
    return _AFFIXES.sub("", _AFFIXES.sub("", base_form))


def format_seed(base_form: str) -> str:
    return base_form
