"""Evidence that a word is a noun, from its forms and its neighbours in a corpus. No dictionary is needed."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from mvtui.lang.codes import LANGUAGES, Language
from mvtui.lang.en import parts_of_speech as en
from mvtui.lang.hbs import parts_of_speech as hbs


@dataclass(frozen=True)
class NounRules:
    """The word sets are folded, and so are the keys of the form counts that the functions take."""

    determiners: frozenset[str]
    """Words that open a noun phrase."""
    prepositions: frozenset[str]
    copulas: frozenset[str]
    predicate_markers: frozenset[str]
    """Words that a verb or an adjective follows."""
    vague_nouns: frozenset[str]
    """Base forms of nouns that name no subject, such as units of time."""
    whole_nouns: frozenset[str]
    """Base forms of nouns for the reviewed thing as a whole, and not for an aspect of it."""
    conjunction: str
    score_forms: Callable[[Mapping[str, int]], float]
    """Return the evidence, from −1 to 1, that a word with these forms is a noun."""
    select_base_form: Callable[[Mapping[str, float]], str]
    """Return the form that a heading would use, given each form's weight as a nominative."""
    find_root: Callable[[str], str]
    """Return a base form without its derivational affixes, as a key for its word family."""
    format_seed: Callable[[str], str]
    """Return the seed that matches the forms of a base form, which need not be folded."""


_RULES: dict[Language, NounRules] = {
    language: NounRules(
        module.DETERMINERS,
        module.PREPOSITIONS,
        module.COPULAS,
        module.PREDICATE_MARKERS,
        module.VAGUE_NOUNS,
        module.WHOLE_NOUNS,
        module.CONJUNCTION,
        module.score_forms,
        module.select_base_form,
        module.find_root,
        module.format_seed,
    )
    for language, module in zip(LANGUAGES, (hbs, en), strict=True)
}


def get_noun_rules(language: Language) -> NounRules:
    return _RULES[language]
