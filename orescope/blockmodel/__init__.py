"""Block models as a whole: solids, sections, sub-blocks, checks and tonnage."""
