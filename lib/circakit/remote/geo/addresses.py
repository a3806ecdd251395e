"""Where GEO keeps its files, and where the user keeps probe maps."""

import os
import re
from pathlib import Path

from circakit.errors import InputError, format_names
from circakit.files import PathLike

FILES = "https://ftp.ncbi.nlm.nih.gov/geo"
RECORDS = "https://www.ncbi.nlm.nih.gov/geo/query/acc.cgi"
MATRIX_ENDING = "_series_matrix.txt.gz"


def checked(accession: str, kind: str) -> str:
    """An accession that is safe to put in an address or a path."""
    tidy = accession.strip().upper()
    if not re.fullmatch(f"{kind}[1-9][0-9]{{0,8}}", tidy):
        raise InputError(
            f"{format_names([accession])} is not a GEO accession of the form {kind}9202."
        )
    return tidy


def matrix_folder(series: str) -> str:
    return f"{FILES}/series/{_range(series)}/{series}/matrix/"


def single_matrix(series: str) -> str:
    """The matrix of a series with one platform."""
    return f"{matrix_folder(series)}{series}{MATRIX_ENDING}"


def platform_matrix(series: str, platform: str) -> str:
    """One of the matrices of a series with several platforms."""
    return f"{matrix_folder(series)}{series}-{platform}{MATRIX_ENDING}"


def curated_annotation(platform: str) -> str:
    return f"{FILES}/platforms/{_range(platform)}/{platform}/annot/{platform}.annot.gz"


def submitted_annotation(platform: str) -> str:
    return f"{RECORDS}?targ=self&acc={platform}&form=text&view=data"


def platform_family(platform: str) -> str:
    """Starts with the submitter's table, and goes on to every sample ever run on the platform."""
    return f"{FILES}/platforms/{_range(platform)}/{platform}/soft/{platform}_family.soft.gz"


def annotations(platform: str) -> list[str]:
    """The best first."""
    return [curated_annotation(platform), submitted_annotation(platform), platform_family(platform)]


def _range(accession: str) -> str:
    return re.sub(r"\d{1,3}$", "nnn", accession)


def probe_maps_folder(given: PathLike | None = None) -> Path | None:
    folder = given or os.environ.get("CIRCAKIT_PROBE_MAPS")
    return Path(folder).expanduser() if folder else None


def probe_map(platform: str, folder: Path | None) -> Path | None:
    path = folder / f"{platform}.tsv.gz" if folder else None
    return path if path and path.is_file() else None
