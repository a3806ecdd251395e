"""`pathways`: whether a set of genes has a rhythm as a whole, and whether it stands out."""
