"""Published rhythm detectors, as their R packages compute them, but for all rows at once.

Each is a `Detector` (see `rhythms/fits.py`). `cosinor.py` is the shortest.
"""
