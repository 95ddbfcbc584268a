"""The themes that a report shows. No model is loaded."""

from mvtui.store.annotations import get_annotations
from mvtui.store.database import Store
from mvtui.store.runs import RunRef
from mvtui.workflows.features.listing import get_feature_run, list_features
from mvtui.workflows.tags.model import Theme, collect_tags, has_generated_themes

_NAME_WORD_COUNT = 3


def list_themes(
    store: Store, reference: RunRef, *, untagged: bool = True, hidden: bool = False
) -> list[Theme]:
    """Return the named themes in alphabetical order; hidden ones only with `hidden`.

    With `untagged`, a run without generated themes adds its untagged features, named by their top words.
    """
    run = get_feature_run(store, reference)
    annotations = get_annotations(store, run.id)
    named_themes = collect_tags(annotations)
    themes = [t for t in named_themes if (t.features or t.definition) and (hidden or not t.hidden)]
    if not untagged or has_generated_themes(annotations):
        return themes
    names = {theme.name for theme in named_themes}
    for feature in list_features(store, run.id, top=_NAME_WORD_COUNT):
        if feature.untagged:
            name = ", ".join(word for word, _ in feature.words)
            name = f"{name} ({feature.id})" if name in names or not name else name
            names.add(name)
            themes.append(Theme(name, (feature.id,), None, tagged=False, source="discovered"))
    return themes
