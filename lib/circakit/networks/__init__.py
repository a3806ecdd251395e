"""Which cell drives which: the cell model, its simulation, and AFGC."""
