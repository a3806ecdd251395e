"""Estimate each row's period, peak and amplitude, and its odds of a rhythm, on any sampling design.

`detect`'s p-value does not come from here. Start at `RhythmEstimator`, in `network.py`:

1. `design.py` puts the times in cycles, and lays a grid over the period range.
2. `bank.py` gives the marginal likelihoods of a bank of harmonic models. `bayes_factor.py` runs it
   with and without outliers (`outliers.py`).
3. `estimates.py` turns those into initial estimates.
4. `features.py` turns both into a fixed set of inputs, whatever the design.
5. A trained multilayer perceptron (MLP) gives the odds, and corrects the initial estimates.
"""
