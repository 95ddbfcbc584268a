"""A model's phrase tree for one text, mapped back to the text's characters."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from mvtui.plugin.models import Node
from mvtui.text.tokenizers import Span, get_tokenizer
from mvtui.workflows.sentiment.scoring import ScoredBatch


@dataclass(frozen=True)
class Explanation:
    """`root` is None if the model abstains or does not implement `Explains`."""

    text: str
    scored: ScoredBatch
    root: Node | None

    @property
    def language(self) -> str:
        assert self.scored.languages is not None
        return str(self.scored.languages[0])

    @cached_property
    def spans(self) -> list[Span]:
        """The character range of each token."""
        return get_tokenizer().find_spans(self.text)

    def get_phrase(self, node: Node) -> str:
        """Return the substring of the original text that `node` covers."""
        return self.text[self.spans[node.start][0] : self.spans[node.end - 1][1]]

    def get_score(self, node: Node) -> float:
        return float(self.scored.labels.compute_scores(node.probabilities))

    def records(self) -> list[dict[str, Any]]:
        """Return the nodes in breadth-first order, each with the index of its parent."""
        nodes: list[tuple[Node, int | None]] = [(self.root, None)] if self.root else []
        for index, (node, _) in enumerate(nodes):
            nodes += ((child, index) for child in node.children)
        return [
            {
                "start": self.spans[node.start][0],
                "end": self.spans[node.end - 1][1],
                "phrase": self.get_phrase(node),
                "score": round(self.get_score(node), 6),
                "parent": parent,
                "known": bool(node.known),
                "operator": bool(node.operator),
                "weight": None if node.weight is None else float(node.weight),
            }
            for node, parent in nodes
        ]
