import random

import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

import mvtui
from mvtui.lang.parts_of_speech import get_noun_rules
from mvtui.workflows.analysis.clustering import cluster_by_average_linkage


def test_one_subject_is_one_theme_with_both_signs(telescope_texts):
    run = mvtui.analyze(telescope_texts, catalog="none").details.run
    seeds = {theme.name.removesuffix("s"): set(theme.definition.words) for theme in mvtui.tags(run)}
    assert {"wobbly", "sturdy"} <= seeds["Tripod"]
    assert not {"great", "amazing", "time", "boston"} & {word for words in seeds.values() for word in words}


def test_croatian_theme_is_named_by_its_nominative_and_matches_unseen_forms():
    rng = random.Random(0)
    templates = (
        "{0} je odlična.",
        "Problem je u {1}.",
        "Zbog {2} sam zvao.",
        "Pohvale za {3}.",
        "Ne volim {3}.",
    )
    paradigms = [[stem + suffix for suffix in "aieu"] for stem in ("košnic", "vrcaljk", "dimilic", "satn")]
    texts = [rng.choice(templates).format(*rng.choice(paradigms[:3])) for _ in range(150)]
    run = mvtui.analyze(texts, catalog="none").details.run
    names = [theme.name for theme in mvtui.tags(run)]
    assert any(name.startswith(("Košnica", "Vrcaljka", "Dimilica")) for name in names)
    assert mvtui.annotate(run, ["S košnicama nema muke", "Nema muke"], by_tag=True).max(axis=1).tolist() == [
        1,
        0,
    ]


@pytest.mark.parametrize(
    ("form_weights", "expected"),
    [
        ({"sobu": 9, "soba": 3, "sobi": 2}, "soba"),
        ({"konobari": 5, "konobar": 2, "konobarom": 7}, "konobar"),
        ({"filmova": 9, "filmovi": 4}, "filmovi"),
        ({"cijenim": 2, "cijena": 9}, "cijena"),
    ],
)
def test_croatian_base_form(form_weights, expected):
    assert get_noun_rules("hr").select_base_form(form_weights) == expected


@pytest.mark.parametrize(
    ("language", "related", "unrelated"),
    [
        ("hr", "prodavač prodavatelj", "proizvod"),
        ("hr", "lik likovi", "liker"),
        ("en", "price overpriced", "prince"),
    ],
)
def test_derived_words_share_a_root(language, related, unrelated):
    find_root = get_noun_rules(language).find_root
    (root,) = {find_root(word.replace("č", "c")) for word in related.split()}
    assert find_root(unrelated) != root


@pytest.mark.parametrize("seed", range(5))
def test_unweighted_agglomeration_equals_scipys_average_linkage(seed):
    distances = np.random.default_rng(seed).random(30 * 29 // 2)
    partitions = cluster_by_average_linkage(1 - squareform(distances), np.ones(30), (0.7, 0.55))
    for clusters, max_distance in zip(partitions, (0.3, 0.45), strict=True):
        expected = fcluster(linkage(distances, "average"), max_distance, "distance")
        assert ((clusters[:, None] == clusters) == (expected[:, None] == expected)).all()
