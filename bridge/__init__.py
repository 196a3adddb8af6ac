"""Between QGIS and the engine: layers become files, and results become styled layers."""
