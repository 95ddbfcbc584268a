"""A short name and a seed list for a discovered subject."""

from collections import Counter

import numpy as np

from mvtui.text.seeds import MAX_SEED_COUNT, Definition, parse_seed
from mvtui.workflows.analysis.clustering import Subject
from mvtui.workflows.analysis.terms import TermIndex

_MIN_PHRASE_SHARE = 0.4
_MIN_BOUND_SHARE = 0.5
_MIN_SECOND_NOUN_SHARE = 0.4
_MAX_SEEDED_TERMS = 150
_MAX_FOREIGN_SHARE = 0.5


def name_nouns(index: TermIndex, families: list[list[int]]) -> str:
    """Return a heading from the most frequent of the noun `families`, and the second if it is close."""
    counts = [index.counts[family].sum() for family in families]
    first, *others = (families[rank][0] for rank in np.argsort(np.negative(counts), kind="stable")[:2])
    name = _name_term(index, first)
    if others and " " not in name and sorted(counts)[-2] >= _MIN_SECOND_NOUN_SHARE * max(counts):
        name = f"{name} {index.rules.conjunction} {_name_term(index, others[0])}"
    return name[0].upper() + name[1:]


def _name_term(index: TermIndex, term: int) -> str:
    forms = _find_fixed_phrase(index, term) or (index.base_forms[term],)
    words = ((index.spellings[form], index.is_acronym[index.form_terms[form]]) for form in forms)
    return " ".join(word.upper() if is_acronym else word for word, is_acronym in words)


def _find_fixed_phrase(index: TermIndex, term: int) -> tuple[str, ...] | None:
    """Return the two-word phrase that most occurrences of `term` are part of, such as `special effects`."""
    is_term, is_content = index.token_terms == term, index.token_terms >= 0
    is_start = (is_term & index.match_before(is_content)) | (is_content & index.match_before(is_term))
    starts = np.flatnonzero(is_start)
    pairs = list(zip(index.token_terms[starts].tolist(), index.token_terms[starts + 1].tolist(), strict=True))
    for pair, count in Counter(pairs).most_common(1):
        # In a phrase such as `rude staff`, the adjective would give the theme a sign.
        is_compound = all(
            index.is_noun[part] or count >= _MIN_BOUND_SHARE * index.counts[part] for part in pair
        )
        if count >= _MIN_PHRASE_SHARE * index.counts[term] and is_compound:
            variants = Counter(
                tuple(index.folded_words[word] for word in index.tokens.ids[start : start + 2])
                for start, other_pair in zip(starts, pairs, strict=True)
                if other_pair == pair
            )
            base_forms = {index.base_forms[part] for part in pair}
            return max(variants, key=lambda forms: (len(base_forms.intersection(forms)), variants[forms]))
    return None


def build_definition(index: TermIndex, subject: Subject) -> Definition:
    """Return a seed per term that matches its unseen forms too, and exact seeds for the forms that it misses.

    A term whose seed would match other words of the corpus, as `sam-` does `sam`, gets exact seeds only.
    """
    noun_terms, seeds = set(subject.noun_terms), list[str]()
    is_own_word = np.isin(index.word_terms, subject.terms)
    for term in sorted(subject.terms, key=lambda term: (term not in noun_terms, term))[:_MAX_SEEDED_TERMS]:
        word = index.spellings[index.base_forms[term]]
        seed = index.rules.format_seed(word) if term in noun_terms else word
        matched_words = index.lexicon.find_term(parse_seed(seed, index.language)[0][0])
        foreign_count = index.word_counts[matched_words[~is_own_word[matched_words]]].sum()
        matched_forms = set[str]()
        if foreign_count <= _MAX_FOREIGN_SHARE * index.counts[term]:
            seeds.append(seed)
            matched_forms.update(index.folded_words[word] for word in matched_words.tolist())
        forms = (form for form, count in index.forms[term].items() if count > 1 or not matched_forms)
        seeds += [f"={index.spellings[form]}" for form in forms if form not in matched_forms]
    return Definition(tuple(dict.fromkeys(seeds))[:MAX_SEED_COUNT], (), index.language)
