"""Themes as sets of annotations. Nothing here reads or writes the store."""

import json
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, cast

from mvtui.errors import MvtuiError
from mvtui.lang.normalization import fold
from mvtui.store.annotations import Annotation, Kind
from mvtui.text.seeds import Definition

GeneratedSource = Literal["catalog", "discovered"]
ThemeSource = Literal["catalog", "discovered", "tag", "defined"]

MAX_TAG_LENGTH = 100
_MAX_LISTED_NAMES = 20
_CONTENT_KINDS = ("tag", "theme")


@dataclass(frozen=True)
class Theme:
    """A name for `features` (without those marked as noise), for a word `definition`, or for both.

    `tagged` is true for a theme that the user made or edited.
    """

    name: str
    features: tuple[int, ...]
    definition: Definition | None
    watch: bool = False
    tagged: bool = True
    source: ThemeSource = "tag"
    category: str | None = None
    hidden: bool = False

    def to_record(self) -> dict[str, Any]:
        definition = self.definition
        return {
            "tag": self.name,
            "features": list(self.features),
            "words": list(definition.words if definition else ()),
            "exclusions": list(definition.exclusions if definition else ()),
            "watch": self.watch,
            "category": self.category,
            "source": self.source,
            "hidden": self.hidden,
        }


def encode_definition(name: str, definition: Definition) -> Annotation:
    return Annotation("theme", name, detail=json.dumps(definition.to_record()))


def decode_definition(annotation: Annotation) -> Definition:
    return Definition.from_record(json.loads(annotation.detail))


def normalize_tag_name(tag: str) -> str:
    """Return `tag` in NFC with single spaces, or raise `MvtuiError` if it is not a valid name."""
    name = _normalize_spelling(tag)
    if not 0 < len(name) <= MAX_TAG_LENGTH or any(unicodedata.category(c) in ("Cc", "Cs") for c in name):
        raise MvtuiError(f"A tag needs 1 to {MAX_TAG_LENGTH} printable characters.")
    if name.isascii() and name.isdigit():
        raise MvtuiError(f"The tag '{name}' would be read as a feature id. Add a word to it.")
    return name


def _normalize_spelling(name: str) -> str:
    return unicodedata.normalize("NFC", " ".join(name.split()))


def collect_tags(annotations: set[Annotation]) -> list[Theme]:
    """Return the named themes in alphabetical order, including hidden ones."""
    features: dict[str, list[int]] = defaultdict(list)
    by_kind: dict[Kind, dict[str, Annotation]] = defaultdict(dict)
    for annotation in annotations:
        by_kind[annotation.kind][annotation.tag] = annotation
        if annotation.kind == "tag" and Annotation("noise", feature=annotation.feature) not in annotations:
            features[annotation.tag].append(annotation.feature)

    def build_theme(name: str) -> Theme:
        definition, source, category = (by_kind[kind].get(name) for kind in ("theme", "source", "category"))
        user_source: ThemeSource = "tag" if name in by_kind["tag"] else "defined"
        return Theme(
            name,
            tuple(sorted(features[name])),
            decode_definition(definition) if definition else None,
            watch=name in by_kind["watch"],
            tagged=source is None or name in by_kind["edited"],
            source=cast(ThemeSource, source.detail) if source else user_source,
            category=category.detail if category else None,
            hidden=name in by_kind["hidden"],
        )

    return [build_theme(name) for name in sorted(get_names(annotations), key=lambda name: (fold(name), name))]


def get_names(annotations: Iterable[Annotation]) -> set[str]:
    return {annotation.tag for annotation in annotations if annotation.kind in _CONTENT_KINDS}


def has_generated_themes(annotations: Iterable[Annotation]) -> bool:
    """Return whether catalog and discovered themes replace the run's untagged features."""
    return any(annotation.kind in ("source", "analysis") for annotation in annotations)


def find_theme(themes: Sequence[Theme], name: str) -> Theme:
    """Return the theme called `name`, or else the only one that differs just in case and diacritics."""
    spelling = _normalize_spelling(name)
    candidates = [theme for theme in themes if theme.name == spelling]
    candidates = candidates or [theme for theme in themes if fold(theme.name) == fold(spelling)]
    if len(candidates) == 1:
        return candidates[0]
    choices = candidates or themes
    listing = "; ".join(theme.name for theme in choices[:_MAX_LISTED_NAMES])
    listing += "; …" * (len(choices) > _MAX_LISTED_NAMES)
    raise MvtuiError(
        f"There is no tag or theme '{name}'. The run has{f': {listing}' if themes else ' none'}."
    )


def select_annotations(annotations: set[Annotation], name: str, *kinds: Kind) -> set[Annotation]:
    """Return the annotations of the theme `name`; with `kinds`, only those of these kinds."""
    return {item for item in annotations if item.tag == name and (not kinds or item.kind in kinds)}


def replace_annotation(annotations: set[Annotation], annotation: Annotation) -> None:
    """Add `annotation` in place of those with the same kind and theme."""
    annotations -= select_annotations(annotations, annotation.tag, annotation.kind)
    annotations.add(annotation)


def mark_as_edited(annotations: set[Annotation], name: str) -> None:
    """Protect the generated theme `name` from being absorbed or replaced."""
    if select_annotations(annotations, name, "source"):
        annotations.add(Annotation("edited", name))


def merge_annotations(annotations: set[Annotation], added: Iterable[Annotation]) -> None:
    """Add `added` to `annotations`.

    Two definitions of one name are merged. An existing theme keeps its source and its category.
    """
    existing_names = get_names(annotations)
    for annotation in sorted(added):
        kind, name = annotation.kind, annotation.tag
        if kind == "theme":
            for existing in select_annotations(annotations, name, kind):
                merged = decode_definition(existing).merge(decode_definition(annotation))
                annotation = encode_definition(name, merged)
            replace_annotation(annotations, annotation)
        elif kind == "source":
            if name not in existing_names:
                annotations.add(annotation)
        elif kind not in ("category", "analysis") or not select_annotations(annotations, name, kind):
            annotations.add(annotation)
    annotations -= {
        item
        for item in annotations
        if item.kind == "edited" and not select_annotations(annotations, item.tag, "source")
    }


def move_theme(annotations: set[Annotation], old_name: str, new_name: str) -> bool:
    """Rename a theme, and return whether it was merged into an existing one."""
    moved = select_annotations(annotations, old_name)
    annotations -= moved
    is_merge = new_name in get_names(annotations)
    dropped_kinds = ("hidden", "edited") if is_merge else ()
    merge_annotations(
        annotations, (item._replace(tag=new_name) for item in moved if item.kind not in dropped_kinds)
    )
    return is_merge


def parse_feature_id(argument: str) -> int | None:
    """Return the feature id that `argument` spells, or None if it is not a number."""
    return (
        int(argument)
        if argument.isascii() and argument.isdigit() and len(argument) < MAX_TAG_LENGTH
        else None
    )
