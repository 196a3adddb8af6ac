"""The swarm against 25 plain DataLoader trainings of the same network over the same space."""

import argparse
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from _example import composites
from _timing import heading, row, timed
from sklearn.metrics import roc_auc_score
from torch.utils.data import DataLoader, TensorDataset

from orescope import Evidence, HoleKFold
from orescope.jobs import krige
from orescope.learning.swarm import Settings, minimise
from orescope.learning.training import Run, Task, train, tune
from orescope.prospectivity.baseline import reached, start
from orescope.prospectivity.fitting import BLOCK_SPACE, corrections
from orescope.prospectivity.networks import Correction

ELEMENTS = ["Cu_pct", "Au_ppm", "Ag_ppm", "Mo_ppm", "Pb_ppm", "Zn_ppm"]
DESIGN_SEEDS = 200  # those below this were in view when the swarm was designed
DIGITS = 1, 2, 1, 4, 4, 4, 4


def inner_tasks(folder: Path, seed: int) -> list[Task]:
    """For 8,500 composites of six elements. Training gives the first to its swarm."""
    samples = composites(folder, 2, seed=seed)
    blocks = krige.run(samples, ELEMENTS, folder, block_size=20).values["LAYERS"]
    evidence = Evidence(blocks, samples, "Cu_pct", 0.3, seed=seed)
    split = evidence.split(HoleKFold(seed=seed))
    rows = evidence.subset(split, None, split.training(None)).rows(evidence.reach)
    base = start(layers := evidence.read_by(evidence.reach), rows, evidence.anchor)
    examples, _, inner = corrections(base, *reached(base, layers, rows), seed)
    return [Correction({}, seed).task(*inner.partition(examples, fold)) for fold in inner]


def plain_training(task: Task, settings: Settings) -> Run:
    torch.manual_seed(task.seed)
    network, loss = task.build(settings), torch.nn.BCEWithLogitsLoss()
    adam = torch.optim.Adam(network.parameters(), settings["learning_rate"])
    loader = DataLoader(
        TensorDataset(*task.training.tensors()), int(settings["batch_size"]), shuffle=True
    )
    for _ in range(int(settings["epochs"])):
        for inputs, positive, offset in loader:
            adam.zero_grad()
            loss(network(inputs) + offset, positive).backward()
            adam.step()
    inputs, positive, offset = task.validation.tensors()
    with torch.no_grad():
        outputs = network(inputs)
    return Run(settings, loss(outputs + offset, positive).item(), {}, outputs.numpy(), [], [])


def plain_swarm(task: Task) -> Run:
    return minimise(
        BLOCK_SPACE, lambda flock, _: [plain_training(task, each) for each in flock], task.seed
    ).best


def auc(task: Task, pick: Run) -> float:
    """On the validation set. A graded label is 0.5 at the cut-off."""
    return roc_auc_score(task.validation.positive >= 0.5, task.validation.offset + pick.outputs)


def auc_elsewhere(tasks: tuple[Task, ...], pick: Run) -> float:
    """Of the pick's settings, trained again and scored on the holes that did not choose them."""
    return float(np.mean([auc(task, train(task, pick.settings)) for task in tasks]))


def compare(task: Task, *others: Task) -> list[float]:
    brief = {name: span.low for name, span in BLOCK_SPACE.items()} | {"epochs": 1}
    for training in (plain_training, train):  # so that neither is timed while it loads its code
        training(replace(task), brief)
    plain, theirs = timed(lambda: plain_swarm(task))
    fast, ours = timed(lambda: tune(task, BLOCK_SPACE, {}).best)
    aucs = [auc(task, theirs), auc(task, ours)]
    aucs += [auc_elsewhere(others, pick) for pick in (theirs, ours)]
    return [plain, fast, plain / fast, *aucs]


def show(title: object, figures: list[float]) -> None:
    row(title, *(f"{each:.{digits}f}" for each, digits in zip(figures, DIGITS, strict=True)))


if __name__ == "__main__":
    fresh = np.random.default_rng().integers(DESIGN_SEEDS, 10**6, 8).tolist()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seeds", type=int, nargs="*", default=fresh, help="else eight are drawn")
    columns = "Plain, s", "Orescope, s", "Ratio", "Plain's AUC", "Ours", "On other holes", "Ours"
    seeds, results = parser.parse_args().seeds, []
    heading("Swarm", "Seed", *columns)
    for seed in seeds:
        with tempfile.TemporaryDirectory() as folder:
            results.append(compare(*inner_tasks(Path(folder), seed)))
        show(seed, results[-1])
    show("Mean", np.mean(results, axis=0).tolist())
