"""Finding, downloading and reading GEO's files, and ARCHS4's counts of its samples."""
