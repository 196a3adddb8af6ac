"""Train a two-class network, and tune its settings with the swarm."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from typing import NamedTuple, Protocol

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from ..parallel import in_processes
from .device import (
    device,
    in_parts,
    one_thread,
    optimiser,
    outputs_of,
    placed,
    seeded,
    to_numpy,
    to_torch,
    using_device,
)
from .swarm import Search, Settings, Span, minimise


class Batch(NamedTuple):
    inputs: torch.Tensor
    positive: torch.Tensor
    offset: torch.Tensor
    weight: torch.Tensor | None = None  # of each label, with a mean of 1


class Source(Protocol):
    def shuffled(self, size: int, shuffling: torch.Generator) -> Iterator[Batch]:
        """One epoch of training."""

    def in_order(self) -> Iterator[Batch]:
        """The same batches every time, for validation."""


@dataclass(frozen=True)
class Examples:
    inputs: np.ndarray
    positive: np.ndarray  # or graded labels, from 0 to 1
    offset: np.ndarray  # log odds that the network's output is added to

    @property
    def truth(self) -> np.ndarray:
        return self.positive

    def __getitem__(self, rows: np.ndarray) -> Examples:
        return Examples(self.inputs[rows], self.positive[rows], self.offset[rows])

    def tensors(self) -> list[torch.Tensor]:
        return list(map(to_torch, vars(self).values()))

    def shuffled(self, size: int, shuffling: torch.Generator) -> Iterator[Batch]:
        tensors = self.tensors()
        for rows in torch.randperm(len(self.inputs), generator=shuffling).split(size):
            yield Batch(*(tensor.index_select(0, rows) for tensor in tensors))

    def in_order(self) -> Iterator[Batch]:
        return map(Batch, *(tensor.split(1024) for tensor in self.tensors()), strict=False)


class Epoch(NamedTuple):
    met: list[tuple]  # batches of log odds, labels and their weights, as training met them
    checked: list[tuple]  # the same of the validation set, afterwards
    outputs: np.ndarray  # for the validation set
    weights: dict[str, np.ndarray]


@dataclass(frozen=True)
class Task[S: Source]:
    build: Callable[[Settings], torch.nn.Module]  # whose output is log odds
    training: S
    validation: S
    seed: int
    by_accuracy: bool = False  # the cost is the error rate, not the log loss
    patience: int = 3  # epochs without a lower loss
    averaged: int = 1  # steps of a running mean of the weights, which is what is checked and kept

    def spread[T, R](self, work: Callable[[T], R], items: Iterable[T]) -> list[R]:
        """Runs trainings side by side."""
        return in_processes(work, items)

    def epochs(
        self, settings: Settings, network: torch.nn.Module, shuffling: torch.Generator
    ) -> Iterator[Epoch]:
        """Trains for as long as it is asked to."""
        kept = placed(deepcopy(network) if self.averaged > 1 else network)
        network = placed(network)
        weights = list(network.parameters())
        step = optimiser(weights, settings["learning_rate"])
        count = 0
        while True:
            met = []
            for batch in self.training.shuffled(int(settings["batch_size"]), shuffling):
                odds, gradients = _gradients(network, weights, batch)
                step(gradients)
                met.append((odds, batch.positive, batch.weight))
                count += 1
                if kept is not network:
                    for mean, now in zip(kept.parameters(), weights, strict=True):
                        mean.data.lerp_(now.data, 1 / min(count, self.averaged))
            outputs, checked = [], []
            for inputs, positive, offset, weight in self.validation.in_order():
                outputs.append(outputs_of(kept, inputs))
                checked.append((outputs[-1] + offset, positive, weight))
            yield Epoch(met, checked, to_numpy(torch.cat(outputs)), weights_of(kept))


@dataclass(frozen=True)
class Run:
    """`cost`, `weights` and `outputs` are those after `settings["epochs"]`."""

    settings: Settings
    cost: float
    weights: dict[str, np.ndarray]
    outputs: np.ndarray  # for the validation set
    training_loss: list[float]
    validation_loss: list[float]
    training_accuracy: list[float] = field(default_factory=list)
    validation_accuracy: list[float] = field(default_factory=list)


def _runs(task: Task, settings: Settings) -> Iterator[Run]:
    """The run as it stands after each epoch."""
    with seeded(task.seed):
        network = task.build(settings)
    epochs = task.epochs(settings, network, torch.Generator().manual_seed(task.seed))
    curves: list[list[float]] = [[], [], [], []]
    for number, epoch in enumerate(islice(epochs, int(settings["epochs"])), 1):
        (fit_loss, fit_errors), (loss, errors) = map(_loss_and_error, (epoch.met, epoch.checked))
        for curve, value in zip(curves, (fit_loss, loss, 1 - fit_errors, 1 - errors), strict=True):
            curve.append(value)
        cost = errors if task.by_accuracy else float(np.nan_to_num(loss, nan=np.inf))
        yield Run(settings | {"epochs": number}, cost, epoch.weights, epoch.outputs, *curves)


def weights_of(network: torch.nn.Module) -> dict[str, np.ndarray]:
    return {name: to_numpy(tensor).copy() for name, tensor in network.state_dict().items()}


def _gradients(
    network: torch.nn.Module, weights: Sequence[torch.Tensor], batch: Batch
) -> tuple[torch.Tensor, Sequence[torch.Tensor]]:
    """The log odds and the loss's gradients, which are the same if memory splits the batch."""
    size = len(batch.inputs)

    def slopes(rows: slice) -> tuple[torch.Tensor, Sequence[torch.Tensor]]:
        part = rows.stop - rows.start
        inputs, positive, offset, *weight = (
            placed(each if part == size else each[rows]) for each in batch if each is not None
        )
        odds = network(inputs) + offset
        loss = binary_cross_entropy_with_logits(odds, positive, weight[0] if weight else None)
        share = loss if part == size else loss * (part / size)
        return odds.detach(), torch.autograd.grad(share, weights)

    (odds, gradients), *rest = in_parts(slopes, size)
    for more, others in rest:
        odds = torch.cat([odds, more])
        gradients = list(map(torch.add, gradients, others, strict=True))
    return odds.cpu(), gradients


def _loss_and_error(batches: list[tuple]) -> tuple[float, float]:
    """The log loss and the error rate of batches of log odds, labels and weights."""
    odds, positive, weight = (
        None if parts[0] is None else torch.cat(parts) for parts in zip(*batches, strict=True)
    )
    assert odds is not None
    assert positive is not None
    wrong = ((odds > 0) != (positive > 0.5)).float()
    return (
        binary_cross_entropy_with_logits(odds, positive, weight).item(),
        (wrong if weight is None else wrong * weight).mean().item(),
    )


def train(task: Task, settings: Settings) -> Run:
    with one_thread(), using_device():
        *_, last = _runs(task, settings)
    return last


def train_to_best(task: Task, settings: Settings, rival: float = np.inf) -> Run:
    """The best epoch of a run, which ends once its loss stalls or cannot reach the `rival` loss."""
    best, patience = None, task.patience
    with one_thread(), using_device():
        for done, run in enumerate(_runs(task, settings), 1):
            best = run if best is None or run.cost < best.cost else best
            lowest = np.fmin.accumulate(run.validation_loss)
            if done > patience:
                # Losses fall ever more slowly, so keeping the last epochs' pace is the best case.
                pace = (lowest[-1 - patience] - lowest[-1]) / patience
                if not pace > 0 or lowest[-1] - pace * (settings["epochs"] - done) > rival:
                    break
    assert best
    return best


def tune(task: Task, space: dict[str, Span], fixed: Settings) -> Search[Run]:
    def evaluate(particles: list[Settings], best: Run | None) -> list[Run]:
        rival = min(best.validation_loss) if best else np.inf
        return task.spread(
            partial(train_to_best, task, rival=rival), (fixed | each for each in particles)
        )

    device()  # says where networks run, which the swarm's processes cannot
    return minimise(space, evaluate, task.seed)
