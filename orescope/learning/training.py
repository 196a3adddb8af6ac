"""Train a two-class network, and tune its settings with the swarm."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from ..cores import in_processes
from .swarm import Flight, Settings, Span, fly

PATIENCE = 3  # epochs without a lower loss


@dataclass(frozen=True)
class Examples:
    inputs: np.ndarray
    positive: np.ndarray
    offset: np.ndarray  # log odds that the network's output is added to

    def __getitem__(self, rows: np.ndarray) -> "Examples":
        return Examples(self.inputs[rows], self.positive[rows], self.offset[rows])

    def tensors(self) -> list[torch.Tensor]:
        return [torch.as_tensor(array, dtype=torch.float32) for array in vars(self).values()]


@dataclass(frozen=True)
class Lesson:
    build: Callable[[Settings], torch.nn.Module]  # whose output is log odds
    training: Examples
    checking: Examples
    seed: int
    by_accuracy: bool = False  # the cost is the error rate, not the log loss


@dataclass(frozen=True)
class Run:
    """`cost`, `weights` and `outputs` are those after `settings["epochs"]`."""

    settings: Settings
    cost: float
    weights: dict[str, np.ndarray]
    outputs: np.ndarray  # for the checking examples
    training_loss: list[float]
    checking_loss: list[float]


@contextmanager
def one_thread() -> Iterator[None]:
    """Small networks gain nothing from threads, and their sums would vary with the count."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


def epochs(lesson: Lesson, settings: Settings) -> Iterator[Run]:
    """The run as it stands after each epoch."""
    with torch.random.fork_rng([]):
        torch.manual_seed(lesson.seed)
        network = lesson.build(settings)
    shuffling = torch.Generator().manual_seed(lesson.seed)
    adam = _Adam(network, settings["learning_rate"])
    training, (inputs, positive, offset) = lesson.training.tensors(), lesson.checking.tensors()
    count = len(training[0])
    training_loss: list[float] = []
    checking_loss: list[float] = []
    for epoch in range(1, int(settings["epochs"]) + 1):
        total = 0.0
        for batch in torch.randperm(count, generator=shuffling).split(int(settings["batch_size"])):
            x, y, start = (tensor.index_select(0, batch) for tensor in training)
            loss = binary_cross_entropy_with_logits(network(x) + start, y)
            adam.step(loss)
            total += loss.item() * len(batch)
        with torch.no_grad():
            outputs = torch.cat([network(part) for part in inputs.split(1024)])
        training_loss.append(total / count)
        checking_loss.append(binary_cross_entropy_with_logits(outputs + offset, positive).item())
        errors = ((outputs + offset > 0) != positive).float().mean().item()
        yield Run(
            settings | {"epochs": epoch},
            errors if lesson.by_accuracy else float(np.nan_to_num(checking_loss[-1], nan=np.inf)),
            {name: tensor.numpy().copy() for name, tensor in network.state_dict().items()},
            outputs.numpy(),
            training_loss,
            checking_loss,
        )


class _Adam:
    """torch's fused Adam without its optimiser class, whose bookkeeping outlasts a small step."""

    def __init__(self, network: torch.nn.Module, rate: float) -> None:
        self.weights: list[torch.Tensor] = list(network.parameters())
        self.rate = rate
        self.means, self.squares = ([torch.zeros_like(w) for w in self.weights] for _ in range(2))
        self.count = torch.zeros(())

    def step(self, loss: torch.Tensor) -> None:
        gradients = [each.contiguous() for each in torch.autograd.grad(loss, self.weights)]
        self.count += 1
        with torch.no_grad():
            torch._fused_adam_(
                self.weights,
                gradients,
                self.means,
                self.squares,
                [],
                [self.count] * len(gradients),
                lr=self.rate,
                beta1=0.9,
                beta2=0.999,
                weight_decay=0.0,
                eps=1e-8,
                amsgrad=False,
                maximize=False,
            )


def train(lesson: Lesson, settings: Settings) -> Run:
    with one_thread():
        *_, last = epochs(lesson, settings)
    return last


def try_out(lesson: Lesson, settings: Settings, rival: float = np.inf) -> Run:
    """The best epoch of a run, which ends once its loss stalls or cannot reach the `rival` loss."""
    runs = []
    with one_thread():
        for run in epochs(lesson, settings):
            runs.append(run)
            lowest = np.fmin.accumulate(run.checking_loss)
            stalled = len(runs) > PATIENCE and not lowest[-1] < lowest[-1 - PATIENCE]
            # Losses fall ever more slowly, so keeping the last two epochs' pace is the best case.
            pace = (lowest[-3] - lowest[-1]) / 2 if len(runs) > 2 else np.inf
            if stalled or lowest[-1] - pace * max(settings["epochs"] - len(runs), 1) > rival:
                break
    return min(runs, key=lambda run: run.cost)


def tune(lesson: Lesson, space: dict[str, Span], fixed: Settings) -> Flight[Run]:
    def evaluate(particles: list[Settings], best: Run | None) -> list[Run]:
        rival = min(best.checking_loss) if best else np.inf
        return in_processes(
            partial(try_out, lesson, rival=rival), (fixed | each for each in particles)
        )

    return fly(space, evaluate, lesson.seed)
