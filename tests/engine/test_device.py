"""Networks on a GPU: a real one where there is one, and everywhere an imitation.

The imitation computes on the CPU. It keeps a GPU's rules, that its tensors mix with no others and
are no numpy arrays, that one thread calls it at a time, and it has little memory. It cannot show a
real card's rounding.
"""

import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from support import ROOT
from torch.utils._pytree import tree_leaves

from orescope import parallel
from orescope.feedback import InputError
from orescope.learning import device
from orescope.learning.training import Examples, Task, train
from orescope.prospectivity.networks import Committee, Correction, PaperNet
from orescope.terrain.ground import Ground
from orescope.terrain.learner import Terrain
from orescope.terrain.model import score_band, score_tile

GPU = torch.device("cuda")


class OnGpu(torch.Tensor):
    room, error, used = 10**9, 0.0, 0
    failing = "", None  # a function's name, and what it raises
    pause, busy = 0.0, threading.RLock()  # seconds in each call, for another thread to come in

    @classmethod
    def __torch_function__(cls, function, types, args=(), kwargs=None):
        with alone():
            return cls.call(function, types, args, kwargs)

    @classmethod
    def call(cls, function, types, args, kwargs):
        name = getattr(function, "__name__", "?")
        if name == cls.failing[0]:
            raise cls.failing[1]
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


@contextmanager
def alone():
    assert OnGpu.busy.acquire(blocking=False), "Two threads called the GPU at once."
    try:
        if OnGpu.pause:
            time.sleep(OnGpu.pause)
        yield
    finally:
        OnGpu.busy.release()


def moved(thing, place):
    if place != GPU:
        return thing
    with alone():
        if OnGpu.failing[0] == "to":
            raise OnGpu.failing[1]
        return on_gpu(thing)


def on_gpu(thing):
    if isinstance(thing, torch.Tensor):
        return thing.as_subclass(OnGpu)
    for module in thing.modules():
        for name, weight in module._parameters.items():
            module._parameters[name] = torch.nn.Parameter(weight.detach().as_subclass(OnGpu))
        for name, buffer in module._buffers.items():
            module._buffers[name] = buffer.as_subclass(OnGpu)
    return thing


@pytest.fixture
def switch(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))  # where a test may put its own nvidia-smi

    def to(kind, **rules):
        monkeypatch.setenv(device.VARIABLE, "cpu" if kind == "cpu" else "auto")
        if kind == "unseen":
            monkeypatch.setattr(device, "_accelerator", lambda: None)
        if kind == "imitation":
            monkeypatch.setattr(device, "_accelerator", lambda: GPU)
            monkeypatch.setattr(device, "_moved", moved)
        for name, value in rules.items():
            monkeypatch.setattr(OnGpu, name, value)
        device._chosen.cache_clear()
        return device.device().type

    yield to
    device._chosen.cache_clear()


def prospect(method):
    inputs = np.random.default_rng(0).normal(size=(300, 9, 3)).astype(np.float32)
    examples = Examples(inputs, inputs[:, 0, 0] > 0, np.zeros(300))
    settings = {"batch_size": 100, "epochs": 3, "learning_rate": 0.003, "depth": 2, "width": 16}
    paper = Task(partial(PaperNet, 9, 3), examples, examples, 0)
    run = train(
        paper if method == "paper" else Correction({}, 0).task(examples, examples), settings
    )
    return Committee(method, 9, 3, settings, [run.weights])(inputs)


def terrain_model(network):
    heights = np.random.default_rng(0).normal(size=(96, 96)).astype(np.float32)
    mined = np.indices(heights.shape).sum(axis=0) // 24 % 2
    ground = Ground(heights * (1 + mined), mined.astype(np.int8), 10, 16)
    return Terrain(network, epochs=2, patches=30).fit(ground).classifier_, heights


def terrain(network):
    model, heights = terrain_model(network)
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


def test_cuda_convolves_in_full_precision(switch):
    switch("imitation")
    assert torch.backends.cudnn.conv.fp32_precision == "ieee"


def test_a_gpu_that_errs_is_not_used(switch, caplog):
    assert switch("imitation", error=0.01) == "cpu"
    assert "failed its check" in caplog.text


def test_no_memory_at_all_names_the_remedy(switch, monkeypatch):
    switch("imitation")
    monkeypatch.setattr(OnGpu, "room", 1)
    with pytest.raises(InputError, match="ORESCOPE_DEVICE to cpu"):
        prospect("pso_cnn")


@pytest.mark.parametrize(
    ("function", "error"),
    [
        ("to", torch.OutOfMemoryError("CUDA out of memory.")),
        ("zeros_like", torch.AcceleratorError("CUDA error: out of memory")),
        ("contiguous", RuntimeError("MPS backend out of memory")),
        ("linear", RuntimeError("CUDA error: CUBLAS_STATUS_ALLOC_FAILED")),
    ],
)
def test_no_memory_outside_a_batch_names_the_remedy(switch, monkeypatch, function, error):
    switch("imitation")
    monkeypatch.setattr(OnGpu, "failing", (function, error))
    with pytest.raises(InputError, match="ORESCOPE_DEVICE to cpu"):
        prospect("pso_cnn")


def test_no_memory_for_a_stored_model_names_the_remedy(switch, monkeypatch):
    switch("imitation")
    model, heights = terrain_model("resnet")
    monkeypatch.setattr(OnGpu, "failing", ("to", torch.OutOfMemoryError("CUDA out of memory.")))
    with pytest.raises(InputError, match="ORESCOPE_DEVICE to cpu"):
        score_tile(model, heights)


def test_threads_take_turns_on_the_gpu(switch, monkeypatch):
    switch("cpu")
    model, heights = terrain_model("slope_cnn")
    expected = score_band(model, 16, heights), prospect("pso_cnn")
    switch("imitation", pause=1e-4)
    device._chosen.cache_clear()  # so that the threads also meet at its check
    monkeypatch.setattr(parallel, "core_count", lambda: 4)
    assert_allclose(score_band(model, 16, heights), expected[0], atol=1e-5)
    assert device.device() == GPU
    with device.one_thread(), ThreadPoolExecutor(2) as pool:
        assert_allclose(list(pool.map(prospect, ["pso_cnn"] * 2)), [expected[1]] * 2, atol=1e-5)


@pytest.fixture
def card(tmp_path):
    if os.name == "nt":
        pytest.skip("The imitation of nvidia-smi is a shell script.")

    def plug_in(driver, capability):
        """Old drivers do not know the capability, and fail when they are asked for it."""
        answer = f"echo {capability}" if capability else "echo Not a valid field; exit 2"
        (program := tmp_path / "nvidia-smi").write_text(
            f"#!/bin/sh\ncase $1 in *version) echo {driver};; *=compute_cap) {answer};; esac"
        )
        program.chmod(0o755)

    return plug_in


@pytest.mark.parametrize(
    ("kind", "driver", "capability", "cuda", "reason"),
    [
        ("unseen", "580.65.06", "7.5", None, "built without CUDA"),
        ("unseen", "575.57.08", "12.0", "13.2", "version 575, and PyTorch needs 580"),
        ("unseen", "470.82", None, None, "version 470, and PyTorch needs 580"),
        ("unseen", "581.15", "8.6", "13.2", "CUDA_VISIBLE_DEVICES"),
        ("imitation", "580.65.06", "6.1", "13.2", "needs a Turing card"),
        ("imitation", "580.65.06", "8.6", "13.2", "no kernel image"),
    ],
)
def test_an_unused_card_is_explained_once(
    switch, card, monkeypatch, caplog, kind, driver, capability, cuda, reason
):
    card(driver, capability)
    monkeypatch.setattr(torch.version, "cuda", cuda)
    switch(kind, failing=("conv2d", RuntimeError("CUDA error: no kernel image is available")))
    prospect("pso_cnn")
    (message,) = caplog.messages
    assert "The NVIDIA card is not used" in message
    assert reason in message


def test_nothing_is_said_with_no_card_or_when_the_user_chose_the_cpu(switch, card, caplog):
    switch("unseen")
    card("470.82", None)
    switch("cpu")
    assert not caplog.messages


@pytest.mark.skipif(device._accelerator() is not None, reason="This machine's GPU is used.")
def test_the_swarms_processes_do_not_repeat_the_warning(card, tmp_path):
    card("470.82", None)
    script = """
import numpy as np
from functools import partial
from orescope import parallel
from orescope.learning.swarm import Span
from orescope.learning.training import Examples, Task, tune
from orescope.prospectivity.networks import PatchNet
parallel.core_count = lambda: 2
examples = Examples(np.ones((8, 9, 1)), np.arange(8) % 2, np.zeros(8))
fixed = {"batch_size": 8, "epochs": 1, "learning_rate": 0.01, "depth": 1}
tune(Task(partial(PatchNet, 9, 1), examples, examples, 0), {"width": Span(2, 8)}, fixed)
"""
    found = os.environ | {"PATH": f"{tmp_path}{os.pathsep}{os.defpath}", device.VARIABLE: "auto"}
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=ROOT, env=found, capture_output=True, text=True
    )
    assert (done.returncode, done.stderr.count("The NVIDIA card is not used")) == (0, 1)
