"""The results for planned blasts: sizes, ranges, marks, and the powder factor for a target."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..feedback import log, some
from .calibration import KuzRamModel
from .curves import RosinRammler
from .forecast import Forecast, Sieving, check_size
from .headings import QUANTITIES
from .planned import PlannedBlasts


@dataclass(frozen=True)
class Prediction:
    planned: PlannedBlasts
    sieving: Sieving
    forecast: Forecast
    results: pd.DataFrame  # of the sound rows

    @classmethod
    def of(cls, planned: PlannedBlasts, sieving: Sieving, target_x50: float | None) -> Prediction:
        check_size("target", target_x50, QUANTITIES["x50"].most)
        model, blasts, is_marked = planned.model, planned.blasts, planned.reasons != ""
        forecast = model.forecast(blasts, model.size(blasts), is_marked, sieving)
        curve, uniformity = forecast.curve, forecast.rosin_rammler.uniformity
        sites = np.array([*(name or "training site" for name in model.site_names), "new site"])
        results = pd.DataFrame(
            _with_range("x50", np.asarray(curve.x50), forecast.spread(0.5))
            | {"unfamiliar": is_marked, "reason": planned.reasons}
            | {"taken_as": sites.astype(object)[blasts.sites]}
            | _with_range("p80", curve.size(0.8), forecast.spread(0.8))
            | {"p20": curve.size(0.2), "uniformity": uniformity}
            | {"oversize_pct": 100 * (1 - curve.passing(sieving.oversize))}
            # Whichever curve was chosen, as Rosin-Rammler is known to miss fines.
            | {"fines_pct": 100 * forecast.swebrec.passing(sieving.fines)}
        )
        if isinstance(model, KuzRamModel):
            results["rock_factor"] = model.rock_factors(blasts)
        if target_x50:
            size = RosinRammler(target_x50, uniformity).size(model.share)
            results["target_pf"], results["target_note"] = _powder(planned, size, target_x50)
        return cls(planned, sieving, forecast, results)

    def table(self) -> pd.DataFrame:
        """A row for each of the table's, faulty or not."""
        planned, sieving = self.planned, self.sieving
        log.info(
            "Predicted sizes, in metres, for %s blast(s). Oversize is over %g m, and fines are "
            "under %g m.",
            *(f"{len(planned.blasts):,}", sieving.oversize, sieving.fines),
        )
        if planned.lacking_ratios and not sieving.uniformity:
            log.warning("The uniformity takes a usual %s.", some(planned.lacking_ratios))
        if (is_marked := planned.reasons != "").any():
            rows = planned.rows[is_marked]
            log.warning(
                "%s blast(s) are marked as unfamiliar, so even their wider range may not hold: "
                "row(s) %s. In row %s, %s. The column 'reason' has the rest.",
                *(f"{len(rows):,}", some(rows), rows[0], planned.reasons[is_marked][0]),
            )
        return planned.with_results(self.results, "unfamiliar", "reason")


def _with_range(name: str, size: np.ndarray, spread: np.ndarray) -> dict[str, np.ndarray]:
    return {name: size, f"{name}_low": size / spread, f"{name}_high": size * spread}


def _powder(planned: PlannedBlasts, size: np.ndarray, x50: float) -> tuple[np.ndarray, list[str]]:
    """In the unit of the table's own powder factor. `size` is the model's own, at that `x50`."""
    model, blasts = planned.model, planned.blasts
    unit = planned.records.powder_unit[planned.records.is_sound]
    powder, (least, most) = model.powder_for(blasts, size), model.powder_span(blasts)
    faults = replace(planned.pattern, powder=powder).overfilled()
    notes = [
        f"no powder factor within the data ({low:.3g} to {high:.3g}) reaches {x50:g} m"
        if np.isnan(found)
        else f"would reach {x50:g} m, but {fault}"
        if fault
        else f"even the least powder factor within the data reaches {x50:g} m"
        if found == low
        else f"reaches {x50:g} m"
        for found, low, high, fault in zip(
            powder / unit, least / unit, most / unit, faults, strict=True
        )
    ]
    if missed := np.isnan(powder).sum():
        log.warning("For %d blast(s), no powder factor within the data reaches %g m.", missed, x50)
    return powder / unit, notes
