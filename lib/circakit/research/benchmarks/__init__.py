"""Our methods and their rivals, against the truth."""

# The name of our own method in every table.
OURS = "circakit"
