"""`make ship`: a paper-scale run's models go into the package, and its results into git."""

import shutil
import sys
from collections.abc import Collection
from pathlib import Path

import yaml

from circakit.errors import CircakitError
from circakit.files import atomic_write
from circakit.location import ROOT
from circakit.weights.files import SHIPPED_FOLDER

MODEL_FILES = ("detector.npz", "clock.npz", "clock_human.npz", "bioclock.npz", "pairs.npz")
RECORD_FILES = ("config.yaml", "run.yaml", "costs.tsv")
LARGEST_REFERENCE_MB = 5


def ship(results: Path, weights: Path, contents: list[dict[str, str]]) -> list[Path]:
    """Copy a run's models to `weights`, and its results to reference/. Return the files written.

    Nothing is copied unless everything can be. A finished demo's tables go too, for `verify` at
    that scale. `contents` is the list in rules/contents.yaml.
    """
    paper, demo, reference = results / "paper", results / "demo", results / "reference"
    tables = [item["file"] for item in contents if item["file"].startswith("tables/")]
    figures = [item["file"] for item in contents if item.get("headline")]

    # Each of these maps a file to write to its source.
    models = {weights / name: paper / "models" / name for name in MODEL_FILES}
    copies = {reference / name: paper / name for name in [*RECORD_FILES, *tables, *figures]}
    old_files = {*weights.glob("*.npz"), *reference.glob("figures/*"), *reference.glob("tables/*")}
    if (demo / "index.html").is_file():
        copies |= {reference / "demo" / name: demo / name for name in [*RECORD_FILES, *tables]}
        old_files.update(reference.glob("demo/tables/*"))
    _check_sources(models.values(), copies.values())

    copies |= models
    for target, source in copies.items():
        target.parent.mkdir(parents=True, exist_ok=True)
        with atomic_write(target) as partial:
            shutil.copyfile(source, partial)
    for stale in old_files - set(copies):
        stale.unlink()
    return list(copies)


def _check_sources(models: Collection[Path], results: Collection[Path]) -> None:
    for path in [*models, *results]:
        if not path.is_file():
            raise CircakitError(f"{path} is missing. Finish that run, with the real data in reach.")
    if sum(path.stat().st_size for path in results) > LARGEST_REFERENCE_MB * 10**6:
        raise CircakitError(
            f"the reference would pass {LARGEST_REFERENCE_MB} MB. Mark fewer headlines."
        )


if __name__ == "__main__":
    try:
        listed = yaml.safe_load((ROOT / "rules/contents.yaml").read_bytes())
        sys.stdout.writelines(f"{path}\n" for path in ship(Path("results"), SHIPPED_FOLDER, listed))
    except CircakitError as error:
        sys.exit(str(error))
