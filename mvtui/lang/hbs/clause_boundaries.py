"""Words that open a clause, with diacritics. `breaks` reads the first three sets, which cannot change."""

from mvtui.lang.wordlists import parse_words

CONJUNCTIONS = parse_words("i pa te")
CONTRAST_OPENERS = parse_words("ali al međutim medjutim medutim iako mada premda jedino osim dok")
AMBIGUOUS_CONTRASTS = parse_words("a no")
"""English uses these far more often, in another sense."""
AFTER_FALSE_CONTRAST = parse_words("la name comment go je su")
"""`a la carte`, `no name`, and the case suffix in `SMS-a je`."""
AFTER_EXCEPTIVE_SAMO = parse_words("što sto šta sta je su ste da bi malo")
"""Before these `samo` means "except", unlike in `samo tako nastavite` or `samo 20 minuta`."""
