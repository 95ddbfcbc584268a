"""Evidence for `mvtui.lang.clause_patterns.tag_word`."""

from mvtui.lang.wordlists import parse_words

DETERMINERS = parse_words("the a an my our their his her its your")
ADVERBS = parse_words("also always just still often usually even all both")
PLURAL_VERBS = parse_words("are were arent werent")
VERBS = parse_words("""
came comes took takes got gets went goes made makes felt feels gave gives kept keeps broke breaks fell ran
runs left lasts lasted works worked looks looked seems seemed tastes tasted arrives arrived died dies
stopped failed fits smelled smells costs sucks sucked needs needed lacks lacked forgot
""")
VERB_PATTERN = "(lov|lik|hat)(e|ed)|(enjoy|order)ed"
ADJECTIVE_PATTERN = r"""
  \w{2,}(ous|ful|less|ive|able|ible|ish|ed|est|ly|ic)
| \w+(tt|pp|mm|nn|gg|zz|st|sp|ic|ch|ea[sm]|al?t|nd|rt|zy)y
| (un)?(fresh|hot|cold|warm|cool|slow|fast|quick|rude|kind|polite|clean|cheap|pricey|small|large|big
| huge|tiny|soft|hard|dry|bland|sweet|stale|raw|loud|quiet|noisy|late|prompt|fair|high|low|long|short
| old|new|easy|thin|thick|heavy|light|strong|weak|tight|loose|cute|cozy|tender|pleasant|efficient
| professional|boring|dull|fun)
"""
NON_SUBJECT_PATTERN = "then|than|plus"
PLURAL_PATTERN = r"\w+[^su]s|staff|people|children"
NOUN_EXCEPTIONS = parse_words(
    "table vegetable cable dish fish finish bread speed music fabric family assembly"
)
