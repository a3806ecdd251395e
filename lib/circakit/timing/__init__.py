"""What time a sample was taken: BIO_CLOCK, its gene panel and its evaluation."""
