"""BIO_CYCLE as published: a pair of MLPs for each sampling design."""
