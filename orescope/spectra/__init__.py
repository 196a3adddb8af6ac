"""Lithology from reflectance spectra."""
