"""Figures that are set for each grade, and what sampling and extreme values do to its mean."""

import re
from typing import Any

import numpy as np
import pandas as pd

from ..data import headers
from ..feedback import InputError, some
from .spans import Overlay, Spans, whole_holes

TRIAL_CUTS = (95, 98, 99, 99.5, 99.9)  # percentiles


def grade_fields(values: pd.DataFrame) -> list[str]:
    return [
        name
        for name in values.select_dtypes("number")
        if headers.is_grade(name) and values[name].notna().any()
    ]


def by_field(written: str, values: pd.DataFrame, what: str) -> dict[str, float]:
    """From `Cu = 5; Au = p99`, or one figure for every grade. `p99` is that percentile."""
    fields = {
        name.casefold(): name for name in values.select_dtypes("number").dropna(axis=1, how="all")
    }
    settings = {}
    for part in filter(str.strip, re.split(r"[;；\n]|,(?!\d)", written)):
        name, _, figure = (each.strip() for each in part.rpartition("="))
        match = re.fullmatch(r"([pP]?)(\d+\.?\d*|\.\d+|0,\d+|\d+,\d\d?)", figure)
        if not match or (match[1] and float(match[2].replace(",", ".")) > 100):
            raise InputError(
                f"The {what} '{part.strip()}' cannot be read. Write it as Cu = 0.5; Au = p99."
            )
        if name and name.casefold() not in fields:
            raise InputError(
                f"The {what} '{part.strip()}' names '{name}', which is not a column of numbers. "
                f"Choose from: {some(fields.values(), 20)}."
            )
        number = float(match[2].replace(",", "."))
        grades = grade_fields(values)
        elements = [field for field in grades if headers.is_element(field)] or grades
        for field in [fields[name.casefold()]] if name else elements:
            settings[field] = float(np.nanpercentile(values[field], number)) if match[1] else number
    return settings


def selective_sampling(
    intervals: Spans, values: pd.DataFrame, ends: np.ndarray
) -> list[dict[str, Any]]:
    """For each grade, in the holes where it was assayed: its mean if the rest were barren."""
    overlay, rows = Overlay(intervals, whole_holes(ends)), []
    for name in grade_fields(values):
        mean, sampled = overlay.mean(values[name].to_numpy())
        share = sampled.sum() / ends[sampled > 0].sum()
        grade = np.nansum(mean * sampled) / sampled.sum()
        rows.append(
            {
                "Field": name,
                "Holes assayed": int((sampled > 0).sum()),
                "Their core sampled, %": 100 * share,
                "Mean of the samples": grade,
                "Mean if the rest is barren": grade * share,
                "Inflated by up to, %": round(100 / share - 100, 1),
            }
        )
    return rows


def top_cut(name: str, grades: np.ndarray, lengths: np.ndarray, cap: float) -> dict[str, Any]:
    present = np.isfinite(grades)
    grades, lengths = grades[present], lengths[present]
    metal, removed = grades @ lengths, np.maximum(grades - cap, 0) @ lengths
    return {
        "Field": name,
        "Top cut": cap,
        "Samples cut": int((grades > cap).sum()),
        "Metal removed, %": 100 * removed / metal if metal > 0 else 0.0,
    }
