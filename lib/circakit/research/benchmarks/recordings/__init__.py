"""How well `period` does, beside its rivals."""
