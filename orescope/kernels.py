"""Compiled loops. Loading numba takes 0.4 s, so light jobs import such modules late."""

from numba import njit

kernel = njit(cache=True, nogil=True, error_model="numpy")
