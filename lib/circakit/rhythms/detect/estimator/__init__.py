"""One detector for any sampling design: likelihoods on its own times, then one MLP."""
