"""The shipped clock: a mixture model of the clock genes, fitted to public time courses."""
