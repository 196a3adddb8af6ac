"""A module per algorithm, whose `run` reads, calls, writes and reports."""
