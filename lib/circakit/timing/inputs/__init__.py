"""From a table, with any names and on any scale, to log2 profiles of the clock genes."""
