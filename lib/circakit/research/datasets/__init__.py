"""The public data sets that the workflow trains and tests on."""
