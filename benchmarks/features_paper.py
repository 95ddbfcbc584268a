"""The two experiments of Dryjanski (2017): the UCI table, and the SST feature that marks mild sentiment.

python -m benchmarks.features_paper [uci] [sst]

`sst` writes docs/images/sst-scatter.svg.
"""

import re
import sys

import numpy as np

from benchmarks import features_peers as peers
from benchmarks.common import DATA_DIRECTORY, ROOT, print_table
from mvtui.plugin import Batch

PLOT_PATH = ROOT / "docs" / "images" / "sst-scatter.svg"
MIN_PHRASE_COUNT = 1000


def format_words(model, feature):
    return " ".join(word for word, _ in model.words(feature, 6))


def measure_uci():
    """Yield, per seed, the two most positive features of 100 documents, and the two most negative of 60."""
    batch, is_positive = peers.load_corpus("uci")
    for seed in range(3):
        model = peers.train_doc2feat(batch, seed=seed, features=200)
        matches = model.transform(batch) >= model.cutoff
        sizes = matches.sum(axis=0)
        positive = is_positive.astype(float) @ matches / np.maximum(sizes, 1)
        for min_size, purity in ((100, positive), (60, 1 - positive)):
            for feature in np.argsort(-purity * (sizes >= min_size))[:2]:
                yield seed, format_words(model, feature), sizes[feature], f"{positive[feature]:.1%}"


def load_sst_phrases():
    """Return each distinct phrase of the treebank with its class, 0 to 4."""
    classes = {}
    for part in ("train", "dev", "test"):
        # Not through the reader, whose lower case would make one phrase of several.
        text, stack = (DATA_DIRECTORY / "en" / "sst" / f"{part}.txt").read_text(encoding="utf-8"), [(0, [])]
        for label, word, closing in re.findall(r"\((\d) |([^() \n]+)|(\))", text):
            if label:
                stack.append((int(label), []))
            elif closing:
                phrase_class, parts = stack.pop()
                word = " ".join(parts)
                classes.setdefault(word, phrase_class)
            if word:
                stack[-1][1].append(word)
    return Batch(list(classes)), np.array(list(classes.values()))


def measure_sst():
    """The feature is selected on a random half of the phrases, and measured on the other half."""
    batch, classes = load_sst_phrases()
    model = peers.train_doc2feat(batch, "paper")
    cosines, is_mild = model.transform(batch), (classes >= 1) & (classes <= 3)
    matches, is_selection_half = cosines >= model.cutoff, np.random.default_rng(0).random(len(batch)) < 0.5
    sizes = matches[is_selection_half].sum(axis=0)
    feature = np.argmax(
        matches[is_selection_half & is_mild].sum(axis=0) / np.maximum(sizes, 1) * (sizes >= MIN_PHRASE_COUNT)
    )
    yield "all", len(batch), f"{is_mild.mean():.1%}"
    measured = matches[:, feature] & ~is_selection_half
    yield (
        f"cosine ≥ {model.cutoff} to: {format_words(model, feature)}",
        measured.sum(),
        f"{is_mild[measured].mean():.1%}",
    )
    PLOT_PATH.parent.mkdir(parents=True, exist_ok=True)
    PLOT_PATH.write_text(
        render_scatter(cosines[~is_selection_half, feature], classes[~is_selection_half], model.cutoff),
        encoding="utf-8",
    )


def render_scatter(cosines, classes, cutoff, point_count=6000):
    """Plot a sample of the phrases, each class jittered over its fifth of the sentiment scale."""
    rng = np.random.default_rng(0)
    rows = rng.choice(np.flatnonzero(cosines), point_count, replace=False)

    def to_x(cosine):
        return round(360 + 290 * float(cosine))

    def to_y(sentiment):
        return round(350 - 330 * float(sentiment))

    def render_text(left, top, content, attributes=""):
        return f'<text x="{left}" y="{top}" {attributes}>{content}</text>'

    points = "".join(f"M{to_x(cosines[row])} {to_y((classes[row] + rng.random()) / 5)}h0" for row in rows)
    guides = f"M{to_x(cutoff)} {to_y(0)}V{to_y(1)}" + "".join(
        f"M{to_x(-1)} {to_y(level)}H{to_x(1)}" for level in (0.2, 0.8)
    )
    parts = [
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 680 400" font-family="sans-serif" '
        'font-size="13" text-anchor="middle">',
        '<rect width="680" height="400" fill="white"/>',
        f'<path d="{points}" stroke="#1f6fb2" stroke-opacity="0.6" stroke-width="2" stroke-linecap="round"/>',
        f'<path d="{guides}" stroke="#c0392b" stroke-dasharray="5 4"/>',
        f'<path d="M{to_x(-1)} {to_y(1)}V{to_y(0)}H{to_x(1)}" stroke="black" fill="none"/>',
        *(render_text(to_x(tick), 368, tick) for tick in (-1, -0.5, 0, cutoff, 0.5, 1)),
        *(render_text(52, to_y(tick) + 4, tick) for tick in (0, 0.2, 0.5, 0.8, 1)),
        render_text(360, 390, "Cosine of a phrase to the feature"),
        render_text(-185, 22, "Sentiment (five classes, spread out)", 'transform="rotate(-90)"'),
        "</svg>\n",
    ]
    return "\n".join(parts)


def main(arguments):
    if "uci" in arguments or not arguments:
        print_table(("Seed", "Feature", "Documents", "Positive"), measure_uci())
    if "sst" in arguments or not arguments:
        print_table(("Phrases", "Count", "Mild (classes 1–3)"), measure_sst())


if __name__ == "__main__":
    main(sys.argv[1:])
