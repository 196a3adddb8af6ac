"""From drillhole tables to positioned intervals and composites."""
