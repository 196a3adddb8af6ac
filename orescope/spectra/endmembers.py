"""The pure materials that spectra are unmixed into, and the choice of how they mix."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from ..data.bands import Bands
from ..data.spectra import Spectra
from ..feedback import InputError, check_choice, log, some
from .labelling import usual_bands
from .library import DARKEST
from .resampling import common, on_bands, resampling
from .unmixing import Mixing, misfit, unmixed

MIXINGS = "auto", "intimate", "areal"
MOST_MEMBERS = 20
SAME = 0.002  # the misfit under which one end member is only a mixture of the others


@dataclass(frozen=True)
class EndMembers:
    names: list[str]
    bands: Bands
    reflectance: np.ndarray  # (member, band)

    @classmethod
    def of(cls, spectra: Spectra, name_field: str | None = None) -> Self:
        """Spectra that share a name are averaged, and those with none are left out."""
        table = spectra.table
        column = table.column(name_field or "name")
        names = table.labels(column)
        count = len(set(names) - {""})
        if not 2 <= count <= MOST_MEMBERS or not spectra.batches:
            raise InputError(
                f"'{table.name}' has {count} different '{column}', and 2 to {MOST_MEMBERS} end "
                "members are needed. Keep their spectra only, or choose the field that names them."
            )
        bands = usual_bands(spectra.batches).working()
        values = pd.DataFrame(on_bands(spectra.batches, bands, len(table)))[names != ""]
        means = values.groupby(names[names != ""], sort=False).mean()
        if (is_empty := means.isna().all(axis=1)).any():
            raise InputError(f"In '{table.name}', {some(means.index[is_empty])} has no spectrum.")
        whole = means.notna().all().to_numpy()
        return cls(list(means.index), bands[whole], means.to_numpy()[:, whole].clip(DARKEST / 10))

    def on(self, sensor: Bands) -> EndMembers:
        """On the bands that they share with a sensor."""
        bands = common(self.bands, sensor)
        if len(bands) <= len(self.names):
            raise InputError(
                f"The end members have {self.bands} and the spectra have {sensor}. They share "
                f"{bands}, and more than {len(self.names)} are needed. Use fewer end members, or "
                "measure them with this sensor."
            )
        weights = resampling(self.bands, bands)[0]
        return replace(self, bands=bands, reflectance=self.reflectance @ weights)

    def mixing_of(self, sample: np.ndarray, asked: str, is_image: bool) -> Mixing:
        """Samples of rock are usually intimate mixtures, and pixels areal ones in some shade.

        Anything else must fit a sample of the spectra clearly better.
        """
        check_choice("mixing", asked, MIXINGS)
        sample = sample[:: len(sample) // 500 + 1]
        kinds = [not is_image, is_image] if asked == "auto" else [asked == "intimate"]
        misfits, scores = {}, {}
        for has_shade in {is_image, True}:
            for is_intimate in kinds:
                mixing = Mixing(is_intimate, has_shade)
                each = misfit(sample, unmixed(self.reflectance, sample, mixing)[1])
                misfits[mixing] = float(each.clip(1e-4, 2 * np.quantile(each, 0.75) + 1e-4).mean())
                handicap = (1 if is_intimate == kinds[0] else 1.2) * (1 + (has_shade != is_image))
                scores[mixing] = handicap * misfits[mixing]
        best = min(scores, key=scores.__getitem__)
        listed = "; ".join(f"{mixing}: {each:.1%}" for mixing, each in misfits.items())
        log.info("The mixing is taken as %s. The usual misfits are %s.", best, listed)
        self._check_apart(best, _unexplained(sample, unmixed(self.reflectance, sample, best)[1]))
        return best

    def _check_apart(self, mixing: Mixing, usual: float) -> None:
        for place, name in enumerate(self.names):
            own, others = self.reflectance[[place]], np.delete(self.reflectance, place, axis=0)
            apart = misfit(own, unmixed(others, own, mixing)[1])[0]
            if apart < SAME:
                raise InputError(
                    f"On {self.bands}, '{name}' is the same as a mixture of the other end members, "
                    "so their fractions cannot be told. Leave one of them out."
                )
            if apart < usual:
                raise InputError(
                    f"'{name}' differs from a mixture of the other end members by {apart:.1%}, and "
                    f"even the best fits miss by {usual:.1%}, so their fractions cannot be told. "
                    "Give it the name of the one that it resembles, or add a missing end member."
                )


def _unexplained(sample: np.ndarray, fitted: np.ndarray) -> float:
    """The misfit of the best quarter, without noise, which drops out of neighbours' products."""
    left = (sample - fitted) / sample.mean(axis=1, keepdims=True).clip(1e-4)
    return float(np.sqrt(np.quantile((left[:, 1:] * left[:, :-1]).mean(axis=1), 0.25).clip(0)))
