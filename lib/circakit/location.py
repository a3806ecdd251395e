"""Where the Snakefile and its folders are."""

from pathlib import Path

PACKAGE = Path(__file__).parent
# A wheel carries them inside the package; a checkout has them at its top.
ROOT = PACKAGE / "pipeline" if (PACKAGE / "pipeline").is_dir() else PACKAGE.parents[1]
