"""Blast fragmentation."""
