"""How a table is laid out: its header, its identifiers, and where its samples lie."""
