"""File formats, each read into a table of text cells or straight into a Study."""
