"""Seeds that the catalogs offer for a theme that the user defines."""

from mvtui.text.phrase_matcher import TokenBlock, compile_pattern
from mvtui.text.seeds import Definition, split_seed_language, tokenize_seed
from mvtui.text.tokens import Tokens
from mvtui.workflows.catalogs.loading import list_catalogs

_MAX_THEME_COUNT = 2


def suggest_seeds(definition: Definition) -> list[str]:
    """Return the other seeds of the catalog themes that match most of the seeds of `definition`."""
    language = definition.language
    own_seeds = [seed for seed in definition.words if split_seed_language(seed)[0] in (None, language)]
    block = TokenBlock.from_tokens(Tokens.from_rows(map(tokenize_seed, own_seeds)))
    seed_lists = dict.fromkeys(
        theme.words.get(language, ()) for catalog in list_catalogs() for theme in catalog.themes.values()
    )
    match_counts = {
        seeds: len(set(compile_pattern(Definition(seeds, (), language)).find_rows(block).tolist()))
        for seeds in seed_lists
    }
    matching = sorted((seeds for seeds in seed_lists if match_counts[seeds]), key=lambda s: -match_counts[s])
    suggestions = dict.fromkeys(seed for seeds in matching[:_MAX_THEME_COUNT] for seed in seeds)
    return [seed for seed in suggestions if seed not in definition.words + definition.exclusions]
