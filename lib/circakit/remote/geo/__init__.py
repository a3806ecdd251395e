"""GEO: its addresses, its file formats, and time stamps for its samples."""
