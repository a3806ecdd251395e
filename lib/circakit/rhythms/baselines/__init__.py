"""The detectors that BIO_CYCLE is compared with, vectorised over series."""
