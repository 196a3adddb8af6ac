"""Models that score ground for ore, their validation, and targets."""
