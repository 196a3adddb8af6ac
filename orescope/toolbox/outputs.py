"""A run writes into hidden folders, and its files take their places only once all are finished.

QGIS makes those folders and moves the files itself, as it must close its layers first.
"""

import os
import shutil
import uuid
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..feedback import InputError
from ..io import geopackages
from .guard import Guard
from .parameters import Parameter
from .results import Result

OLDER = ".older"
DESCRIBING = (".aux.xml", ".ovr", ".samples")  # these would not fit a new file

# Where each output is bound for, if the caller has staged it already.
destinations: dict[str, str] = {}


@dataclass(frozen=True)
class Output:
    kind: str
    path: Path
    staged: Path

    def moves(self) -> dict[Path, Path]:
        """Each finished file and its place, with those that were written beside it."""
        new, home = self._folders
        return {file: home / file.relative_to(new) for file in new.rglob("*") if file.is_file()}

    def final(self, value: Any) -> Any:
        """The same value of a result, with its paths as they are once the files have moved."""
        new, home = self._folders
        if isinstance(value, list):
            return [self.final(each) for each in value]
        is_staged = isinstance(value, Path) and value.is_relative_to(new)
        return home / value.relative_to(new) if is_staged else value

    @property
    def _folders(self) -> tuple[Path, Path]:
        if self.kind == "folder":
            return self.staged, self.path
        return self.staged.parent, self.path.parent


def run_guarded(
    run: Callable[..., Result], parameters: dict[str, Parameter], values: dict[str, Any]
) -> Result:
    """Run a job so that it spares its inputs, and changes nothing unless it succeeds."""
    guard, outputs = Guard(parameters, values), {}
    with ExitStack() as cleanup:
        for name, each in parameters.items():
            if not (each.is_output and (path := values[name])):
                continue
            if not destinations:
                path = path.resolve() if path.is_symlink() else path
                guard.claim(path, each.kind)
                new = _hidden_folder(path, cleanup)
                staged = new if each.kind == "folder" else new / path.name
                outputs[name] = Output(each.kind, path, staged)
            elif each.kind != "table":  # only QGIS knows which layer of a file that is
                outputs[name] = Output(each.kind, Path(destinations[name]), path)
                guard.claim(outputs[name].path, each.kind)
        result = run(**values | {name: output.staged for name, output in outputs.items()})
        moves: dict[Path, Path] = {}
        for output in outputs.values():
            if output.kind == "folder":
                guard.claim_folder(output.path, output.moves(), output.staged)
            else:
                guard.claim_beside(output.path, output.moves())
            moves |= output.moves()
        stale = {
            path: output.staged / path.name
            for name, output in outputs.items()
            if (series := parameters[name].series)
            for path in guard.left_over(output.path, series)
        }
        if destinations:
            return replace(result, stale=list(stale))
        _put_in_place(moves, stale)
    for output in outputs.values():
        result = Result(
            [replace(shown, path=output.final(shown.path)) for shown in result.layers],
            {name: output.final(value) for name, value in result.values.items()},
        )
    return result


def _hidden_folder(path: Path, cleanup: ExitStack) -> Path:
    """On the output's disk, and laid out as bridge/staging.py's, which sweeps up after a kill."""
    home = next(p for p in (path, *path.parents) if p.is_dir() or (p != path and p.exists()))
    folder = home / f".orescope-{uuid.uuid4().hex[:8]}"
    try:
        (folder / "new").mkdir(parents=True)
    except OSError as error:
        raise InputError(
            f"Nothing can be written in '{home}' ({error.strerror}). Choose another folder."
        ) from error

    @cleanup.push
    def remove(failure: type[BaseException] | None, *_: object) -> None:
        if not (failure and any(folder.rglob(f"*{OLDER}"))):  # an older file failed to go back
            shutil.rmtree(folder, ignore_errors=True)

    return folder / "new"


def _put_in_place(moves: dict[Path, Path], left_over: dict[Path, Path]) -> None:
    """Each file that is `left_over` goes to a hidden folder, and is deleted with that."""
    # A GeoPackage is never replaced: it may hold other layers, and be open in QGIS.
    shared = {file: path for file, path in moves.items() if geopackages.is_database(path)}
    drafts = {geopackages.with_other_layers(file, path): path for file, path in shared.items()}
    with ExitStack() as undo:

        def move(source: Path, target: Path) -> None:
            os.replace(source, target)
            undo.callback(os.replace, target, source)

        for file, path in (moves | {aside: path for path, aside in left_over.items()}).items():
            if file in shared:
                continue
            stale = {Path(f"{path}{end}") for end in DESCRIBING}.difference(moves.values())
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
                for older in filter(Path.is_file, (path, *stale)):
                    move(older, file.with_name(older.name + OLDER))
                if path not in left_over:
                    move(file, path)
            except OSError as error:
                raise InputError(
                    f"'{path}' cannot be written ({error.strerror}). Close it elsewhere, or choose "
                    "another name."
                ) from error
        for draft, path in drafts.items():
            geopackages.overwrite(path, draft)
        undo.pop_all()
