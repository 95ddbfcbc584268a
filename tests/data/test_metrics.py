import numpy as np
import pytest
from scipy.stats import entropy
from sklearn.metrics import f1_score, roc_auc_score

from mvtui.data import metrics


@pytest.mark.parametrize("seed", range(5))
def test_metrics_agree_with_the_references(seed):
    rng = np.random.default_rng(seed)
    truth, predicted = rng.integers(0, 4, 60), rng.integers(-1, 5, 60)
    occurring = sorted({*truth, *predicted} - {-1})
    expected = [f1_score(truth, predicted, labels=occurring, average=mean) for mean in ("macro", "weighted")]
    assert metrics.compute_f1_scores(metrics.compute_confusion_matrix(truth, predicted, 6)) == pytest.approx(
        expected
    )
    assert metrics.compute_auc(predicted, truth > 1) == pytest.approx(roc_auc_score(truth > 1, predicted))
    targets, probabilities = rng.dirichlet(np.ones(5), (2, 8))
    assert metrics.compute_kl_divergence(targets, probabilities) == pytest.approx(
        entropy(targets, probabilities, axis=1)
    )


def test_calibration_error_weighs_each_bin_by_its_rows():
    confidence = np.array([0.95, 0.95, 0.95, 0.55])
    correct = np.array([True, True, False, True])
    assert metrics.compute_calibration_error(confidence, correct) == pytest.approx(
        0.75 * (0.95 - 2 / 3) + 0.25 * 0.45
    )
