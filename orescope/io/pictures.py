"""Rasters that are only to be looked at: colour images, and the second view that shades a map."""

from collections.abc import Callable
from html import escape
from pathlib import Path

import numpy as np
import rasterio

from ..data.grid import STRIP_ROWS, Grid, Window
from ..feedback import steps, writing
from .rasterwriter import check_whole

SHADE_MARK = '<MDI key="ORESCOPE">shade</MDI>'


def write_picture(
    path: Path, grid: Grid, name: str, bands: list[str], read: Callable[[Window], np.ndarray]
) -> int:
    """`read` gives bytes of red, green and blue, with 0 for nodata. Returns the cells written."""
    count = 0
    with (
        writing(path, rasterio.errors.RasterioIOError),
        rasterio.open(
            path,
            "w",
            driver="GTiff",
            width=grid.shape[2],
            height=grid.shape[1],
            count=3,
            transform=grid.transform,
            crs=grid.crs and grid.crs.to_wkt(),
            dtype="uint8",
            nodata=0,
            photometric="rgb",
            blockysize=STRIP_ROWS,
            compress="deflate",
            bigtiff="if_safer",
        ) as file,
    ):
        for window in steps(grid.windows()):
            colours = read(window)
            file.write(colours, window=tuple((side.start, side.stop) for side in window[1:]))
            count += int(np.count_nonzero(colours[0]))
        file.descriptions = bands
        file.update_tags(NAME=name)
    check_whole(path)
    return count


def write_shade(raster: Path, grid: Grid) -> Path:
    """A few lines beside a raster that open it again, as a QGIS layer has only one renderer."""
    path = raster.with_name(f"{raster.stem}_shade.vrt")
    text = f"""<VRTDataset rasterXSize="{grid.shape[2]}" rasterYSize="{grid.shape[1]}">
  <SRS>{escape(grid.crs.to_wkt()) if grid.crs else ""}</SRS>
  <GeoTransform>{", ".join(str(float(each)) for each in grid.transform.to_gdal())}</GeoTransform>
  <Metadata>{SHADE_MARK}</Metadata>
  <VRTRasterBand dataType="Float32" band="1">
    <NoDataValue>nan</NoDataValue>
    <SimpleSource>
      <SourceFilename relativeToVRT="1">{escape(raster.name)}</SourceFilename>
    </SimpleSource>
  </VRTRasterBand>
</VRTDataset>
"""
    path.write_text(text, "utf-8")
    return path
