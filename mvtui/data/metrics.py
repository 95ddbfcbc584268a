"""Classification metrics. A predicted class of −1 is an abstention, and counts as wrong."""

import numpy as np

from mvtui.arrays import Floats, Ints, Mask

_CALIBRATION_BINS = 10


def compute_confusion_matrix(truth: Ints, predicted: Ints, class_count: int) -> Ints:
    """Return counts with a row per true class, a column per predicted class and a last for abstentions."""
    cells = truth * (class_count + 1) + predicted % (class_count + 1)
    return np.bincount(cells, minlength=class_count * (class_count + 1)).reshape(class_count, class_count + 1)


def compute_f1_scores(matrix: Ints) -> tuple[float, float]:
    """Return macro and weighted F1, over the classes that occur in the truth or the predictions."""
    support, predicted_counts = matrix.sum(axis=1), matrix.sum(axis=0)[:-1]
    occurs = support + predicted_counts > 0
    f1 = 2 * matrix.diagonal()[occurs] / (support + predicted_counts)[occurs]
    return float(f1.mean()), float(f1 @ support[occurs] / support.sum())


def compute_kl_divergence(targets: Floats, predicted: Floats) -> Floats:
    """Return KL(target ‖ predicted) per row, in nats."""
    ratios = np.maximum(targets, 1e-12) / np.maximum(predicted, 1e-12)
    divergences: Floats = (targets * np.log(ratios)).sum(axis=1)
    return divergences


def compute_auc(scores: Floats, positive: Mask) -> float:
    """Return the probability that a positive row outscores a negative one; a tie counts half."""
    negatives = np.sort(scores[~positive])
    below = np.searchsorted(negatives, scores[positive], "left")
    not_above = np.searchsorted(negatives, scores[positive], "right")
    return float((below + not_above).mean() / (2 * len(negatives)))


def compute_calibration_error(confidence: Floats, correct: Mask) -> float:
    """Return the mean gap between confidence and accuracy, over equal-width bins of confidence."""
    bins = np.minimum((confidence * _CALIBRATION_BINS).astype(np.int64), _CALIBRATION_BINS - 1)
    return float(np.abs(np.bincount(bins, confidence - correct)).sum() / len(confidence))
