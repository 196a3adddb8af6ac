"""Blasts as arrays, and the seven inputs of Hudaverdi, Kulatilake and Kuzu (2011)."""

from dataclasses import dataclass, replace

import numpy as np

RATIOS = {
    "spacing / burden": ("spacing", "burden"),
    "bench height / burden": ("bench height", "burden"),
    "burden / diameter": ("burden", "diameter"),
    "stemming / burden": ("stemming", "burden"),
}
POWDER = "powder factor"
INPUTS = (*RATIOS, POWDER, "block size", "modulus")
NEW_SITE = -1


@dataclass(frozen=True)
class Blasts:
    """Lengths are in metres, the powder factor in kg/m3 and Young's modulus in GPa."""

    names: tuple[str, ...]  # of INPUTS, always with the powder factor
    inputs: np.ndarray  # (blast, name)
    site: np.ndarray  # an index into `sites`, or NEW_SITE
    sites: tuple[str, ...]
    burden: np.ndarray  # NaN where only ratios are known
    x50: np.ndarray  # NaN where not measured

    def __len__(self) -> int:
        return len(self.inputs)

    def __getitem__(self, rows: np.ndarray | slice) -> "Blasts":
        return Blasts(
            self.names,
            self.inputs[rows],
            self.site[rows],
            self.sites,
            self.burden[rows],
            self.x50[rows],
        )

    def input(self, name: str) -> np.ndarray:
        """Ones for an input that is not used, which then drops out of a product."""
        return self.inputs[:, self.names.index(name)] if name in self.names else np.ones(len(self))

    def given(self, name: str, values: np.ndarray | float) -> "Blasts":
        """The same blasts with one input changed."""
        inputs = self.inputs.copy()
        inputs[:, self.names.index(name)] = values
        return replace(self, inputs=inputs)

    def twins(self) -> np.ndarray:
        """For each blast, how many others have the very same inputs."""
        _, group, counts = np.unique(
            self.inputs.round(6), axis=0, return_inverse=True, return_counts=True
        )
        return counts[group] - 1
