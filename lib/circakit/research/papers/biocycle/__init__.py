"""BIO_CYCLE as published (Agostinelli et al. 2016): two MLPs for each sampling design."""
