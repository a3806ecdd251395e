"""The learned method of `network`: an MLP, trained on simulations, that scores pairs of cells.

Start at `model`. `features` gathers the MLP's inputs, from single `frames` and from smooth `waves`.
"""
