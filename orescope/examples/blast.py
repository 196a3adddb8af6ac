"""Made-up blasts at five quarries, from Kuznetsov's equation with scatter, and a bench plan."""

from pathlib import Path

import numpy as np
import pandas as pd
import shapely

from ..blast.curves import RosinRammler
from ..blast.kuzram import cunningham, kuznetsov
from ..io.tables import write_layer
from ..toolbox.results import Result, Shown
from .drillholes import EXAMPLE_CRS

PIT = np.array([640_000.0, 3_247_000.0])
BENCHES, ALONG = 3, 4
# Hole diameter in mm, bench height and block size in m, modulus in GPa, and a rock factor.
SITES = {
    "North pit": (165, 12, 1.1, 48, 6.6),
    "South pit": (140, 10, 0.7, 31, 6.0),
    "East cut": (115, 10, 0.5, 18, 3.9),
    "Ridge quarry": (102, 9, 1.4, 55, 8.4),
    "Lime quarry": (89, 8, 0.8, 24, 4.6),
}
EXPLOSIVE_DENSITY = 850  # kg/m3, of ANFO
SCATTER = 0.09
UNIFORMITY = 1.1  # times Cunningham's


def write(folder: Path, seed: int) -> Result:
    random = np.random.default_rng(seed)
    past, planned = folder / "blasts.csv", folder / "planned_blasts.gpkg"
    past_blasts(16, random).to_csv(past, index=False)

    plan = designs("North pit", BENCHES * ALONG, random, vary=0.6)
    plan.loc[3, ["burden_m", "spacing_m"]] = 7.0, 9.0  # a pattern wider than any yet fired
    plan.loc[8, "modulus_GPa"] = 85  # a dyke
    bench, place = np.divmod(np.arange(len(plan)), ALONG)
    plan.insert(0, "blast", [f"{1240 + 12 * b}-{p + 1}" for b, p in zip(bench, place, strict=True)])
    outlines = np.array([_panel(*each) for each in zip(bench, place, strict=True)])
    write_layer(planned, charged(plan), outlines, "Polygon", EXAMPLE_CRS)
    return Result(
        [
            Shown(past, "Past blasts", ""),
            Shown(planned, "Planned blasts", options={"label": "blast"}),
        ],
        {"BLASTS": past, "PLANNED_BLASTS": planned},
    )


def _panel(bench: int, place: int) -> shapely.Polygon:
    """A stretch of one bench in the pit's north wall."""
    angles = np.radians(150 - 30 * place - np.linspace(0.5, 29.5, 9))
    arc = np.c_[1.3 * np.cos(angles), np.sin(angles)]
    toe = 120 + 40 * bench
    return shapely.Polygon(PIT + np.r_[toe * arc, (toe + 30) * arc[::-1]])


def designs(site: str, count: int, random: np.random.Generator, vary: float = 1) -> pd.DataFrame:
    diameter, height, block_size, modulus, _ = SITES[site]

    def about(usual: np.ndarray | float, share: float, digits: int = 1) -> np.ndarray:
        return np.round(usual * (1 + vary * random.uniform(-share, share, count)), digits)

    burden = about(0.027 * diameter, 0.16)
    return charged(
        pd.DataFrame(
            {
                "site": site,
                "burden_m": burden,
                "spacing_m": about(1.2 * burden, 0.12),
                "bench_height_m": about(height, 0.1),
                "diameter_mm": diameter,
                "stemming_m": about(0.85 * burden, 0.2),
                "block_size_m": about(block_size, 0.35, 2),
                "modulus_GPa": about(modulus, 0.06, 0),
            }
        )
    )


def charged(blasts: pd.DataFrame) -> pd.DataFrame:
    """With the powder factor of holes that are filled up to their stemming."""
    column = blasts["bench_height_m"] - blasts["stemming_m"] + 0.3 * blasts["burden_m"]
    charge = EXPLOSIVE_DENSITY * np.pi * (blasts["diameter_mm"] / 2000) ** 2 * column
    return blasts.assign(powder_factor_kg_m3=(charge / _volume(blasts)).round(2))


def true_x50(blasts: pd.DataFrame) -> np.ndarray:
    *_, block_size, _, rock_factor = np.array([SITES[site] for site in blasts["site"]]).T
    rock = rock_factor * (blasts["block_size_m"].to_numpy() / block_size) ** 0.3
    powder = blasts["powder_factor_kg_m3"].to_numpy()
    return np.asarray(kuznetsov(rock, powder, powder * _volume(blasts)))


def fired(blasts: pd.DataFrame, random: np.random.Generator, times: int = 1) -> RosinRammler:
    """The muck piles, as (time, blast)."""
    burden, shape = blasts["burden_m"].to_numpy(), (times, len(blasts))
    x50 = true_x50(blasts) * random.lognormal(0, SCATTER, shape)
    uniformity = UNIFORMITY * cunningham(
        blasts["spacing_m"].to_numpy() / burden,
        1000 * burden / blasts["diameter_mm"].to_numpy(),
        1 - (blasts["stemming_m"] / blasts["bench_height_m"]).to_numpy(),
    )
    return RosinRammler(x50, uniformity * random.spawn(1)[0].lognormal(0, SCATTER, shape))


def past_blasts(each: int, random: np.random.Generator) -> pd.DataFrame:
    blasts = pd.concat([designs(site, each, random) for site in SITES], ignore_index=True)
    blasts.insert(0, "blast", [f"B{number + 1:03}" for number in blasts.index])
    piles = fired(blasts, random)
    return blasts.assign(x50_m=piles.size(0.5)[0].round(3), p80_m=piles.size(0.8)[0].round(3))


def _volume(blasts: pd.DataFrame) -> np.ndarray:
    return blasts[["burden_m", "spacing_m", "bench_height_m"]].to_numpy().prod(axis=1)
