"""Lithology from spectra."""
