"""The peer for training speed: an MV-RNN of the same size in PyTorch, batched by tree level.

It has the same formulas, matrices for the same number of words, and sparse AdaGrad. It omits the
subwords, the averaging and the checkpoints, and its batches are built once, before timing.
"""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from mvtui.plugin import Batch

TREES_PER_STEP = 32


@dataclass(frozen=True)
class Step:
    """Nodes are numbered by height, leaves first. Each level holds a (left, right) pair for each node."""

    words: Tensor
    levels: list[Tensor]
    classes: Tensor


def build_step(batch: Batch, frequency_ranks: np.ndarray) -> Step:
    trees = batch.trees
    tree_starts = np.repeat(trees.offsets[:-1], np.diff(trees.offsets))
    children = np.column_stack([trees.left, trees.right]) + tree_starts[:, None]
    heights = np.zeros(len(children), np.int64)
    for node in np.flatnonzero(trees.left >= 0):
        heights[node] = 1 + heights[children[node]].max()
    order = np.argsort(heights, kind="stable")
    node_indices = np.argsort(order)
    levels = [torch.tensor(node_indices[children[heights == level]]) for level in range(1, heights.max() + 1)]
    return Step(
        torch.tensor(frequency_ranks[batch.tokens().ids]), levels, torch.tensor(trees.classes[order]).long()
    )


class TorchMVRNN(nn.Module):
    def __init__(self, word_count: int, matrix_count: int, n: int, class_count: int) -> None:
        super().__init__()
        self.n = n
        self.vectors = nn.Embedding(word_count, n, sparse=True)
        nn.init.normal_(self.vectors.weight, std=0.01)
        # The last row stands for every rarer word, and stays the identity.
        self.matrices = nn.Embedding(matrix_count + 1, n * n, padding_idx=matrix_count)
        self.matrices.weight.data[:] = torch.eye(n).flatten()
        self.combine, self.classify = nn.Linear(2 * n, n), nn.Linear(n, class_count)
        self.carry = nn.Parameter(torch.eye(n).repeat(1, 2) / 2)
        self.combine.weight.data[:] = self.carry.data
        self.dropout = nn.Dropout(0.3)

    def forward(self, step: Step) -> Tensor:
        n = self.n
        vectors = self.dropout(self.vectors(step.words))
        matrices = self.matrices(step.words.clamp(max=self.matrices.padding_idx)).view(-1, n, n)
        for pairs in step.levels:
            child_vectors = vectors.index_select(0, pairs.flatten())
            sibling_matrices = matrices.index_select(0, pairs.flip(1).flatten())
            inputs = torch.bmm(sibling_matrices, child_vectors.unsqueeze(2)).view(-1, 2 * n)
            vectors = torch.cat([vectors, torch.tanh(self.combine(inputs))])
            matrices = torch.cat([matrices, self.carry @ sibling_matrices.view(-1, 2 * n, n)])
        return self.classify(vectors)


class TorchTrainer:
    def __init__(self, data: Batch, n: int, matrix_count: int) -> None:
        torch.manual_seed(0)
        torch.sparse.check_sparse_tensor_invariants.disable()
        tokens = data.tokens()
        frequency_ranks = np.argsort(np.argsort(-np.bincount(tokens.ids, minlength=len(tokens.words))))
        order = np.random.default_rng(0).permutation(len(data))
        groups = np.split(order, range(TREES_PER_STEP, len(data), TREES_PER_STEP))
        self._steps = [build_step(data.take(rows), frequency_ranks) for rows in groups]
        self._model = TorchMVRNN(len(frequency_ranks), matrix_count, n, data.targets.shape[1])
        self._optimizer = torch.optim.Adagrad(self._model.parameters(), lr=0.05)

    def train_epoch(self) -> float:
        """Return the mean loss per node."""
        losses = []
        for step in self._steps:
            self._optimizer.zero_grad()
            loss = nn.functional.cross_entropy(self._model(step), step.classes)
            loss.backward()
            self._optimizer.step()
            losses.append(loss.item())
        return float(np.mean(losses))
