"""BioCycle_Synth: labelled series from formulas and from Gaussian processes."""
