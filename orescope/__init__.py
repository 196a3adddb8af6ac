"""Orescope's engine: geology in, grids and reports out. It never imports qgis."""

__version__ = "0.1.0"
