import pytest
from hypothesis import given
from hypothesis import strategies as st

from mvtui.errors import MvtuiError
from mvtui.io.readers.treebank import MalformedTree, parse_tree
from mvtui.workflows.datasets.loading import load_dataset

LABELS = st.sampled_from("01234")
TREES = st.recursive(
    st.tuples(LABELS, st.text("abč\xa0.'", min_size=1, max_size=4)),
    lambda tree: st.tuples(LABELS, tree, tree),
)


def format_tree(tree):
    return tree if isinstance(tree, str) else f"({' '.join(map(format_tree, tree))})"


@given(TREES)
def test_a_tree_is_rebuilt_from_its_arrays(tree):
    parsed = parse_tree(format_tree(tree))
    nodes, leaves = [], iter(parsed.leaves)
    for left, right, label in zip(parsed.left, parsed.right, parsed.labels, strict=True):
        nodes.append((label, next(leaves)) if left < 0 else (label, nodes[left], nodes[right]))
    assert nodes[-1] == tree


@given(TREES, st.data())
def test_a_missing_bracket_never_passes(tree, data):
    line = format_tree(tree)
    position = data.draw(
        st.sampled_from([index for index, character in enumerate(line) if character in "()"])
    )
    with pytest.raises(MalformedTree):
        parse_tree(line[:position] + line[position + 1 :])


def test_trees_become_binary_with_a_token_per_leaf(write_file):
    data = load_dataset([write_file("(4 (3 (2 -LRB-) (2 1\\/2) (4 Dobro)))\n\n(0 loše)\n")], labelled=True)
    whole = data.whole()
    assert (data.kind, data.labels.names) == ("trees", ("0", "2", "4"))
    assert whole.texts == ["( 1/2 Dobro", "loše"]
    assert whole.tokens().rows() == [["(", "1/2", "dobro"], ["loše"]]
    assert whole.trees.left.tolist() == [-1, -1, 0, -1, 2, -1]
    assert whole.trees.classes.tolist() == [1, 1, -1, 2, 2, 0]
    assert whole.classes.tolist() == [2, 0]


@pytest.mark.parametrize(
    "line",
    [
        "(3 (2 a) (2 b)",
        "(3 (2 a) (2 b)))",
        "(3 (2 a) b)",
        "(3 (2) (2 b))",
        "(2 a) (2 b)",
        "obična rečenica",
        pytest.param("(2 (2 a) " * 5000 + "(2 a)" + ")" * 5000, id="deep"),
        pytest.param("(2 " + "(2 a)" * 5000 + ")", id="deep once binary"),
    ],
)
def test_a_bad_tree_names_its_line(write_file, line):
    with pytest.raises(MvtuiError, match="line 2 "):
        load_dataset([write_file(f"(3 (2 a) (4 b))\n{line}\n")], labelled=True)


def test_sst_has_its_published_size(data_directory):
    whole = load_dataset([data_directory / "en/sst/dev.txt"], labelled=True).whole()
    assert (len(whole), len(whole.trees.classes)) == (1101, 41_447)
    assert (whole.trees.left < 0).sum() == len(whole.tokens().ids)
