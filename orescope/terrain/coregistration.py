"""Align two DEMs on the ground that did not change.

A DEM that is moved sideways differs from the other by the move times the slope (Nuth and Kaab,
2011). So the differences are regressed on the slopes, again and again, with weights that shut out
changed ground. A turn is a move that grows from the middle outwards. A tilt, and the dome that
photogrammetry leaves where it lacks control points, are a surface to take away.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import product

import numpy as np

from ..data.units import FOOT
from ..feedback import InputError
from .noise import densest, deviation
from .overlap import Overlap

POINTS, TRIAL_POINTS = 40_000, 4_000  # of the lattice on which the fit is made
FEWEST_POINTS = 100
SPANS = 1, 2, 4, 8, 16  # cells to each side, over which a slope is taken
ALIKE = 0.5  # the least correlation of the two DEMs' slopes, for a shift to be measurable
TUKEY = 4.0  # deviations, at which a difference has no more weight
CLEAR = 3.0  # standard errors, for a shift to be applied
CLEAR_TURN, LEAST_TURN = 5.0, 0.05  # standard errors, and cells at the corners, for a turn
LEVEL, TILT, DOME = 1, 3, 6  # how many of `powers` each surface has
# A surface is applied if it leaves under this share of the scatter of cells, or of that of tiles.
CELL_GAIN, TILE_GAIN = 0.75, 0.35
TILES = 6  # along each side of the ground
MOST_LEVERAGE = 12.0  # times the doubt about a surface anywhere, over that on the ground it fits


@dataclass(frozen=True)
class Alignment:
    """How the later DEM lies against the earlier one."""

    shift: np.ndarray = field(default_factory=lambda: np.zeros(2))  # rows and columns
    surface: np.ndarray = field(default_factory=lambda: np.zeros(LEVEL))  # m of each of `powers`
    axes: np.ndarray = field(default_factory=lambda: np.zeros((2, 0)))  # of measurable shifts
    turn: float = 0.0  # radians

    def raised(self, height: float) -> Alignment:
        return replace(self, surface=np.r_[self.surface[0] + height, self.surface[1:]])

    def with_surface(self, count: int) -> Alignment:
        return replace(self, surface=np.pad(self.surface, (0, count - len(self.surface))))

    def in_metres(self, overlap: Overlap) -> np.ndarray:
        """East, north and up, at the middle of the grid."""
        east, north, _ = self.shift @ overlap.grid.axes[1:] * overlap.metres
        return np.array([east, north, self.surface[0]]) + 0.0

    def height(self, rows: np.ndarray, columns: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
        terms = powers(rows[:, None], columns, shape, len(self.surface))
        return np.asarray(
            sum(map(np.multiply, self.surface.astype(np.float32), terms, strict=True))
        )


def powers(
    rows: np.ndarray, columns: np.ndarray, shape: tuple[int, ...], count: int = DOME
) -> list[np.ndarray]:
    """The first terms of a quadratic surface, on a grid that runs from -1 to 1 both ways."""
    down, across = (
        ((2 * index + 1) / side - 1).astype(np.float32)
        for index, side in zip((rows, columns), shape, strict=True)
    )
    level = [np.ones_like(down), down, across]
    return level[:count] if count <= TILT else [*level, down**2, across**2, down * across]


@dataclass(frozen=True)
class Lattice:
    """The cells on which the fit is made: those that are `used`, where rows and columns cross."""

    overlap: Overlap
    rows: np.ndarray
    columns: np.ndarray
    used: np.ndarray

    @classmethod
    def over(cls, overlap: Overlap, usable: np.ndarray, block: int) -> Lattice:
        """Spread over the `usable` ground, which is a mask of blocks of `block` cells a side."""
        rows, columns = (np.flatnonzero(np.repeat(usable.any(axis), block)) for axis in (1, 0))
        cells = max(usable.sum() * block**2, len(rows) * len(columns) / 20)
        step = round(np.sqrt(cells / POINTS)) or 1
        rows, columns = rows[::step], columns[::step]
        used = usable[np.ix_(rows // block, columns // block)]
        used &= ~np.isnan(overlap.before.at(rows, columns))
        if used.sum() < FEWEST_POINTS:
            raise InputError(
                f"Only {used.sum()} cells of stable ground lie on both DEMs, and "
                f"{FEWEST_POINTS} are needed. Check that they overlap, and give more stable ground."
            )
        # Lakes are stored dead flat. They would pass for the best ground, at any water level.
        is_flat = (cls(overlap, rows, columns, used)._slopes(None, 1) == 0).all(axis=1)
        if is_flat.mean() < 0.5:
            used[used.copy()] = ~is_flat
        return cls(overlap, rows, columns, used)

    @property
    def radius(self) -> float:
        """From the middle of the grid to a corner, in cells."""
        return float(np.hypot(*self.overlap.middle))

    @cached_property
    def before(self) -> np.ndarray:
        return self.overlap.before.at(self.rows, self.columns)[self.used].astype(float)

    @cached_property
    def cells(self) -> np.ndarray:
        """Their rows, and their columns."""
        down, across = np.nonzero(self.used)
        return np.array([self.rows[down], self.columns[across]])

    @cached_property
    def powers(self) -> np.ndarray:
        return np.array(powers(self.cells[0], self.cells[1], self.overlap.grid.shape[1:]), float).T

    @cached_property
    def tiles(self) -> np.ndarray:
        inside = self.cells.T - self.cells.min(axis=1)
        return inside * TILES // (inside.max(axis=0) + 1) @ [TILES, 1]

    @cached_property
    def sparse(self) -> Lattice:
        """A few of its cells, which are enough for trials."""
        every = slice(None, None, int(np.sqrt(len(self.before) / TRIAL_POINTS)) or 1)
        return Lattice(self.overlap, self.rows[every], self.columns[every], self.used[every, every])

    def after(self, shift: np.ndarray, turn: float = 0.0) -> np.ndarray:
        return self.overlap.moved(self.rows, self.columns, shift, turn)[self.used]

    def _slopes(self, found: Alignment | None, span: int) -> np.ndarray:
        """Per row and per column: of the earlier DEM, or of the later one about where it lies."""
        sheet, start = self.overlap.before, np.zeros(2, int)
        if found:
            sheet = self.overlap.after
            start = np.rint(self.overlap.offset + found.shift).astype(int)

        def at(step: np.ndarray) -> np.ndarray:
            if found and found.turn:
                places = self.overlap.places(self.cells, found.shift + step, found.turn)
                return sheet.picked(*np.rint(places).astype(int))
            step = start + step
            return sheet.at(self.rows + step[0], self.columns + step[1])[self.used]

        rises = [at(step) - at(-step) for step in span * np.eye(2, dtype=int)]
        return np.array(rises, float).T / (2 * span)

    def check_units(self, names: tuple[str, str]) -> None:
        both = np.c_[self.before, self.after(np.zeros(2))]
        both = both[~np.isnan(both).any(axis=1)]
        if len(both) < FEWEST_POINTS:
            raise InputError(f"'{names[0]}' and '{names[1]}' have too little ground in common.")
        low, middle, high = np.percentile(both, [10, 50, 90], axis=0)
        for one, other in ((0, 1), (1, 0)):
            is_higher = np.isclose(middle[one] * FOOT, middle[other], 0.1) and middle[other] != 0
            is_rougher = np.isclose((high - low)[one] * FOOT, (high - low)[other], 0.25)
            if is_higher and is_rougher and high[one] > low[one]:
                raise InputError(
                    f"The elevations of '{names[one]}' are 3.3 times those of '{names[other]}', so "
                    "one is in feet and the other in metres. Set the unit of each."
                )

    def rounding(self) -> float:
        """The error, in metres, of elevations that are stored in whole metres or feet."""
        later = self.after(self.overlap.nearest)
        steps = [
            unit
            for values, unit in product((self.before, later[~np.isnan(later)]), (1.0, FOOT))
            if np.allclose(values / unit, np.rint(values / unit), 0, 2e-3) and np.ptp(values)
        ]
        return float(np.linalg.norm(steps) / np.sqrt(12))

    def fit(self, is_sideways: bool, floor: float, start: Alignment | None = None) -> Alignment:
        """`floor` is the least error to expect, in metres. A `start` is known to be close."""
        shift = start.shift if start else self.sparse._search(floor) if is_sideways else np.zeros(2)
        found = Alignment(shift, turn=start.turn if start else 0.0)
        found = found.raised(densest(self._residuals(found))[0])
        axes, span = self._measurable(found, floor) if is_sideways else (np.zeros((2, 0)), 0)
        found = Alignment(axes @ axes.T @ shift, found.surface, axes, found.turn * (axes.size == 4))
        slopes, is_rough = self._instruments(span), not start
        found = self.sparse._chosen(found, span, floor, is_rough)
        found, scatter = self._regressed(found, slopes, floor, is_rough)
        if axes.size and not found.turn and not self._is_clear(found, slopes, scatter):
            still = Alignment(surface=found.surface)
            return replace(self._regressed(still, slopes, floor, is_rough)[0], axes=axes)
        return found

    def _chosen(self, first: Alignment, span: int, floor: float, is_rough: bool) -> Alignment:
        """With a turn, a tilt or a dome, as far as the ground clearly shows them."""
        slopes = self._instruments(span)
        regressed = partial(self._regressed, slopes=slopes, floor=floor, is_rough=is_rough)
        found, scatter = regressed(first)
        for count in (TILT, DOME, None):  # a turn and a surface may each hide the other
            if not found.turn and (turn := self._clear_turn(found, slopes, scatter)):
                found, scatter = regressed(replace(found, turn=turn))
            if count and self._holds(count):
                wider, left = regressed(found.with_surface(count))
                is_evener = not is_rough and self._is_evener(wider, found, scatter)
                if (left < CELL_GAIN * scatter or is_evener) and not self._levels_off(wider):
                    found, scatter = wider, left
        return found

    def _instruments(self, span: int) -> np.ndarray:
        """The slopes to regress on. A span of 0 means that no shift can be measured."""
        return self._slopes(None, span) if span else np.zeros((len(self.before), 2))

    def _surface(self, found: Alignment) -> np.ndarray:
        return self.powers[:, : len(found.surface)] @ found.surface

    def _residuals(self, found: Alignment) -> np.ndarray:
        return self.after(found.shift, found.turn) - self.before - self._surface(found)

    def _search(self, floor: float) -> np.ndarray:
        """In whole cells, by ever shorter steps, as the regression holds only for small shifts."""

        def scatter(shift: np.ndarray) -> float:
            differences = self.after(shift) - self.before
            is_on = np.isnan(differences).mean() < 0.5
            return max(densest(differences)[1], floor) if is_on else np.inf

        best, least = self.overlap.nearest, scatter(self.overlap.nearest)
        for step in (16, 16, 8, 8, 4, 4, 2, 2, 1, 1):
            tried = best + step * np.array([*product((-1, 0, 1), repeat=2)])
            scatters = [scatter(each) for each in tried]
            if min(scatters) < 0.9 * least:
                best, least = tried[np.argmin(scatters)], min(scatters)
        return best

    def _measurable(self, found: Alignment, floor: float) -> tuple[np.ndarray, int]:
        """The directions in which both DEMs show the same relief, and the span that shows it best.

        A plain has none, and a straight ridge has one. Wider spans see relief through more noise.
        """
        residuals, best = self._residuals(found), (0.0, np.zeros((2, 0)), 0)
        for span in SPANS:
            first, second = self._slopes(None, span), self._slopes(found, span)
            slack = np.hypot(max(densest(residuals)[1], floor), np.hypot(*first.T))
            kept = (np.abs(residuals) < TUKEY * slack) & ~np.isnan(second).any(axis=1)
            if kept.sum() >= FEWEST_POINTS:
                axes = np.linalg.eigh(np.cov(first[kept].T))[1]
                both = np.cov((first[kept] @ axes).T, (second[kept] @ axes).T)
                variances = both.diagonal() + (floor / span) ** 2
                alike = both.diagonal(2) / np.sqrt(variances[:2] * variances[2:])
                if (merit := alike[alike > ALIKE].sum()) > best[0] + 0.1:
                    best = merit, axes[:, alike > ALIKE], span
            if best[0] > 1.6:
                break
        return best[1:]

    def _terms(self, found: Alignment, slopes: np.ndarray, is_turned: bool) -> list[np.ndarray]:
        """What the residuals must not follow, and how they change with each unknown.

        The unknowns are the shifts and any turn, all in cells, and then the surface.
        """
        both, swings = [], [self.overlap.swing(self.cells).T / self.radius] if is_turned else []
        for each in (slopes, -self._slopes(found, 1)):
            turned = [(each * swing).sum(axis=1) for swing in swings]
            surface = self.powers[:, : len(found.surface)]
            both.append(np.column_stack([each @ found.axes, *turned, surface]))
        is_whole = ~np.isnan(both[0] + both[1]).any(axis=1, keepdims=True)
        return [np.where(is_whole, each, 0) for each in both]

    def _regressed(
        self, found: Alignment, slopes: np.ndarray, floor: float, is_rough: bool
    ) -> tuple[Alignment, float]:
        """With the scatter that is left. While the fit `is_rough`, it follows the tightest third of
        the ground, and at first forgives slopes what a shift of one cell would do to them.

        The two DEMs' noise is independent. So the earlier one's slopes serve as instruments for the
        later one's, and noise does not shrink the steps.
        """
        shifts, steepness = found.axes.shape[1], np.nan_to_num(np.hypot(*slopes.T))
        count = shifts + bool(found.turn)
        terms, effects = self._terms(found, slopes, count > shifts)
        for cycle in range(40):
            residuals = self._residuals(found)
            middle, scatter = (
                densest(residuals[::3]) if is_rough else (0, deviation(residuals, 2.5))
            )
            scatter = max(scatter, floor)
            slack = 0.5**cycle * (is_rough and cycle < 8 and count > 0)
            width = np.hypot(scatter * (0.5 if is_rough else 1), slack * steepness)
            weights = _biweight((residuals - middle) / width)
            weighted = terms.T * weights
            step = np.linalg.lstsq(weighted @ effects, weighted @ np.nan_to_num(residuals))[0]
            step /= max(np.abs(step[:count]).max(initial=0), 1)
            shift = found.shift + found.axes @ step[:shifts]
            turn = found.turn + float(step[shifts:count].sum()) / self.radius
            found = Alignment(shift, found.surface + step[count:], found.axes, turn)
            if np.abs(step[shifts:count]).sum() > 0.5:  # other slopes now lie under the corners
                terms, effects = self._terms(found, slopes, True)
            if (
                not slack
                and np.abs(effects @ step).mean() < (0.02 if is_rough else 0.005) * scatter
            ):
                break
        return found, scatter

    def _holds(self, count: int) -> bool:
        """Whether the ground lies widely enough for such a surface to hold across the map."""
        height, width = shape = self.overlap.grid.shape[1:]
        rows, columns = (np.arange(0, side, side // 40 + 1) for side in (height, width))
        down, across = np.nonzero(~np.isnan(self.overlap.before.at(rows, columns)))
        everywhere = np.array(powers(rows[down], columns[across], shape, count), float)
        own = self.powers[:, :count]
        inverse = np.linalg.inv(own.T @ own / len(own) + 1e-9 * np.eye(count))
        leverage = (inverse @ everywhere * everywhere).sum(axis=0) / count
        return bool(leverage.size and leverage.mean() < MOST_LEVERAGE)

    def _levels_off(self, found: Alignment) -> bool:
        """A dome steepens to the corners of the map, but a wide pit or dump has level ground there.

        So the ground that a dome bends most is compared with that just inside it.
        """
        if len(found.surface) < DOME:
            return False
        bend = self.powers[:, TILT:] @ found.surface[TILT:]
        both = np.array([np.abs(bend), self._residuals(found) * np.sign(bend)])
        both = both[:, np.isfinite(both[1])]
        *_, first, second, last = np.array_split(both[:, both[0].argsort()], 10, axis=1)
        rise, missed = np.median(last, axis=1) - np.median(np.c_[first, second], axis=1)
        return bool(missed < -rise / 2)

    def _is_evener(self, wider: Alignment, found: Alignment, scatter: float) -> bool:
        """The means of whole tiles show a surface that is lower than the noise of single cells."""
        counts, squares = np.bincount(self.tiles).clip(1), []
        for each in (wider, found):
            residuals = np.nan_to_num(self._residuals(each)).clip(-TUKEY * scatter, TUKEY * scatter)
            squares.append((np.bincount(self.tiles, residuals) ** 2 / counts).sum())
        return bool(squares[0] < TILE_GAIN**2 * squares[1])

    def _pulls(
        self, found: Alignment, slopes: np.ndarray, scatter: float, is_turned: bool
    ) -> np.ndarray:
        """How far each tile of the ground would move each unknown, as (unknowns, tiles)."""
        residuals = self._residuals(found)
        terms, effects = self._terms(found, slopes, is_turned)
        weighted = terms.T * _biweight(residuals / scatter)
        pulls = [np.bincount(self.tiles, each * np.nan_to_num(residuals)) for each in weighted]
        return np.linalg.pinv(weighted @ effects) @ pulls

    def _clear_turn(self, found: Alignment, slopes: np.ndarray, scatter: float) -> float:
        """A first guess at the turn, if the tiles agree on one."""
        if found.axes.shape[1] < 2:
            return 0.0
        pulls = self._pulls(found, slopes, scatter, True)[2]
        cells, error = pulls.sum(), pulls.std() * np.sqrt(len(pulls))
        return float(cells) / self.radius * bool(abs(cells) > max(CLEAR_TURN * error, LEAST_TURN))

    def _is_clear(self, found: Alignment, slopes: np.ndarray, scatter: float) -> bool:
        """Whether the shift is beyond chance, judged by how tiles of the ground agree on it."""
        residuals = self._residuals(found)
        moves = self._pulls(found, slopes, scatter, False)[: found.axes.shape[1]]
        errors = np.sqrt((moves**2).sum(axis=1)) + 1e-3
        # A wall that was cut back looks like a shift. But a true one brings more ground into line.
        unmoved = self.after(np.zeros(2)) - self.before - self._surface(found)
        middle, spread = densest(unmoved)
        fits = np.abs([residuals, unmoved - middle])[:, ~np.isnan(residuals + unmoved)]
        fits = fits < TUKEY * max(scatter, spread)
        gained, lost = (fits[0] & ~fits[1]).sum(), (fits[1] & ~fits[0]).sum()
        # Interpolation alone can nearly halve the scatter, so only a greater gain is proof.
        is_contested = spread < 1.8 * scatter and lost > max(gained / 2, 0.002 * fits.shape[1])
        return not is_contested and bool((np.abs(found.shift @ found.axes) > CLEAR * errors).any())


def _biweight(deviations: np.ndarray) -> np.ndarray:
    return np.fmax(1 - (deviations / TUKEY) ** 2, 0) ** 2
