import subprocess
import sys
from dataclasses import dataclass, replace

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.metrics import roc_auc_score
from support import ROOT

from orescope.learning import dense
from orescope.learning.swarm import Span, minimise
from orescope.learning.training import Examples, Task, train, train_to_best, tune
from orescope.prospectivity.fitting import SPACE
from orescope.prospectivity.networks import Committee, Correction
from orescope.prospectivity.patchnet import branches
from orescope.validation.folds import group_folds
from orescope.validation.metrics import Auc, Ranking

seeds = st.integers(0, 10**6)


def test_fractions_are_not_cast_to_integers():
    assert Auc(np.array([True, True, False, False]), np.array([0.6, 0.9, 0.1, 0.4]))() == 1


@given(seeds)
def test_auc_is_scikit_learns(seed):
    random = np.random.default_rng(seed)
    positive, scores, weights = np.arange(60) % 3 == 0, random.integers(0, 9, 60), random.random(60)
    assert Auc(positive, scores)(weights) == pytest.approx(
        roc_auc_score(positive, scores, sample_weight=weights)
    )


def test_equal_scores_capture_their_share():
    assert Ranking(np.arange(100) < 10, np.zeros(100), np.ones(100)).capture(0.1) == pytest.approx(
        0.1
    )


@given(seeds)
def test_a_group_never_straddles_folds(seed):
    random = np.random.default_rng(seed)
    groups = random.integers(0, 23, 400)
    folds = group_folds(random.random(400) < 0.2, groups, 5, seed)
    assert len(set(zip(groups, folds, strict=True))) == len(set(groups))
    assert set(folds) == set(range(5))


@dataclass
class Bowl:
    settings: dict

    @property
    def cost(self):
        return np.log(self.settings["a"] / 30) ** 2 + np.log(self.settings["b"] / 0.1) ** 2


def test_the_swarm_beats_as_many_random_draws():
    space, random = {"a": Span(1, 1000), "b": Span(0.001, 1.0)}, np.random.default_rng(0)
    found = [
        minimise(space, lambda particles, _: list(map(Bowl, particles)), seed).best.cost
        for seed in range(60)
    ]
    drawn = [
        min(
            Bowl({name: span.at(random.random()) for name, span in space.items()}).cost
            for _ in range(25)
        )
        for _ in range(60)
    ]
    assert np.median(found) < 0.7 * np.median(drawn)


@pytest.fixture(scope="module")
def task():
    inputs = np.random.default_rng(0).normal(size=(900, 9, 2)).astype(np.float32)
    examples = Examples(inputs, inputs[:, :, 0].sum(axis=1) > 0, np.zeros(900))
    return replace(Correction({}, 0).task(examples[:600], examples[600:]), seed=3)


def test_the_swarms_answer_is_in_bounds_gives_its_cost_and_repeats(task):
    best = tune(task, SPACE, {}).best
    for name in SPACE.keys() - {"epochs"}:
        assert SPACE[name].low <= best.settings[name] <= SPACE[name].high, name
    assert best.settings["epochs"] == 1 + np.argmin(best.validation_loss)  # cut back to its best
    assert train(task, best.settings).cost == best.cost < 0.4
    assert tune(task, SPACE, {}).best.settings == best.settings


def test_a_run_keeps_its_best_epoch_and_ends_when_it_stalls(task):
    # Checked against the opposite labels, every epoch is worse than the one before.
    opposite = replace(task.validation, positive=~task.validation.positive)
    settings = {"batch_size": 200, "epochs": 12, "learning_rate": 0.01, "depth": 2, "width": 8}
    worsening = train_to_best(replace(task, validation=opposite), settings)
    assert worsening.settings["epochs"] == 1
    assert len(worsening.validation_loss) == 1 + task.patience
    assert train_to_best(task, settings).settings["epochs"] == 12


def test_training_does_not_import_torchs_compiler():
    script = """
import sys, torch
from orescope.learning.device import optimiser
optimiser([weight := torch.zeros(1)], 0.1)([torch.ones(1)])
assert abs(weight + 0.1) < 1e-6 and "torch._dynamo" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=True)


def test_training_is_torchs_adam(task):
    settings = {"batch_size": 600, "epochs": 5, "learning_rate": 0.01, "depth": 2, "width": 8}
    torch.manual_seed(task.seed)
    network = task.build(settings)
    adam, (inputs, positive, _) = (
        torch.optim.Adam(network.parameters(), 0.01),
        task.training.tensors(),
    )
    for _ in range(5):
        adam.zero_grad()
        torch.nn.BCEWithLogitsLoss()(network(inputs), positive).backward()
        adam.step()
    assert_allclose(
        train(task, settings).outputs, network(task.validation.tensors()[0]).detach(), atol=1e-5
    )


@settings(max_examples=20)
@given(
    seeds,
    st.sampled_from([1, 17, 27, 33]),
    st.integers(1, 3),
    st.integers(1, 20),
    st.integers(0, 9),
)
def test_the_kernels_train_and_predict_as_torch_does(seed, points, depth, width, dense_width):
    """With ragged batches, and a channel that copies the centre on most points."""
    random = np.random.default_rng(seed)
    inputs = random.normal(size=(90, points, 3)).astype(np.float32)
    inputs[:, :-3, 1] = inputs[:, :1, 1]
    examples = Examples(inputs, random.random(90), random.normal(size=90))
    shape = {"depth": depth, "width": width, "dense_width": dense_width}
    chosen = shape | {"batch_size": 37, "epochs": 3, "learning_rate": 0.01}
    task = Correction(chosen, seed).task(examples[:70], examples[70:])
    ours = train(task, chosen)
    torchs = train(Task(task.build, task.training, task.validation, task.seed), chosen)
    assert_allclose(ours.training_loss, torchs.training_loss, atol=1e-5)
    assert_allclose(ours.outputs, torchs.outputs, atol=1e-4)
    new, both = random.normal(size=inputs.shape).astype(np.float32), [ours.weights, torchs.weights]
    expected = Committee("pso_cnn", points, 3, shape, both[::-1])(new)
    assert_allclose(dense.outputs(branches(points, shape), both, new), expected, atol=1e-4)
