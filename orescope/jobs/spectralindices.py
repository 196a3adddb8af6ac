from pathlib import Path

from ..io.rasters import RasterInput
from ..io.satellites import CENTRES
from ..spectra.indices import GREEN, INDICES, IndexMap
from ..spectra.scene import Scene
from ..toolbox import common, declare
from ..toolbox.results import Result, raster


@declare.tool(
    "Spectral indices",
    "Spectra",
    LAYERS=declare.rasters("Indices"),
    BARE_SHARE=declare.number("Share of pixels that are bare ground"),
)
def run(
    input: RasterInput = declare.raster("Satellite or hyperspectral image"),
    output: Path = declare.folder_out("Indices"),
    sensor: str = declare.choice("Sensor", "auto", *CENTRES),
    bands: str | None = declare.text("Its bands in order, such as 2, 3, 4, 8A, 11, 12").advanced,
    wavelengths: str | None = common.WAVELENGTHS,
    scale: float | None = common.SCALE,
    offset: float | None = common.OFFSET,
    plants: float = declare.number("NDVI from which a pixel is plants", GREEN, 0, 1).advanced,
) -> Result:
    """Maps the published band ratios for iron oxide, clay, carbonate and silica.

    Give surface reflectance from Sentinel-2, Landsat, ASTER or a hyperspectral sensor, with its
    bands stacked in one raster. It writes each ratio that those bands support. Carbonate needs
    ASTER or a hyperspectral image, and silica needs ASTER's thermal bands.

    Plants, water, snow, shadow and cloud are left empty, and a raster named cover shows where they
    are. Under sparse plants, only the iron and thermal ratios are given. Add the product's SCL or
    QA_PIXEL band to the stack, as it finds thin cloud too.

    A ratio ranks the ground within one scene, and is no amount of a mineral. Dry grass looks like
    clay, and laterite looks like gossan. The rasters can be evidence for prospectivity.
    """
    scene = Scene(input, None if sensor == "auto" else sensor, bands, wavelengths, scale, offset)
    mapped = IndexMap(scene, plants)
    cover, *indices = mapped.write(output)
    shown = [raster(each, INDICES[each.name].title, "Magma") for each in indices]
    return Result(
        [raster(cover, "Cover"), *shown],
        {"LAYERS": [each.path for each in indices], "BARE_SHARE": mapped.bare_share},
    )
