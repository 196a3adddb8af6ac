"""Tables, grids and model files on disk."""
