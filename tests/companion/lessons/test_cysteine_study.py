import numpy as np
import pytest
from joblib import parallel_config
from sklearn.linear_model import LogisticRegression

from neuraldensity import DensityClassifier, ParzenWindow
from neuraldensity.companion.lessons.cysteines import study
from neuraldensity.companion.lessons.cysteines.dataset import Cysteines


@pytest.fixture(autouse=True)
def no_worker_processes():
    with parallel_config(backend="sequential"):
        yield


@pytest.fixture
def data():
    """Made-up chains of four cysteines that share a label."""
    rng, chain = np.random.default_rng(0), np.repeat(np.arange(120), 4)
    bonded = (rng.random(120) < 0.4)[chain]
    return Cysteines(rng.normal(size=(480, 3)) + 0.7 * bonded[:, None], bonded, chain % 8, chain)


def test_a_folds_own_labels_have_no_say_in_its_predictions(data):
    def predictions(data):
        scores = study.nested_scores({c: LogisticRegression(C=c) for c in (0.01, 0.1, 1)}, data)
        return study.second_stage(scores, data, study.with_pairing)

    flipped = data._replace(bonded=data.bonded ^ (data.fold == 5))
    changed = predictions(data) != predictions(flipped)
    np.testing.assert_array_equal(changed, data.fold != 5)


def test_the_better_setting_is_chosen_and_the_chain_helps(data):
    scores = study.nested_scores({h: DensityClassifier(ParzenWindow(h)) for h in (99, 0.7)}, data)
    assert scores.chosen == [0.7] * study.GROUPS
    pooled = study.second_stage(scores, data, study.with_chain_mean)
    assert study.correct(pooled, data).mean() > study.correct(scores.test, data).mean() + 5


def test_the_standard_error_counts_chains(data):
    _, error = study.mean_and_error(1.0 * data.bonded, data)
    assert error == pytest.approx(data.bonded[::4].std(ddof=1) / np.sqrt(120))
