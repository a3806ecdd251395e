"""`make ship`: a paper-scale run's weights go into the package, and its tables into git."""

import shutil
import sys
from pathlib import Path

from circakit.errors import CircakitError
from circakit.files import replacing
from circakit.mlp import SHIPPED

MODELS = ("detector.npz", "clock.npz", "pairs.npz")


def ship(run: Path, weights: Path, reference: Path) -> list[Path]:
    """Copy nothing unless the run made every model that the package needs."""
    config = run / "config.yaml"
    if not config.is_file():
        raise CircakitError(f"{run} holds no finished run. Run `snakemake --cores N` first.")
    if absent := [name for name in MODELS if not (run / "models" / name).is_file()]:
        raise CircakitError(f"{run} lacks {', '.join(absent)}. Run it with the real data in reach.")
    copies = {weights / name: run / "models" / name for name in MODELS}
    copies |= {
        reference / path.relative_to(run): path for path in [config, *run.glob("tables/*.tsv")]
    }
    for target, source in copies.items():
        target.parent.mkdir(parents=True, exist_ok=True)
        with replacing(target) as partial:
            shutil.copyfile(source, partial)
    for stale in {*weights.glob("*.npz"), *reference.glob("tables/*.tsv")} - set(copies):
        stale.unlink()
    return list(copies)


if __name__ == "__main__":
    try:
        shipped = ship(Path("results/paper"), SHIPPED, Path("results/reference"))
    except CircakitError as error:
        sys.exit(str(error))
    sys.stdout.writelines(f"{path}\n" for path in shipped)
