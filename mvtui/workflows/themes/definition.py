"""Defining, editing and splitting themes by their seed words."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache

from mvtui.errors import MvtuiError
from mvtui.lang import Language, detect_corpus_language
from mvtui.store.annotations import Annotation
from mvtui.store.database import Store
from mvtui.store.runs import RunRef
from mvtui.text.phrase_matcher import TokenBlock, compile_pattern
from mvtui.text.seeds import Definition, split_seed_language, validate_definition
from mvtui.text.tokenizers import get_tokenizer
from mvtui.workflows.features.corpus import open_stored_corpus
from mvtui.workflows.features.listing import FeatureRun, get_feature, get_feature_run
from mvtui.workflows.tags.editing import edit_themes, get_theme
from mvtui.workflows.tags.model import (
    Theme,
    decode_definition,
    encode_definition,
    get_names,
    mark_as_edited,
    merge_annotations,
    move_theme,
    normalize_tag_name,
    replace_annotation,
    select_annotations,
)
from mvtui.workflows.themes.absorption import absorb_repeated_themes
from mvtui.workflows.themes.suggestions import load_word_space

# A feature that is split is replaced with this many of its words.
_FEATURE_SEED_COUNT = 10


@lru_cache(maxsize=8)
def detect_run_language(store: Store, run: FeatureRun) -> Language:
    if run.corpus_id is not None:
        lexicon, counts = open_stored_corpus(store, run.id).vocabulary
    elif space := load_word_space(store, run.id):
        lexicon, _, counts = space
    else:
        return "hr"
    return detect_corpus_language(dict(zip(lexicon.words, counts.tolist(), strict=True)))


def create_definition(
    store: Store, reference: RunRef, words: Iterable[str], exclusions: Iterable[str] = ()
) -> Definition:
    """Return a validated definition in the run's language, without storing it."""
    language = detect_run_language(store, get_feature_run(store, reference))
    return validate_definition(Definition(tuple(words), tuple(exclusions), language))


def define_theme(
    store: Store,
    reference: RunRef,
    tag: str,
    words: Iterable[str],
    exclusions: Iterable[str] = (),
    *,
    watch: bool | None = None,
    extend: bool = False,
    old_name: str | None = None,
) -> Theme:
    """Set the seeds of the theme `tag`, or with `extend` add to them, as one change.

    If `watch` is None, that flag is unchanged. The theme `old_name`, if given, is renamed to `tag` too.
    """
    run, name = get_feature_run(store, reference), normalize_tag_name(tag)
    definition = Definition(tuple(words), tuple(exclusions), detect_run_language(store, run))
    with edit_themes(store, run.id, [old_name] if old_name else [], f"define '{name}'") as edit:
        annotations = edit.annotations
        edited_name = edit.themes[0].name if old_name else name
        for annotation in select_annotations(annotations, edited_name, "theme"):
            definition = _update_definition(decode_definition(annotation), definition, extend)
        replace_annotation(annotations, encode_definition(edited_name, validate_definition(definition)))
        if old_name:
            move_theme(annotations, edited_name, name)
        if watch is not None:
            (annotations.add if watch else annotations.discard)(Annotation("watch", name))
        mark_as_edited(annotations, name)
        absorb_repeated_themes(store, run, annotations, [name])
    return get_theme(store, run.id, name)


def _update_definition(old: Definition, new: Definition, extend: bool) -> Definition:
    """When extending, a seed of `new` overrides the same exclusion of `old`, and the reverse."""
    if not extend:
        return replace(new, language=old.language)
    words = tuple(word for word in old.words if word not in new.exclusions)
    exclusions = tuple(word for word in old.exclusions if word not in new.words)
    return Definition(words + new.words, exclusions + new.exclusions, old.language)


def split_theme(
    store: Store,
    reference: RunRef,
    tag: str,
    new_name: str,
    words: Sequence[str] = (),
    features: Sequence[int] = (),
) -> Theme:
    """Move `words`, with the seeds that match them, and `features` from the theme `tag` to `new_name`.

    A feature that lists one of `words` is replaced with its top words as seeds, and marked as noise.
    """
    new_name = normalize_tag_name(new_name)
    if not words and not features:
        raise MvtuiError(f"Name the words or features that move to '{new_name}'.")
    moved = create_definition(store, reference, words) if words else None
    with edit_themes(store, reference, [tag], f"split '{new_name}' from {{}}") as edit:
        theme, annotations = edit.themes[0], edit.annotations
        if theme.name == new_name:
            raise MvtuiError(f"The new theme needs a name other than '{new_name}'.")
        added = {Annotation("category", new_name, detail=theme.category)} if theme.category else set()
        for feature in dict.fromkeys(features):
            if feature not in theme.features:
                raise MvtuiError(f"Feature {feature} has no tag '{theme.name}'.")
            annotations.remove(Annotation("tag", theme.name, feature))
            added.add(Annotation("tag", new_name, feature))
        if moved is not None:
            for feature in sorted(set(theme.features) - set(features)):
                _replace_feature_with_seeds(store, edit.run, annotations, theme.name, feature, moved)
            added.add(encode_definition(new_name, _remove_seeds(annotations, theme.name, moved)))
        if theme.name not in get_names(annotations):
            raise MvtuiError(f"That would leave nothing of '{theme.name}'. Rename it instead.")
        merge_annotations(annotations, added)
        mark_as_edited(annotations, theme.name)
        mark_as_edited(annotations, new_name)
    return get_theme(store, reference, new_name)


def _replace_feature_with_seeds(
    store: Store, run: FeatureRun, annotations: set[Annotation], name: str, feature: int, moved: Definition
) -> None:
    words = [word for word, _ in get_feature(store, run.id, feature, top=_FEATURE_SEED_COUNT).words]
    if _matches_any(moved, words):
        annotations.remove(Annotation("tag", name, feature))
        if not any(item.kind == "tag" and item.feature == feature for item in annotations):
            annotations.add(Annotation("noise", feature=feature))
        merge_annotations(
            annotations, [encode_definition(name, Definition(tuple(words), (), moved.language))]
        )


def _remove_seeds(annotations: set[Annotation], name: str, moved: Definition) -> Definition:
    """Remove the seeds of the theme `name` that repeat those of `moved`, and return the union of both."""
    for annotation in select_annotations(annotations, name, "theme"):
        old = decode_definition(annotation)
        removed_seeds = tuple(
            seed
            for seed in old.words
            if seed in moved.words
            or _matches_any(Definition((split_seed_language(seed)[1],), (), old.language), moved.words)
        )
        annotations.remove(annotation)
        if kept_seeds := tuple(seed for seed in old.words if seed not in removed_seeds):
            annotations.add(encode_definition(name, replace(old, words=kept_seeds)))
        moved = moved.merge(replace(old, words=removed_seeds))
    return moved


def _matches_any(definition: Definition, texts: Sequence[str]) -> bool:
    return bool(len(compile_pattern(definition).find_rows(TokenBlock.from_tokens(get_tokenizer()(texts)))))
