"""BIO_CLOCK as published (Agostinelli et al. 2016), and the comparisons that the paper makes."""
