"""BIO_CLOCK as published, and the comparisons that the paper makes."""
