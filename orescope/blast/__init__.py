"""Blast fragmentation: the mean fragment size x50 from a design and its rock."""
