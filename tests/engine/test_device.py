"""Networks on a GPU: a real one where there is one, and everywhere an imitation.

The imitation computes on the CPU. It keeps a GPU's rules, that its tensors mix with no others and
are no numpy arrays, and it has little memory. It cannot show a real card's rounding.
"""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from torch.utils._pytree import tree_leaves

from orescope.feedback import InputError
from orescope.learning import device
from orescope.learning.training import Examples, Lesson, train
from orescope.prospectivity.networks import NETWORKS, Committee
from orescope.terrain.crops import Ground
from orescope.terrain.fitting import COURSES, fit
from orescope.terrain.model import score_tile

GPU = torch.device("cuda")


class OnGpu(torch.Tensor):
    room, error, used = 10**9, 0.0, 0

    @classmethod
    def __torch_function__(cls, function, types, args=(), kwargs=None):
        name = getattr(function, "__name__", "")
        tensors = [each for each in tree_leaves((args, kwargs)) if isinstance(each, torch.Tensor)]
        assert name != "numpy"
        assert name == "__set__" or all(
            isinstance(each, cls) or not each.ndim for each in tensors
        ), name
        if name == "cpu":
            return args[0].as_subclass(torch.Tensor)
        result = super().__torch_function__(function, types, args, kwargs)
        if name in ("linear", "conv1d", "conv2d"):
            cls.used += 1
            if result.numel() > cls.room:
                raise torch.OutOfMemoryError("CUDA out of memory.")
            return result + cls.error
        return result


def moved(thing, place):
    if place != GPU:
        return thing
    if isinstance(thing, torch.Tensor):
        return thing.as_subclass(OnGpu)
    for module in thing.modules():
        for name, weight in module._parameters.items():
            module._parameters[name] = torch.nn.Parameter(weight.detach().as_subclass(OnGpu))
        for name, buffer in module._buffers.items():
            module._buffers[name] = buffer.as_subclass(OnGpu)
    return thing


@pytest.fixture
def switch(monkeypatch):
    def to(kind, **rules):
        monkeypatch.setenv(device.VARIABLE, "cpu" if kind == "cpu" else "auto")
        if kind == "imitation":
            monkeypatch.setattr(device, "_accelerator", lambda: GPU)
            monkeypatch.setattr(device, "_moved", moved)
        for name, value in rules.items():
            monkeypatch.setattr(OnGpu, name, value)
        device.device.cache_clear()
        return device.device().type

    yield to
    device.device.cache_clear()


def prospect(method):
    inputs = np.random.default_rng(0).normal(size=(300, 9, 3)).astype(np.float32)
    examples = Examples(inputs, inputs[:, 0, 0] > 0, np.zeros(300))
    settings = {"batch_size": 100, "epochs": 3, "learning_rate": 0.003, "depth": 2, "width": 16}
    run = train(Lesson(partial(NETWORKS[method], 9, 3), examples, examples, 0), settings)
    return Committee(method, 9, 3, settings, [run.weights])(inputs)


def terrain(network):
    heights = np.random.default_rng(0).normal(size=(96, 96)).astype(np.float32)
    mined = np.indices(heights.shape).sum(axis=0) // 24 % 2
    course = COURSES[network]
    course = replace(course, patches=30, settings=course.settings | {"epochs": 2})
    model = fit(course, Ground(heights * (1 + mined), mined.astype(np.int8), 10), 16, 0).model
    return score_tile(model, heights[:30, :30])


WORK = {
    "pso_cnn": (partial(prospect, "pso_cnn"), 2_000),
    "paper": (partial(prospect, "paper"), 2_000),
    "slope_cnn": (partial(terrain, "slope_cnn"), 20_000),
    "resnet": (partial(terrain, "resnet"), 3_000),
}


@pytest.mark.parametrize("name", WORK)
def test_a_gpu_that_runs_short_of_memory_gives_the_cpus_answer(switch, name):
    work, room = WORK[name]
    switch("cpu")
    expected = work()
    assert switch("imitation", used=0) == "cuda"
    assert_allclose(work(), expected, atol=1e-5)
    whole, OnGpu.used = OnGpu.used, 0
    switch("imitation", room=room)
    assert_allclose(work(), expected, atol=1e-4)
    assert OnGpu.used > 1.5 * whole


@pytest.mark.skipif(device._accelerator() is None, reason="This machine has no GPU.")
@pytest.mark.parametrize("name", WORK)
def test_a_real_gpu_agrees_with_the_cpu(switch, name):
    switch("cpu")
    expected = WORK[name][0]()
    assert switch("real") != "cpu"
    assert_allclose(WORK[name][0](), expected, atol=device.TOLERANCE)


def test_a_gpu_that_errs_is_not_used(switch, caplog):
    assert switch("imitation", error=0.01) == "cpu"
    assert "failed its check" in caplog.text


def test_no_memory_at_all_names_the_remedy(switch, monkeypatch):
    switch("imitation")
    monkeypatch.setattr(OnGpu, "room", 1)
    with pytest.raises(InputError, match="ORESCOPE_DEVICE to cpu"):
        prospect("pso_cnn")
