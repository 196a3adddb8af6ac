"""The training of a dense network: by compiled kernels on the CPU, and by torch on a GPU."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch

from ..parallel import in_threads
from .dense import Branch, Layout, Training, centre_copies
from .device import device, to_torch
from .swarm import Settings
from .training import Epoch, Examples, Task, weights_of


@dataclass(frozen=True, kw_only=True)
class DenseTask(Task[Examples]):
    """Both ways start from the same weights, and take the same batches."""

    branches: Callable[[Settings], list[Branch]]  # of the network that `build` gives

    @cached_property
    def _copies(self) -> np.ndarray:
        return centre_copies(self.training.inputs) & centre_copies(self.validation.inputs)

    def spread[T, R](self, work: Callable[[T], R], items: Iterable[T]) -> list[R]:
        """A training is over before a process could start."""
        return in_threads(work, items)

    def epochs(
        self, settings: Settings, network: torch.nn.Module, shuffling: torch.Generator
    ) -> Iterator[Epoch]:
        if device().type != "cpu":
            yield from super().epochs(settings, network, shuffling)
        data, check, size = self.training, self.validation, int(settings["batch_size"])
        layout = Layout(self.branches(settings), self._copies)
        training = Training(layout, weights_of(network), settings["learning_rate"])
        while True:
            order = torch.randperm(len(data.inputs), generator=shuffling).numpy()
            met = training.epoch(data.inputs, data.positive, data.offset, order, size)
            (outputs,) = layout.outputs(training.vector[None], check.inputs)
            yield Epoch(
                [(to_torch(met), to_torch(data.positive), None)],
                [(to_torch(outputs + check.offset), to_torch(check.positive), None)],
                outputs,
                training.weights(),
            )
