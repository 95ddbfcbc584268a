"""Folded words that show that a clause is not a plain statement of its own."""

from mvtui.lang.wordlists import parse_words

# Prepositions and relative pronouns: the segment modifies its neighbour.
MODIFIER_OPENERS = {
    "hr": parse_words("""
        s sa za od iz uz u na kao po prema koji koja koje kojeg koju kojem kojoj kojih ciji cija cije
        ili ukljucujuci posebno pogotovo osobito narocito
    """),
    "en": parse_words("""
        with for from as at in on of to which who that whose or including like especially particularly such
    """),
}
# Pronouns that resume the subject of the previous segment.
RESUMPTIVE_PRONOUNS = {"hr": parse_words("to sve"), "en": parse_words("it they all everything both")}
# A comparison, a condition or a question is easily misread out of context.
INDIRECT_MARKERS = {
    "hr": parse_words("nego manje bolje gore ako da kad kada li mozda vjerojatno verovatno bi bih ?"),
    "en": parse_words("than less if unless whether maybe perhaps probably would could might ?"),
}
