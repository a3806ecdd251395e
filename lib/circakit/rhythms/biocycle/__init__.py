"""BIO_CYCLE as published (Agostinelli et al. 2016): `detect --method biocycle`.

Two small neural networks are trained on series simulated at a study's own times. One says whether
a series is periodic, and the other gives its period. `cached.py` is the method as users run it.
"""
