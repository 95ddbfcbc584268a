"""Bracketed trees with a label on each node, one tree a line, as in the Stanford Sentiment Treebank."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np
import polars as pl

from mvtui import limits
from mvtui.arrays import offsets_of
from mvtui.data.batch import Trees
from mvtui.errors import MvtuiError
from mvtui.io.raw_table import RawTable, RowBlock
from mvtui.io.text_file import TextFile
from mvtui.lang.normalization import normal
from mvtui.text.tokens import Tokens

FORMAT_NAME = "trees"

_TREE_START = re.compile(r"\s*\((\d+\s*\(\d+[\s(]|[^\s()]*\s*\([^\s()]+\s.*\)\s*\)\s*$|\d+ [^\s()]+\)\s*$)")
# A leaf, an opening bracket, a closing bracket or an unexpected word. Only spaces and tabs separate words.
_LEXEME = re.compile(r"\([ \t]*+([^ \t()]*+)[ \t]*+(?:([^()]++)\))?|(\))|([^ \t()]+)")
_ESCAPES = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
_ESCAPES |= {"\\/": "/", "\\*": "*"}
_ESCAPE = re.compile("|".join(map(re.escape, _ESCAPES)))
_DEPTH_MESSAGE = f"it is deeper than the limit of {limits.MAX_TREE_DEPTH:,} levels"
_BLOCK_BYTES = 1_000_000


class MalformedTree(ValueError):
    pass


@dataclass
class Tree:
    """Nodes in post-order, as in `Trees`. A node that binarization added has no label."""

    left: list[int] = field(default_factory=list)
    right: list[int] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    leaves: list[str] = field(default_factory=list)


def is_treebank(head: list[str]) -> bool:
    lines = [line for line in head if line.strip()][:20]
    tree_count = sum(_TREE_START.match(line[:200] + line[200:][-20:]) is not None for line in lines)
    return 2 * tree_count >= max(1, len(lines))


def parse_tree(line: str) -> Tree:
    tree = Tree()
    left, right, labels = tree.left, tree.right, tree.labels
    heights: list[int] = []
    # Per open node: its label, the subtree of its children so far, and their number.
    stack: list[tuple[str, int, int]] = []
    label, subtree, child_count = "", -1, 0
    for node_label, leaf, closing_bracket, unexpected in _LEXEME.findall(line):
        if unexpected or (child_count and not stack):
            raise MalformedTree(f"'{(unexpected or closing_bracket or '(')[:20]}' is unexpected")
        if leaf:
            tree.leaves.append(_unescape_leaf(leaf))
            left.append(-1)
            right.append(-1)
            labels.append(node_label)
            heights.append(1)
        elif closing_bracket:
            if not child_count:
                raise MalformedTree("a node has no word" if stack else "')' is unexpected")
            labels[-1] = label or labels[-1]
            label, subtree, child_count = stack.pop()
        else:
            if len(stack) + 1 >= limits.MAX_TREE_DEPTH:
                raise MalformedTree(_DEPTH_MESSAGE)
            stack.append((label, subtree, child_count))
            label, subtree, child_count = node_label, -1, 0
            continue
        if child_count:
            heights.append(1 + max(heights[subtree], heights[-1]))
            if heights[-1] > limits.MAX_TREE_DEPTH:
                raise MalformedTree(_DEPTH_MESSAGE)
            left.append(subtree)
            right.append(len(labels) - 1)
            labels.append("")
        subtree, child_count = len(labels) - 1, child_count + 1
    if stack or not child_count:
        raise MalformedTree("a ')' is missing")
    return tree


@lru_cache(maxsize=1 << 16)
def _unescape_leaf(leaf: str) -> str:
    return _ESCAPE.sub(lambda escape: _ESCAPES[escape[0]], leaf.rstrip(" \t"))


@lru_cache(maxsize=1 << 16)
def _normalize_leaf(leaf: str) -> str:
    return '"' if leaf in ("``", "''") else normal(leaf) or leaf


def read_treebank(text_file: TextFile, head: list[str]) -> RawTable:
    def iter_blocks() -> Iterator[RowBlock]:
        for first_line, lines in text_file.iter_blocks(_BLOCK_BYTES):
            yield _parse_lines(lines.to_list(), first_line, text_file.name)

    sample = _parse_lines(head[:50], 1, text_file.name).frame
    return RawTable(FORMAT_NAME, sample, iter_blocks, encoding=text_file.encoding)


def _parse_lines(lines: list[str], first_line: int, name: str) -> RowBlock:
    line_numbers, trees = [], []
    for line_number, line in enumerate(lines, first_line):
        if line.strip():
            try:
                trees.append(parse_tree(line))
            except MalformedTree as error:
                raise MvtuiError(
                    f"The tree on line {line_number:,} of {name} cannot be read: {error}. "
                    "Each line holds one tree, such as (3 (2 vrlo) (3 dobro))."
                ) from None
            line_numbers.append(line_number)
    frame = pl.DataFrame(
        {"text": [" ".join(tree.leaves) for tree in trees], "label": [tree.labels[-1] for tree in trees]},
        {"text": pl.String, "label": pl.String},
    )
    left = np.array([child for tree in trees for child in tree.left], np.int32)
    right = np.array([child for tree in trees for child in tree.right], np.int32)
    offsets = offsets_of([len(tree.labels) for tree in trees])
    return RowBlock(
        frame,
        np.array(line_numbers, np.int64),
        tokens=Tokens.from_rows([list(map(_normalize_leaf, tree.leaves)) for tree in trees]),
        trees=Trees(left, right, np.full(len(left), -1, np.int32), offsets),
        node_labels=pl.Series([label for tree in trees for label in tree.labels], dtype=pl.String),
    )
