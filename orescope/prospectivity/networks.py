"""The two networks. Each takes (rows, points, channels) and gives log odds."""

from dataclasses import dataclass
from functools import partial, reduce
from typing import Self

import numpy as np
import torch
from torch import nn

from ..learning import dense
from ..learning.densetask import DenseTask
from ..learning.device import one_thread, outputs_of, placed, seeded, to_numpy
from ..learning.swarm import Settings
from ..learning.training import Examples, train
from .patchnet import branches

PATIENCE = 4  # epochs: the loss on a few holes rises and falls by chance for that long


class PatchNet(nn.Module):
    """The network of `patchnet.branches`. Its output starts at zero, as it is a correction."""

    def __init__(self, points: int, channels: int, settings: Settings) -> None:
        super().__init__()
        self.stacks = []
        for number, (taps, layers) in enumerate(branches(points, settings)):
            self.register_buffer(f"taps{number}", torch.as_tensor(taps.ravel()), persistent=False)
            # On patches this small, a matrix product is several times faster than nn.Conv3d.
            sizes = [taps.shape[1] * channels, *layers.values()]
            stack = list(map(nn.Linear, sizes[:-1], sizes[1:], strict=True))
            for weight in stack[-1].parameters():
                nn.init.zeros_(weight)
            for name, layer in zip(layers, stack, strict=True):
                if not hasattr(self, group := name.partition(".")[0]):
                    self.add_module(group, nn.Module())
                self.set_submodule(name, layer)
            self.stacks.append((len(taps), stack))

    def forward(self, patches: torch.Tensor) -> torch.Tensor:
        odds = []
        for (places, (*layers, last)), taps in zip(
            self.stacks, self.buffers(recurse=False), strict=True
        ):
            read = patches if places == 1 else patches.index_select(1, taps)
            hidden = read.reshape(len(patches) * places, -1)
            for layer in layers:
                hidden = layer(hidden).relu_()
            odds.append(last(hidden).view(-1, places).mean(1))
        return reduce(torch.add, odds)


class PaperNet(nn.Module):
    """Luo and others: 4 convolutions and 2 poolings along a block's attributes, and 2 outputs."""

    def __init__(self, points: int, channels: int, settings: Settings) -> None:
        super().__init__()
        layers: list[nn.Module] = []
        for before, after in ((1, 16), (16, 32)):
            layers += [nn.Conv1d(before, after, 3, padding=1), nn.ReLU()]
            layers += [
                nn.Conv1d(after, after, 3, padding=1),
                nn.ReLU(),
                nn.MaxPool1d(2, ceil_mode=True),
            ]
        self.layers = nn.Sequential(*layers, nn.Flatten(), nn.Linear(32 * -(-channels // 4), 2))

    def forward(self, patches: torch.Tensor) -> torch.Tensor:
        barren, ore = self.layers(patches[:, :1]).unbind(1)
        return ore - barren  # the log odds of their softmax


NETWORKS = {"pso_cnn": PatchNet, "paper": PaperNet}


class Committee:
    """The outputs of trained networks, as (networks, rows)."""

    def __init__(
        self,
        method: str,
        points: int,
        channels: int,
        settings: Settings,
        members: list[dict[str, np.ndarray]],
    ) -> None:
        with seeded(0):
            self.networks = [NETWORKS[method](points, channels, settings) for _ in members]
        for network, weights in zip(self.networks, members, strict=True):
            network.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})
        self.networks = list(map(placed, self.networks))

    def __call__(self, patches: np.ndarray) -> np.ndarray:
        with one_thread(), torch.inference_mode():
            parts = torch.from_numpy(np.ascontiguousarray(patches)).split(2048)  # fits the cache
            outputs = [
                torch.stack([outputs_of(each, part) for each in self.networks]) for part in parts
            ]
            return to_numpy(torch.cat(outputs, 1))


@dataclass
class Correction:
    """One `PatchNet`, for `cross_validate`."""

    settings: Settings
    seed: int

    title = "Correction"

    def task(self, training: Examples, validation: Examples) -> DenseTask:
        seed = self.seed + len(training.inputs)  # so that folds start from different weights
        _, points, channels = training.inputs.shape
        build = partial(PatchNet, points, channels)
        return DenseTask(
            build, training, validation, seed, patience=PATIENCE, branches=partial(branches, points)
        )

    def fit(self, data: Examples) -> Self:
        self.network_ = train(self.task(data, data[np.arange(1)]), self.settings).weights
        return self

    def predict_rows(self, data: Examples) -> np.ndarray:
        shape = branches(data.inputs.shape[1], self.settings)
        return data.offset + dense.outputs(shape, [self.network_], data.inputs)[0]
