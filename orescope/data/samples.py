"""Point samples of one variable, and the holes that they come from."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
import scipy
from pyproj import CRS

from .columns import Columns
from .remembered import remembered

SAME_PLACE = 1e-3  # samples this close are one
TWIN_DISTANCE, TWIN_LENGTH = 0.12, 0.6  # of that to the third nearest hole, and of the hole


UNRECORDED = {"unrecorded": True}  # no part of a layer's provenance


@dataclass(frozen=True, repr=False)
class Samples(Columns):
    """Values at points. Make them with `Samples.from_frame`.

    Attributes
    ----------
    xyz
        The easting, northing and elevation of each sample, in map units. On a map, elevation is 0.
    values
        Grades in the unit of their column, or the names of classes.
    holes, depths
        The name of each sample's hole, and its distance along that hole in map units.
    domains
        The code of each sample's domain, or NaN for none.
    """

    xyz: np.ndarray
    values: np.ndarray
    holes: np.ndarray | None = None
    domains: np.ndarray | None = None
    depths: np.ndarray | None = field(default=None, metadata=UNRECORDED)
    name: str = field(default="estimate", metadata=UNRECORDED)
    crs: CRS | None = field(default=None, metadata=UNRECORDED)

    @classmethod
    def from_frame(
        cls, frame: pd.DataFrame, column: str, hole: str | None = None, as_map: bool = False
    ) -> Samples:
        """The rows that have a position and a value; the log names any that are left out.

        Parameters
        ----------
        frame
            A GeoDataFrame of points, such as composites, or a DataFrame with coordinate columns.
            Its CRS must be in metres or feet.
        column
            The grade or another measurement, or a column of class names.
        hole
            The column of hole ids, if its name is not a usual one.
        as_map
            Ignore elevations.
        """
        from .assays import is_measured
        from .points import points_of
        from .table import Table

        points = points_of(table := Table.from_frame(frame, "the samples"), hole, as_map)
        if is_measured(table, column := table.column(column)):
            return points.samples(column)
        labels = table.labels(column).astype(str)
        return replace(points.all_rows(), values=labels, name=column)[
            points.placed & (labels != "")
        ]

    def __len__(self) -> int:
        return len(self.xyz)

    def __repr__(self) -> str:
        holes = "" if self.holes is None else f" in {len(np.unique(self.holes)):,} holes"
        return f"<{len(self):,} samples of {self.name}{holes}>"

    def digests(self) -> np.ndarray:
        """A hash for each hole, which identifies it without giving its name or place."""
        if self.holes is None:
            keys = pd.DataFrame(self.xyz.round(1))
        else:  # two projects may both have a DH001
            names, hole = np.unique(self.holes, return_inverse=True)
            keys = pd.DataFrame(middles(self.xyz[:, :2], hole) // 2000).assign(
                name=names.astype(str)
            )
        return np.unique(pd.util.hash_pandas_object(keys, index=False).to_numpy() >> np.uint64(16))

    @property
    def truth(self) -> np.ndarray:
        return self.values

    @property
    def is_3d(self) -> bool:
        return bool(np.ptp(self.xyz[:, 2]) > 0)


def hole_tree(xyz: np.ndarray) -> scipy.spatial.KDTree:
    """For asking, from blocks, about points along holes. SciPy's usual tree is slower at that."""
    return scipy.spatial.KDTree(xyz, 32, compact_nodes=False, balanced_tree=False)


def components(count: int, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    links = scipy.sparse.coo_array(
        (np.ones(len(first), bool), (first, second)), shape=(count, count)
    )
    return scipy.sparse.csgraph.connected_components(links, directed=False)[1]


@remembered
def places(xyz: np.ndarray) -> np.ndarray:
    """A number for each point, shared by points that coincide."""
    # Exact repeats go first: their pairs would grow as the square of their number.
    packed = np.ascontiguousarray(xyz + 0.0).view("V24").ravel()
    _, first, repeat = np.unique(packed, return_index=True, return_inverse=True)
    order = np.argsort(first)
    pairs = scipy.spatial.KDTree(xyz[first[order]], balanced_tree=False).query_pairs(
        SAME_PLACE, output_type="ndarray"
    )
    return components(len(first), pairs[:, 0], pairs[:, 1])[np.argsort(order)[repeat]]


def families(place: np.ndarray, holes: np.ndarray | None) -> np.ndarray:
    """A number for each sample's hole; a sample with no hole is its own.

    Holes that share a sample's place, as a wedge and its parent do, are one: leaving out either
    alone would leave its grades in.
    """
    if holes is None:
        return place
    hole, names = pd.factorize(holes, sort=True, use_na_sentinel=False)
    return components(len(names) + place.max() + 1, hole, len(names) + place)[hole]


def middles(xyz: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    """The mean of the rows that share each number."""
    return (
        np.column_stack([np.bincount(numbers, axis) for axis in xyz.T])
        / np.bincount(numbers)[:, None]
    )


def twinned(samples: Samples) -> np.ndarray:
    """As `families`, and a hole drilled beside another to check it is one with that hole.

    Twins are each other's nearest hole along most of their length, and far nearer than is usual
    for a third hole.
    """
    return _twinned(samples.xyz, families(places(samples.xyz), samples.holes))


@remembered
def _twinned(xyz: np.ndarray, family: np.ndarray) -> np.ndarray:
    count = family.max() + 1
    if count < 4:
        return family
    asked = _evenly(family, 20 * count)
    pool = _evenly(family, max(20 * count, 50_000))
    tree = scipy.spatial.KDTree(xyz[pool], balanced_tree=False)
    apart, found = tree.query(xyz[asked], min(len(pool), 12))
    is_other = (others := family[pool][found]) != family[asked, None]
    nearest = np.arange(len(asked)), is_other.argmax(axis=1)
    centres = middles(xyz, family)
    third = np.median(scipy.spatial.KDTree(centres).query(centres, [4])[0])
    is_close = is_other.any(axis=1) & (apart[nearest] < TWIN_DISTANCE * third)
    pairs, lengths = np.unique(
        np.c_[family[asked], others[nearest]][is_close], axis=0, return_counts=True
    )
    own, other = pairs[lengths > TWIN_LENGTH * np.bincount(family[asked])[pairs[:, 0]]].T
    is_mutual = np.isin(own * count + other, other * count + own)
    return components(count, own[is_mutual], other[is_mutual])[family]


def _evenly(family: np.ndarray, most: int) -> np.ndarray:
    """Rows at even steps along the holes."""
    return np.argsort(family, kind="stable")[:: -(-len(family) // most)]


def hole_spacing(samples: Samples) -> float:
    """The median distance from a sample to the nearest other hole, twins apart; 0 with one hole."""
    return float(np.median(hole_distances(replace(samples, holes=twinned(samples)))))


def hole_distances(samples: Samples) -> np.ndarray:
    """From each of a draw of samples to the nearest other hole."""
    return _distances(samples.xyz, families(places(samples.xyz), samples.holes))


@remembered
def _distances(xyz: np.ndarray, family: np.ndarray) -> np.ndarray:
    if not family.max():
        return np.zeros(1)
    asked = np.random.default_rng(0).permutation(len(xyz))[:2000]
    pool = np.random.default_rng(1).permutation(len(xyz))[:200_000]
    nearest = np.full(len(asked), np.inf)
    # Any two holes differ in some bit of their numbers, so a few trees cover every pair.
    for bit in range(int(family.max()).bit_length()):
        side = family >> bit & 1
        for own in (0, 1):
            tree = scipy.spatial.KDTree(xyz[pool[side[pool] != own]], balanced_tree=False)
            here = side[asked] == own
            nearest[here] = np.minimum(nearest[here], tree.query(xyz[asked[here]])[0])
    return nearest
