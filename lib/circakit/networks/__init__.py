"""Which cell drives which: the cell model, its simulation, AFGC and the learned scorer."""
