"""BIO_CYCLE as published: a pair of networks for each sampling design."""
