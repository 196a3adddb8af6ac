"""A drilling programme for a budget."""

from dataclasses import dataclass
from typing import Any

import geopandas
import numpy as np
import pandas as pd

from ..blockmodel.zones import read_targets
from ..data.axes import axes_or_new
from ..data.layer import Layer
from ..data.samples import Samples
from ..feedback import InputError, check_choice, progress
from ..geostats.simulation import Simulation
from ..io.rasters import RasterInput
from ..io.tables import TableInput
from .design import Designer
from .holes import Holes
from .outlook import KnownOre, Outlook
from .rig import Drift, Rig
from .selection import Brief, Selection
from .site import Site

MOST_BUDGET = 200_000  # m


@dataclass(frozen=True)
class Programme:
    """What `plan_holes` gives.

    Attributes
    ----------
    holes
        A GeoDataFrame of 3D lines, the chosen ones first, with what each may cut. Lengths and
        depths are in metres, and ranges run from the 10th to the 90th percentile.
    curve
        The metres spent and the return, hole by hole, to twice the budget. The return is in metres
        of new ore, or is the share by which the deviation of the tonnes falls.
    """

    holes: geopandas.GeoDataFrame
    curve: pd.DataFrame
    paths: Holes
    outlook: Outlook
    aim: str
    budget: float

    @property
    def chosen(self) -> geopandas.GeoDataFrame:
        return self.holes[self.holes["chosen"]]

    def plot(self, axes: Any = None) -> Any:
        """The return against the metres spent. Returns the axes."""
        axes = axes_or_new(axes)
        is_new = self.aim == "discover"
        spent, returned = (np.r_[0, self.curve[key]] for key in ("spent", "returned"))
        returned, count = returned * (1 if is_new else 100), self.curve["chosen"].sum() + 1
        axes.plot(spent[:count], returned[:count], "o-", markersize=4, label="Chosen")
        axes.plot(spent[count - 1 :], returned[count - 1 :], ".:", color="grey", label="Next best")
        axes.axvline(self.budget, color="grey", linewidth=0.8)
        label = "New ore to expect, m" if is_new else "Fall in the range of tonnes, %"
        axes.locator_params(axis="x", nbins=5)
        axes.set(xlabel="Budget, m", ylabel=label, xlim=(0, None), ylim=(0, None))
        axes.legend()
        return axes


def plan_holes(
    simulation: Simulation,
    cutoff: float,
    budget: float,
    aim: str = "discover",
    rig: Rig = Rig(),  # noqa: B008
    *,
    targets: TableInput | None = None,
    traces: TableInput | None = None,
    topography: RasterInput | None = None,
    pads: TableInput | None = None,
    no_go: TableInput | None = None,
    candidates: TableInput | None = None,
    pierce: TableInput | None = None,
    new_distance: float | None = None,
    domains: Layer | None = None,
) -> Programme:
    """Choose the holes that return the most for a budget in metres.

    Parameters
    ----------
    simulation
        A `Simulation` that was fitted to composites. Ore reaches the `cutoff` over one composite.
    aim
        "discover" seeks the most new ore, and "define" the greatest fall in the range of tonnes.
    targets, no_go
        Polygons or solids that holes must aim at, and polygons where no collar may lie.
    traces, topography
        All old holes as 3D lines, and the ground as a DEM or a mesh.
    pads
        Points, lines or polygons where the rig may stand. Those with elevations may be underground.
    candidates, pierce
        The user's own holes to choose among; or 3D points, each of which gets one hole.
    new_distance
        In metres from known ore, past which ore is new. By default it is about the hole spacing.
    domains
        The blocks' domains, if the samples have any.
    """
    check_choice("aim", aim, ("discover", "define"))
    samples = simulation.samples_
    check_request(samples, cutoff, budget)
    if candidates is not None and (pierce is not None or pads is not None):
        raise InputError("Candidates have their own collars. Leave out the pads and the points.")
    site = Site.read(samples, traces, topography, no_go)
    metre, drift = site.metre, Drift.of(site.old, site.metre) if rig.drift else Drift()
    usual = KnownOre.usual_distance(simulation.model_.pattern, metre)
    known = KnownOre(samples.xyz[samples.values >= cutoff], (new_distance or 0) * metre or usual)
    outlook = Outlook(simulation, cutoff, known, site, domains)
    zones = None if targets is None else read_targets(targets, outlook.grid)
    if targets is not None and not zones:
        raise InputError("The layer of targets is empty, so no hole can aim at one. Leave it out.")

    brief = Brief(outlook, aim, budget * metre, rig, zones)
    if candidates is not None:
        selection = Selection(brief, site.read_candidates(candidates, drift), "own")
    else:
        stands = None if pads is None else site.read_pads(pads)
        designer = Designer(outlook, brief.worth, rig, drift, stands, brief.budget)
        if pierce is not None:
            holes = designer.piercing(*site.read_aims(pierce))
            selection = Selection(brief, holes, "piercing", pads is not None)
        else:
            count = int(np.clip(budget / 5, 1000, 5000)) // (1 if aim == "discover" else 2)
            holes, counted = designer.candidates(count)
            selection = Selection(brief, holes, "designed", pads is not None, counted)
    progress(0.5)
    table, paths = selection.described()
    frame = geopandas.GeoDataFrame(table, geometry=paths.lines(), crs=site.crs)
    return Programme(frame, selection.curve(), paths, outlook, aim, budget)


def check_request(samples: Samples, cutoff: float, budget: float) -> None:
    """What can be refused before a simulation is fitted."""
    if samples.holes is None or not samples.is_3d:
        raise InputError(
            f"The samples of {samples.name} need elevations and hole ids. Give composites."
        )
    if not samples.values.min() < cutoff <= samples.values.max():
        raise InputError(
            f"{'No' if cutoff > samples.values.max() else 'Every'} sample of {samples.name} "
            f"reaches the cut-off of {cutoff:g}. Check its unit."
        )
    if not 0 < budget <= MOST_BUDGET:
        raise InputError(
            f"The budget must be over 0 and at most {MOST_BUDGET:,} m, not {budget:g}."
        )
