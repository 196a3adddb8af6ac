"""Write block rasters, or a shell around their high grades, for other programs."""

from dataclasses import replace
from pathlib import Path

from ..data.layer import Layer
from ..feedback import InputError, steps
from ..io.blocktables import write_csv
from ..io.omf import write_omf
from ..io.volumes import write_vtk

SUFFIXES = (".dxf", ".obj", ".stl")  # of a shell


def export(
    layers: list[Layer], output: Path | None, cutoff: float | None, shell: Path | None
) -> None:
    """The ending of `output` picks the format. `shell` is a layer of polygons."""
    first, suffix = layers[0], output.suffix.lower() if output else ""
    if not first.grid.is_3d:
        raise InputError(
            f"'{first.name}' is a map, not a block raster. Save it with QGIS's own Export."
        )
    if not output and not shell:
        raise InputError("There is nothing to write. Choose a file, a shell layer or both.")
    if output and suffix not in (".csv", ".vtk", ".omf", *SUFFIXES):
        raise InputError(
            f"'{output.name}' must end in .csv, .vtk or .omf for blocks, or in .dxf, .obj or .stl "
            "for a shell."
        )
    if shell or suffix in SUFFIXES:
        from .shells import write_shell  # numba is slow to load
        from .support import with_support

        write_shell(with_support(first), cutoff, shell, output if suffix in SUFFIXES else None)
    if output and suffix not in SUFFIXES:
        layers = layers + [
            replace(companion, name=f"{each.name}_{role}")
            for each in layers
            for role, companion in each.companions.items()
        ]
    if output and suffix == ".csv":
        write_csv(output, layers, steps(first.grid.windows(500_000)))
    elif output and suffix not in SUFFIXES:
        (write_vtk if suffix == ".vtk" else write_omf)(output, layers)
